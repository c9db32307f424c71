import CryptoKit
import Foundation

/// A bundle's folder. If it is `verified`, it gives no file that does not match its checksum.
struct BundleFiles: Sendable {
    private struct Manifest: Decodable {
        let checksums: [String: String]
    }

    private let folder: URL
    private var checksums: [String: String]?

    init(folder: URL, verified: Bool) throws {
        self.folder = folder
        guard verified else { return }
        guard let manifest = try? JSONDecoder().decode(Manifest.self, from: read("manifest.json")) else {
            throw damaged("manifest.json cannot be understood")
        }
        checksums = manifest.checksums
    }

    func read(_ name: String) throws -> Data {
        guard let content = try? Data(contentsOf: folder.appendingPathComponent(name), options: .mappedIfSafe)
        else { throw damaged("\(name) is missing") }
        guard let checksums else { return content }
        let checksum = SHA256.hash(data: content).map { String(format: "%02x", $0) }.joined()
        guard checksum == checksums[name] else { throw damaged("\(name) does not match its checksum") }
        return content
    }

    func json<Value: Decodable>(_ name: String) throws -> Value {
        try JSONDecoder().decode(Value.self, from: read(name))
    }

    /// For ONNX Runtime, which opens the file itself.
    func locate(_ name: String) throws -> (url: URL, bytes: Int) {
        (folder.appendingPathComponent(name), try read(name).count)
    }
}

private func damaged(_ fault: String) -> EdgeTongueError {
    EdgeTongueError("The bundle is damaged: \(fault). Download it again.")
}
