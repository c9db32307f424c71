@_exported import CoreGraphics

public final class CVPixelBuffer {
    public let image: CGImage?

    public init(_ image: CGImage?) { self.image = image }
}
