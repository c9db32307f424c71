import CoreVideo

public func VTCreateCGImageFromCVPixelBuffer(
    _ pixelBuffer: CVPixelBuffer, options: CFDictionary?, imageOut: UnsafeMutablePointer<CGImage?>
) -> Int32 {
    imageOut.pointee = pixelBuffer.image
    return pixelBuffer.image == nil ? -1 : 0
}
