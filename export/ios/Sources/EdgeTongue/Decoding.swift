import CoreGraphics
import CoreVideo
import Foundation
import ImageIO
import VideoToolbox

// Each function reduces a photo, never to a short side under `shortSide`, and only then turns it.
// It gives nil if it cannot.

private let maxPixels = 250_000_000

func decode(_ file: Data, shortSide: Int) -> Pixels? {
    guard let source = CGImageSourceCreateWithData(file as CFData, nil),
        CGImageSourceGetStatusAtIndex(source, 0) == .statusComplete,
        let header = CGImageSourceCopyPropertiesAtIndex(source, 0, nil) as? [CFString: Any],
        let width = header[kCGImagePropertyPixelWidth] as? Int,
        let height = header[kCGImagePropertyPixelHeight] as? Int,
        width * height <= maxPixels
    else { return nil }
    let size = reduced(width, height, shortSide)
    let options: [CFString: Any] = [
        kCGImageSourceCreateThumbnailFromImageAlways: true,
        kCGImageSourceThumbnailMaxPixelSize: max(size.width, size.height),
    ]
    guard let image = CGImageSourceCreateThumbnailAtIndex(source, 0, options as CFDictionary)
    else { return nil }
    let code = header[kCGImagePropertyOrientation] as? Int ?? 1
    let orientation = CGImagePropertyOrientation(rawValue: (1...8).contains(code) ? UInt32(code) : 1)
    return draw(image, at: (image.width, image.height), full: (width, height), orientation ?? .up)
}

func decode(_ image: CGImage, orientation: CGImagePropertyOrientation, shortSide: Int) -> Pixels? {
    let size = reduced(image.width, image.height, shortSide)
    return draw(image, at: size, full: (image.width, image.height), orientation)
}

/// The system converts it from BGRA or YUV, by the colour space that is attached to it.
func decode(_ frame: CVPixelBuffer, orientation: CGImagePropertyOrientation, shortSide: Int) -> Pixels? {
    var image: CGImage?
    _ = VTCreateCGImageFromCVPixelBuffer(frame, options: nil, imageOut: &image)
    return image.flatMap { decode($0, orientation: orientation, shortSide: shortSide) }
}

/// By a power of two, which is how Python and Android reduce a JPEG.
private func reduced(_ width: Int, _ height: Int, _ shortSide: Int) -> (width: Int, height: Int) {
    var factor = 1
    while 2 * factor * shortSide <= min(width, height) { factor *= 2 }
    return ((width + factor - 1) / factor, (height + factor - 1) / factor)
}

/// Drawing converts to sRGB. The canvas starts black, so what is transparent becomes black.
private func draw(
    _ image: CGImage, at size: (width: Int, height: Int), full: (width: Int, height: Int),
    _ orientation: CGImagePropertyOrientation
) -> Pixels? {
    guard let sRGB = CGColorSpace(name: CGColorSpace.sRGB),
        let canvas = CGContext(
            data: nil, width: size.width, height: size.height, bitsPerComponent: 8,
            bytesPerRow: 4 * size.width, space: sRGB, bitmapInfo: CGImageAlphaInfo.noneSkipLast.rawValue),
        let rgbx = canvas.data?.assumingMemoryBound(to: UInt8.self)
    else { return nil }
    canvas.interpolationQuality = .high
    canvas.draw(image, in: CGRect(x: 0, y: 0, width: size.width, height: size.height))
    return withExtendedLifetime(canvas) {
        Pixels(rgbx: rgbx, stored: size, full: full, orientation: orientation)
    }
}
