import Foundation

public enum SHA256 {
    /// By OpenSSL, which the toolchain brings.
    public static func hash(data: Data) -> [UInt8] {
        typealias Function = @convention(c) (UnsafeRawPointer?, Int, UnsafeMutablePointer<UInt8>) -> UnsafeRawPointer?
        let function = unsafeBitCast(dlsym(dlopen("libcrypto.so.3", RTLD_NOW), "SHA256"), to: Function.self)
        var digest = [UInt8](repeating: 0, count: 32)
        _ = data.withUnsafeBytes { function($0.baseAddress, $0.count, &digest) }
        return digest
    }
}
