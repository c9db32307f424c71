@_exported import Foundation

public typealias CFString = String
public typealias CFData = Data
public typealias CFDictionary = [String: Any]

public final class CGImage: Sendable {
    public let width, height: Int
    let rgb: [UInt8]

    public init(rgb: [UInt8], width: Int, height: Int) { (self.rgb, self.width, self.height) = (rgb, width, height) }

    /// Each new pixel is the mean of a square of old ones.
    public func reduced(toWidth newWidth: Int) -> CGImage {
        let factor = (width + newWidth - 1) / newWidth
        let newHeight = (height + factor - 1) / factor
        var small = [UInt8](repeating: 0, count: 3 * newWidth * newHeight)
        for index in small.indices {
            let (left, top) = (index / 3 % newWidth * factor, index / 3 / newWidth * factor)
            var sum = 0
            for cell in 0..<factor * factor {
                let (x, y) = (min(left + cell % factor, width - 1), min(top + cell / factor, height - 1))
                sum += Int(rgb[3 * (y * width + x) + index % 3])
            }
            small[index] = UInt8((sum + factor * factor / 2) / (factor * factor))
        }
        return CGImage(rgb: small, width: newWidth, height: newHeight)
    }
}

public final class CGColorSpace {
    public static let sRGB: CFString = "sRGB"

    public init?(name: CFString) {}
}

public enum CGImageAlphaInfo: UInt32 { case noneSkipLast = 5 }

public enum CGInterpolationQuality { case `default`, high }

public final class CGContext {
    /// The most pixels that any canvas has had.
    public static var largest = 0
    public let data: UnsafeMutableRawPointer?
    public var interpolationQuality = CGInterpolationQuality.default

    public init?(
        data: UnsafeMutableRawPointer?, width: Int, height: Int, bitsPerComponent: Int, bytesPerRow: Int,
        space: CGColorSpace, bitmapInfo: UInt32
    ) {
        self.data = calloc(height, bytesPerRow)
        CGContext.largest = max(CGContext.largest, width * height)
    }

    deinit { free(data) }

    public func draw(_ image: CGImage, in rect: CGRect) {
        let (rgb, rgbx) = (image.reduced(toWidth: Int(rect.width)).rgb, data!.assumingMemoryBound(to: UInt8.self))
        for index in rgb.indices { rgbx[index + index / 3] = rgb[index] }
    }
}
