// ONNX Runtime's Objective-C classes as Swift imports them, over the real runtime's C API.
import COnnxRuntime
import Foundation

private let base = OrtGetApiBase().pointee
private let api = base.GetApi(UInt32(ORT_API_VERSION))!.pointee

private func check(_ status: OpaquePointer?) throws {
    guard let status else { return }
    let message = String(cString: api.GetErrorMessage(status)!)
    throw NSError(domain: "onnxruntime", code: 1, userInfo: [NSLocalizedDescriptionKey: message])
}

private func made(_ make: (inout OpaquePointer?) -> OpaquePointer?) throws -> OpaquePointer? {
    var handle: OpaquePointer?
    try check(make(&handle))
    return handle
}

public func autoreleasepool<Value>(invoking body: () throws -> Value) rethrows -> Value { try body() }

public func ORTVersion() -> String? { String(cString: base.GetVersionString()!) }

public enum ORTLoggingLevel { case error }

public enum ORTTensorElementDataType { case float, uInt8 }

public final class ORTRunOptions {}

public final class ORTEnv {
    let handle: OpaquePointer?

    public init(loggingLevel: ORTLoggingLevel) throws {
        handle = try made { api.CreateEnv(ORT_LOGGING_LEVEL_ERROR, "kit", &$0) }
    }
}

public final class ORTCoreMLExecutionProviderOptions {
    public var onlyAllowStaticInputShapes = false, enableOnSubgraphs = false, createMLProgram = false

    public init() {}
}

public final class ORTSessionOptions {
    let handle: OpaquePointer?

    public init() throws { handle = try made { api.CreateSessionOptions(&$0) } }

    public func setIntraOpNumThreads(_ count: Int32) throws { try check(api.SetIntraOpNumThreads(handle, count)) }

    public func addConfigEntry(withKey key: String, value: String) throws {
        try check(api.AddSessionConfigEntry(handle, key, value))
    }

    public func appendCoreMLExecutionProvider(with options: ORTCoreMLExecutionProviderOptions) throws {
        try check(api.CreateStatus(ORT_NOT_IMPLEMENTED, "Linux has no CoreML."))
    }
}

public struct ORTTensorTypeAndShapeInfo {
    public let shape: [NSNumber]
}

public final class ORTValue {
    let handle: OpaquePointer?
    private var memory: NSMutableData?

    init(_ handle: OpaquePointer?) { self.handle = handle }

    public init(tensorData: NSMutableData, elementType: ORTTensorElementDataType, shape: [NSNumber]) throws {
        let place = try made { api.CreateCpuMemoryInfo(OrtDeviceAllocator, OrtMemTypeDefault, &$0) }
        defer { api.ReleaseMemoryInfo(place) }
        let type = elementType == .float ? ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT : ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8
        let sides = shape.map(\.int64Value)
        memory = tensorData
        handle = try made {
            api.CreateTensorWithDataAsOrtValue(place, tensorData.mutableBytes, tensorData.length, sides, sides.count, type, &$0)
        }
    }

    deinit { api.ReleaseValue(handle) }

    public func tensorTypeAndShapeInfo() throws -> ORTTensorTypeAndShapeInfo {
        let info = try made { api.GetTensorTypeAndShape(handle, &$0) }
        defer { api.ReleaseTensorTypeAndShapeInfo(info) }
        var rank = 0
        try check(api.GetDimensionsCount(info, &rank))
        var sides = [Int64](repeating: 0, count: rank)
        try check(api.GetDimensions(info, &sides, rank))
        return ORTTensorTypeAndShapeInfo(shape: sides.map { NSNumber(value: $0) })
    }

    public func tensorData() throws -> NSMutableData {
        var (bytes, count): (UnsafeMutableRawPointer?, Int) = (nil, 0)
        try check(api.GetTensorMutableData(handle, &bytes))
        try check(api.GetTensorSizeInBytes(handle, &count))
        return NSMutableData(bytes: bytes, length: count)
    }
}

public final class ORTSession {
    private let handle: OpaquePointer?

    public init(env: ORTEnv, modelPath: String, sessionOptions: ORTSessionOptions?) throws {
        handle = try made { api.CreateSession(env.handle, modelPath, sessionOptions?.handle, &$0) }
    }

    public func inputNames() throws -> [String] {
        var (allocator, count): (UnsafeMutablePointer<OrtAllocator>?, Int) = (nil, 0)
        try check(api.GetAllocatorWithDefaultOptions(&allocator))
        try check(api.SessionGetInputCount(handle, &count))
        return try (0..<count).map { index in
            var name: UnsafeMutablePointer<CChar>?
            try check(api.SessionGetInputName(handle, index, allocator, &name))
            return String(cString: name!)
        }
    }

    public func run(
        withInputs inputs: [String: ORTValue], outputNames: Set<String>, runOptions: ORTRunOptions?
    ) throws -> [String: ORTValue] {
        let (given, wanted) = (inputs.keys.map { UnsafePointer(strdup($0)) }, outputNames.map { UnsafePointer(strdup($0)) })
        defer { (given + wanted).forEach { free(UnsafeMutablePointer(mutating: $0)) } }
        var outputs = [OpaquePointer?](repeating: nil, count: wanted.count)
        try withExtendedLifetime(inputs) {
            try check(api.Run(handle, nil, given, inputs.values.map(\.handle), given.count, wanted, wanted.count, &outputs))
        }
        return Dictionary(uniqueKeysWithValues: zip(outputNames, outputs.map(ORTValue.init)))
    }
}
