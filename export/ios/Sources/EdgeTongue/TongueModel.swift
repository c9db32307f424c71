import CoreGraphics
import Foundation
import ImageIO

private let supportedFormat = 2
private let unreadable = [
    "en": "The photo cannot be read. It may be damaged, or over 250 megapixels. Choose another.",
    "zh": "无法读取该照片。文件可能已损坏，或超过 2.5 亿像素。请另选一张。",
]

/// A loaded model. As an actor, it works off the main thread.
public actor TongueModel {
    public nonisolated let info: ModelInfo
    private nonisolated let graph: Graph
    private let files: BundleFiles
    private let threads, modelBytes: Int
    private let vectors: SelfTest
    private let loadTime: Double

    /// Loads the model and runs the self-test. Do it once. `coreML` is for FP32 bundles.
    ///
    /// The model is the one in this package's resources, or that of the bundle in `folder`. Each
    /// file there must match its checksum in manifest.json.
    public static func load(folder: URL? = nil, threads: Int = 1, coreML: Bool = false) async throws -> TongueModel {
        let model = try await Task.detached { try TongueModel(folder: folder, threads: threads, coreML: coreML) }.value
        try await model.selfTest()
        return model
    }

    private init(folder: URL?, threads: Int, coreML: Bool) throws {
        let started = DispatchTime.now()
        guard let place = folder ?? Bundle.module.url(forResource: "Model", withExtension: nil) else {
            throw EdgeTongueError("The package has no model. Use the ios folder of an exported bundle.")
        }
        let files = try BundleFiles(folder: place, verified: folder != nil)
        let info: ModelInfo = try files.json("model.json")
        guard info.formatVersion <= supportedFormat else {
            throw EdgeTongueError("This bundle is newer than this kit. Use the kit that came with it.")
        }
        let model = try files.locate(info.file)
        self.info = info
        self.files = files
        self.threads = threads
        modelBytes = model.bytes
        graph = try Graph(model: model.url, stateSize: info.stateSize ?? 0, threads: threads, coreML: coreML)
        vectors = try files.json("selftest/cases.json")
        loadTime = milliseconds(since: started)
    }

    /// For a photo file's bytes. A photo that cannot be read gives the status `error`.
    public func predict(_ file: Data) throws -> Prediction {
        try examine { decode(file, shortSide: $0) }
    }

    public func predict(_ image: CGImage, orientation: CGImagePropertyOrientation) throws -> Prediction {
        try examine { decode(image, orientation: orientation, shortSide: $0) }
    }

    public func predict(_ pixels: Pixels) throws -> Prediction {
        try examine { _ in pixels }
    }

    /// A new stream, for the frames of one camera.
    public nonisolated func stream() throws -> TongueStream {
        guard graph.stateSize > 0 else {
            throw EdgeTongueError("This model is from an earlier release, and has no stream. Export it again.")
        }
        return TongueStream(info: info, graph: graph)
    }

    /// Returns the number of vectors, or throws at the first whose answer is not export's.
    @discardableResult
    public func selfTest() throws -> Int {
        try vectors.replay(graph, files: files, precision: info.precision)
    }

    /// The JSON of `edge-tongue benchmark`. An app has no FP32 reference, so no speed-up.
    public func benchmark(runs: Int = 100) throws -> String {
        let pixels = try vectors.cases[0].picture(in: files)
        let times = try latency(runs: runs) { _ = try graph.run(pixels) }
        let timing: [String: Any] = [
            "name": "\(pixels.width)x\(pixels.height) pixels to answer",
            "role": "whole",
            "precision": info.precision,
            "engine": graph.engine,
            "latency_ms": times,
            "size_mb": (Double(modelBytes) / 1e4).rounded() / 100,
            "load_ms": loadTime,
            "peak_memory_mb": peakMegabytes(),
            "gpu_ms": NSNull(),
            "gpu_memory_mb": NSNull(),
        ]
        let document: [String: Any] = [
            "target": info.target,
            "model": info.model,
            "precision": info.precision,
            "note": info.note,
            "hardware": thisDevice(),
            "threads": threads,
            "runs": runs,
            "speedup": NSNull(),
            "timings": [timing],
            "parity": [String: Any](),
            "unreadable": [String](),
            "failed": [String](),
            "power_mode": NSNull(),
            "bundle": "",
        ]
        return String(decoding: try JSONSerialization.data(withJSONObject: document), as: UTF8.self)
    }

    func examine(_ photo: (_ shortSide: Int) -> Pixels?) throws -> Prediction {
        let (first, largerSide) = try look(photo(info.decodeSize))
        guard let largerSide else { return first }
        return try look(photo(largerSide)).0
    }

    /// Also gives, if reducing made the tongue smaller than the crop, the short side at which it
    /// fills the crop. The pixels are not kept, so a second decode does not add to them.
    private func look(_ pixels: Pixels?) throws -> (Prediction, Int?) {
        guard let pixels else { return (Prediction(status: .error, advice: unreadable, info: info), nil) }
        let answer = try graph.run(pixels)
        let side = min(answer.box[2] - answer.box[0], answer.box[3] - answer.box[1])
        let lostDetail = side > 0 && side < info.cropSize && pixels.width < pixels.fullWidth
        let larger = lostDetail ? (min(pixels.width, pixels.height) * info.cropSize + side - 1) / side : nil
        return (try Prediction(answer, for: pixels, info: info), larger)
    }
}
