import Foundation

public struct TongueTask: Decodable, Sendable {
    public let name: String
    public let labels: [String]
}

/// model.json.
public struct ModelInfo: Decodable, Sendable {
    public let target, model, precision: String
    /// Of the first task, as are `attributes`.
    public let labels, attributes: [String]
    public let decodeSize: Int
    /// `synthetic demo` for a model trained on drawn tongues. Show it with every result.
    public let note: String
    public let notice: String

    public var tasks: [TongueTask] { storedTasks ?? [TongueTask(name: "label", labels: labels)] }
    /// The Chinese for those names of tasks, classes and attributes that the run gave one.
    public var chinese: [String: String] { storedChinese ?? [:] }
    /// What the model was trained for: `any` camera, or a `fixed` one in its own light.
    public var camera: String { storedCamera ?? "fixed" }

    let formatVersion, cropSize: Int
    let file: String
    let statuses: [Outcome]
    // A bundle of release 0.2.0 or earlier has none of these.
    let stateSize: Int?
    private let storedTasks: [TongueTask]?
    private let storedChinese: [String: String]?
    private let storedCamera: String?

    private enum CodingKeys: String, CodingKey {
        case target, model, precision, labels, attributes, note, notice, file, statuses
        case decodeSize = "decode_size"
        case formatVersion = "format_version"
        case cropSize = "crop_size"
        case stateSize = "state_size"
        case storedTasks = "tasks"
        case storedChinese = "chinese"
        case storedCamera = "camera"
    }
}

struct Outcome: Decodable, Sendable {
    let code: Int
    let status: Status
    let message: [String: String]
}
