import Foundation
import OnnxRuntimeBindings

/// The graph's outputs. The self-test's vectors store them under the same names.
struct Answer: Decodable {
    let status: Int
    let box: [Int]
    let probabilities, attributes: [Float]
}

/// model.onnx in ONNX Runtime: pixels in, answer out. No other file calls the runtime.
final class Graph {
    let engine: String
    private let environment: ORTEnv
    private let session: ORTSession

    init(model: URL, threads: Int, coreML: Bool) throws {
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
    }

    func run(_ pixels: Pixels) throws -> Answer {
        // The bindings autorelease the photo's copy, and an actor's thread drains no pool between runs.
        try autoreleasepool {
            let image = try ORTValue(
                tensorData: NSMutableData(data: pixels.rgb),
                elementType: .uInt8,
                shape: [pixels.height, pixels.width, 3].map { NSNumber(value: $0) })
            let outputs = try session.run(
                withInputs: ["image": image],
                outputNames: ["status", "box", "probabilities", "attributes"],
                runOptions: nil)
            return try Answer(
                status: Int(values(outputs["status"], Int32.self)[0]),
                box: values(outputs["box"], Int32.self).map { Int($0) },
                probabilities: values(outputs["probabilities"], Float.self),
                attributes: values(outputs["attributes"], Float.self))
        }
    }
}

private func values<Element>(_ value: ORTValue?, _: Element.Type) throws -> [Element] {
    guard let value else { throw EdgeTongueError("This is not a bundle's model.onnx.") }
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
