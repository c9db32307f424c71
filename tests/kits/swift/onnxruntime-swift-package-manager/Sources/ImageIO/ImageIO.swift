// It reads one format: a line "WIDTH HEIGHT ORIENTATION", and then the stored RGB bytes.
@_exported import CoreGraphics

public enum CGImagePropertyOrientation: UInt32, Sendable {
    case up = 1, upMirrored, down, downMirrored, leftMirrored, right, rightMirrored, left
}

public enum CGImageSourceStatus { case statusComplete, statusIncomplete }

public let kCGImagePropertyPixelWidth: CFString = "PixelWidth"
public let kCGImagePropertyPixelHeight: CFString = "PixelHeight"
public let kCGImagePropertyOrientation: CFString = "Orientation"
public let kCGImageSourceCreateThumbnailFromImageAlways: CFString = "Always"
public let kCGImageSourceThumbnailMaxPixelSize: CFString = "MaxPixelSize"

public struct CGImageSource {
    public let width, height, orientation: Int
    let rgb: Data

    public var image: CGImage { CGImage(rgb: [UInt8](rgb), width: width, height: height) }
}

public func CGImageSourceCreateWithData(_ data: CFData, _ options: CFDictionary?) -> CGImageSource? {
    let line = data.prefix { $0 != 10 }
    let numbers = String(decoding: line, as: UTF8.self).split(separator: " ").compactMap { Int($0) }
    guard numbers.count == 3 else { return nil }
    return CGImageSource(width: numbers[0], height: numbers[1], orientation: numbers[2], rgb: data.dropFirst(line.count + 1))
}

public func CGImageSourceGetStatusAtIndex(_ source: CGImageSource, _ index: Int) -> CGImageSourceStatus {
    source.rgb.count == 3 * source.width * source.height ? .statusComplete : .statusIncomplete
}

public func CGImageSourceCopyPropertiesAtIndex(_ source: CGImageSource, _ index: Int, _ options: CFDictionary?) -> Any? {
    ["PixelWidth": source.width, "PixelHeight": source.height, "Orientation": source.orientation] as CFDictionary
}

public func CGImageSourceCreateThumbnailAtIndex(_ source: CGImageSource, _ index: Int, _ options: CFDictionary?) -> CGImage? {
    guard let most = options?[kCGImageSourceThumbnailMaxPixelSize] as? Int else { return nil }
    let factor = (max(source.width, source.height) + most - 1) / most
    return source.image.reduced(toWidth: (source.width + factor - 1) / factor)
}
