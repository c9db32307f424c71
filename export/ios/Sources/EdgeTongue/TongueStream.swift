import CoreVideo
import Foundation
import ImageIO

/// Follows one tongue through the frames of one camera. It starts again when the tongue is lost, or
/// when the picture changes to another tongue. What is remembered is decided in the graph.
///
/// `push` blocks, so call it on the camera's queue. It gives nil, and drops the frame, if another
/// thread's frame is still being worked on, or if `reset` is called meanwhile.
public final class TongueStream: @unchecked Sendable {
    private let info: ModelInfo
    private let graph: Graph
    private let busy = NSLock()
    /// Guards `state` and `resets`.
    private let lock = NSLock()
    private var state: [Float]?
    private var resets = 0

    init(info: ModelInfo, graph: Graph) {
        self.info = info
        self.graph = graph
    }

    /// `orientation` makes the frame upright: `.right` for a phone that is held upright.
    public func push(_ frame: CVPixelBuffer, orientation: CGImagePropertyOrientation) throws -> FramePrediction? {
        try step { decode(frame, orientation: orientation, shortSide: info.decodeSize) }
    }

    public func push(_ frame: Pixels) throws -> FramePrediction? {
        try step { frame }
    }

    /// Forgets the frames so far.
    public func reset() {
        locked { (state, resets) = (nil, resets + 1) }
    }

    func step(_ frame: () -> Pixels?) throws -> FramePrediction? {
        guard busy.try() else { return nil }
        defer { busy.unlock() }
        // If this frame fails, the next one starts with no state.
        let (before, resetsBefore): ([Float]?, Int) = locked {
            defer { state = nil }
            return (state, resets)
        }
        guard let pixels = frame() else { throw EdgeTongueError("The frame cannot be read. Give BGRA or YUV.") }
        let answer = try graph.run(pixels, state: before)
        let isCurrent: Bool = locked {
            if resets == resetsBefore { state = answer.nextState }
            return resets == resetsBefore
        }
        guard isCurrent else { return nil }
        let prediction = try Prediction(answer, for: pixels, info: info)
        let size = Int(Double(answer.mask.count).squareRoot())
        let mask = Mask(values: answer.mask, size: size, window: pixels.atFullScale(answer.window))
        return FramePrediction(
            prediction: prediction, steady: answer.steady, mask: prediction.box != nil && size > 1 ? mask : nil)
    }

    private func locked<Value>(_ work: () -> Value) -> Value {
        lock.lock()
        defer { lock.unlock() }
        return work()
    }
}
