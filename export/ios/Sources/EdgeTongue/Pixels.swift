import Foundation
import ImageIO

/// Upright sRGB, row by row, three bytes a pixel, perhaps reduced from a larger photo.
public struct Pixels: Sendable {
    let rgb: Data
    let width, height, fullWidth, fullHeight: Int

    public init(rgb: Data, width: Int, height: Int) throws {
        guard width > 0, height > 0, rgb.count == 3 * width * height else {
            throw EdgeTongueError("\(rgb.count) bytes are not \(width) x \(height) RGB pixels.")
        }
        self.rgb = rgb
        (self.width, self.height, fullWidth, fullHeight) = (width, height, width, height)
    }

    /// Copies `stored` pixels of four bytes each to their upright places. They were reduced from `full`.
    init(
        rgbx: UnsafePointer<UInt8>, stored: (width: Int, height: Int), full: (width: Int, height: Int),
        orientation: CGImagePropertyOrientation
    ) {
        let code = orientation.rawValue  // EXIF's, from 1 to 8
        let sideways = code >= 5
        let (width, height) = sideways ? (stored.height, stored.width) : stored
        let lastColumnFirst = [2, 3, 7, 8].contains(code)
        let lastRowFirst = [3, 4, 6, 7].contains(code)
        var rgb = Data(count: 3 * width * height)
        rgb.withUnsafeMutableBytes { (bytes: UnsafeMutableRawBufferPointer) in
            for row in 0..<height {
                for column in 0..<width {
                    var (x, y) = sideways ? (row, column) : (column, row)
                    if lastColumnFirst { x = stored.width - 1 - x }
                    if lastRowFirst { y = stored.height - 1 - y }
                    let (from, to) = (4 * (y * stored.width + x), 3 * (row * width + column))
                    (bytes[to], bytes[to + 1], bytes[to + 2]) = (rgbx[from], rgbx[from + 1], rgbx[from + 2])
                }
            }
        }
        (self.rgb, self.width, self.height) = (rgb, width, height)
        (fullWidth, fullHeight) = sideways ? (full.height, full.width) : full
    }

    func atFullScale(_ box: [Int]) -> Box {
        let (across, down) = (Double(fullWidth) / Double(width), Double(fullHeight) / Double(height))
        let sides = zip(box, [across, down, across, down]).map { Int((Double($0) * $1).rounded()) }
        return Box(x0: sides[0], y0: sides[1], x1: sides[2], y1: sides[3])
    }
}
