import Foundation
import OnnxRuntimeBindings

/// The graph's outputs. A bundle of release 0.2.0 or earlier has only the first four, and the
/// self-test's vectors store those.
struct Answer: Decodable {
    let status: Int
    let box: [Int]
    let probabilities, attributes: [Float]
    var sure: [Bool]?
    var steady = false
    var nextState: [Float] = []
    var mask: [Float] = []
    var window: [Int] = []

    private enum CodingKeys: CodingKey { case status, box, probabilities, attributes }
}

/// The model in ONNX Runtime: pixels in, answer out. No other file calls the runtime, whose
/// sessions any number of threads may run.
final class Graph: @unchecked Sendable {
    let engine: String
    /// 0 if the graph has no state.
    let stateSize: Int
    private let environment: ORTEnv
    private let session: ORTSession

    init(model: URL, stateSize: Int, threads: Int, coreML: Bool) throws {
        // The pinned release has no telemetry. Later ones read this once, as they start.
        setenv("ORT_DISABLE_TELEMETRY", "1", 1)
        let options = try ORTSessionOptions()
        try options.setIntraOpNumThreads(Int32(threads))
        // Idle workers would otherwise spin between photos, on the battery.
        try options.addConfigEntry(withKey: "session.force_spinning_stop", value: "1")
        if coreML {
            let provider = ORTCoreMLExecutionProviderOptions()
            // The networks are static. The glue around them follows the photo's size.
            provider.onlyAllowStaticInputShapes = true
            // The locator is the body of a loop.
            provider.enableOnSubgraphs = true
            // The older format has no ReduceMean, which would cut RWA in two.
            provider.createMLProgram = true
            try options.appendCoreMLExecutionProvider(with: provider)
        }
        let version: String? = ORTVersion()
        engine = "ONNX Runtime \(version ?? "") (\(coreML ? "CoreML" : "CPU"))"
        environment = try ORTEnv(loggingLevel: .error)
        session = try ORTSession(env: environment, modelPath: model.path, sessionOptions: options)
        self.stateSize = try session.inputNames().contains("state") ? stateSize : 0
    }

    /// With no `state`, the pixels are answered as a photo.
    func run(_ pixels: Pixels, state: [Float]? = nil) throws -> Answer {
        // The bindings autorelease the photo's copy, and an actor's thread drains no pool between runs.
        try autoreleasepool {
            var inputs = ["image": try tensor(pixels.rgb, .uInt8, [pixels.height, pixels.width, 3])]
            var names: Set<String> = ["status", "box", "probabilities", "attributes"]
            if stateSize > 0 {
                let bytes = (state ?? [Float](repeating: 0, count: stateSize)).withUnsafeBytes { Data($0) }
                inputs["state"] = try tensor(bytes, .float, [stateSize])
                names.formUnion(["sure", "steady", "next_state", "mask", "window"])
            }
            let outputs = try session.run(withInputs: inputs, outputNames: names, runOptions: nil)
            func integers(_ name: String) throws -> [Int] { try values(outputs[name], Int32.self).map { Int($0) } }
            func floats(_ name: String) throws -> [Float] { try values(outputs[name], Float.self) }
            var answer = try Answer(
                status: integers("status")[0], box: integers("box"),
                probabilities: floats("probabilities"), attributes: floats("attributes"))
            if stateSize > 0 {
                answer.sure = try integers("sure").map { $0 == 1 }
                answer.steady = try integers("steady") == [1]
                answer.nextState = try floats("next_state")
                answer.mask = try floats("mask")
                answer.window = try integers("window")
            }
            return answer
        }
    }
}

private func tensor(_ bytes: Data, _ type: ORTTensorElementDataType, _ shape: [Int]) throws -> ORTValue {
    try ORTValue(tensorData: NSMutableData(data: bytes), elementType: type, shape: shape.map { NSNumber(value: $0) })
}

private func values<Element>(_ value: ORTValue?, _: Element.Type) throws -> [Element] {
    guard let value else { throw EdgeTongueError("This is not a bundle's model.") }
    // An empty tensor has no memory to read.
    if try value.tensorTypeAndShapeInfo().shape.contains(0) { return [] }
    // `tensorData` is a view of memory that `value` owns.
    return try withExtendedLifetime(value) {
        let data = try value.tensorData() as Data
        return data.withUnsafeBytes { (bytes: UnsafeRawBufferPointer) in
            Array(bytes.bindMemory(to: Element.self))
        }
    }
}
