import Foundation

public enum Status: String, Decodable, Sendable {
    case ok
    case noTongue = "no_tongue"
    case poorQuality = "poor_quality"
    case error
}

/// `x1` and `y1` are one past the last pixel.
public struct Box: Equatable, Sendable {
    public let x0, y0, x1, y1: Int
}

public struct TaskAnswer: Sendable {
    /// The likeliest class. If `sure` is false, show "not sure" and `likeliest()` instead.
    public let label: String
    public let probabilities: [String: Float]
    /// Whether the answer can be relied on. Nil for a bundle of release 0.2.0 or earlier.
    public let sure: Bool?

    /// The `count` classes with the highest probabilities, the highest first.
    public func likeliest(_ count: Int = 2) -> [String] {
        probabilities.sorted { ($1.value, $0.key) < ($0.value, $1.key) }.prefix(count).map(\.key)
    }
}

/// The fields of `edge-tongue predict --json`, and `advice`. `label`, `probabilities`, `sure` and
/// `attributes` are those of the first task.
public struct Prediction: Sendable {
    public let status: Status
    /// Nil unless the status is `ok`.
    public private(set) var label: String?
    public private(set) var probabilities: [String: Float] = [:]
    public private(set) var sure: Bool?
    /// By name. Empty unless the status is `ok`. `info.tasks` has their order.
    public private(set) var tasks: [String: TaskAnswer] = [:]
    /// They explain the score, and are not separate findings.
    public private(set) var attributes: [String: Float] = [:]
    /// In the upright photo's pixels at full scale. Nil if no tongue was found.
    public private(set) var box: Box?
    /// The advice in English, and the model's note.
    public let message: String
    /// What to do about a status other than `ok`, by language: `en` and `zh`.
    public let advice: [String: String]

    init(status: Status, advice: [String: String], info: ModelInfo) {
        let english = advice["en"] ?? ""
        self.status = status
        self.advice = advice
        message = english.isEmpty || info.note.isEmpty ? english + info.note : "\(english) [\(info.note)]"
        sure = info.formatVersion > 1 ? false : nil
    }

    init(_ answer: Answer, for pixels: Pixels, info: ModelInfo) throws {
        guard let outcome = info.statuses.first(where: { $0.code == answer.status }),
            answer.probabilities.count == info.tasks.reduce(0, { $0 + $1.labels.count })
        else { throw EdgeTongueError("model.json does not belong to this model. Copy both again.") }
        self.init(status: outcome.status, advice: outcome.message, info: info)
        if answer.box[2] > answer.box[0] { box = pixels.atFullScale(answer.box) }
        guard status == .ok else { return }
        var rest = answer.probabilities[...]
        for (index, task) in info.tasks.enumerated() {
            let scores = Array(zip(task.labels, rest))
            rest = rest.dropFirst(scores.count)
            tasks[task.name] = TaskAnswer(
                label: scores.max { $0.1 < $1.1 }?.0 ?? "",
                probabilities: Dictionary(scores, uniquingKeysWith: +),
                sure: answer.sure?[index])
        }
        if let first = tasks[info.tasks[0].name] {
            (label, probabilities, sure) = (first.label, first.probabilities, first.sure)
        }
        attributes = Dictionary(zip(info.attributes, answer.attributes)) { first, _ in first }
    }
}

/// The probability of tongue in `size` rows of `size` cells. They cover `window`, in the frame's pixels.
public struct Mask: Sendable {
    public let values: [Float]
    public let size: Int
    public let window: Box
}

public struct FramePrediction: Sendable {
    /// Its probabilities are the mean over the good frames of this tongue.
    public let prediction: Prediction
    /// Whether three good frames have agreed. The answer then stays until the tongue is lost.
    public let steady: Bool
    /// Nil if no tongue was found, or if the model has no locator.
    public let mask: Mask?
}

/// The bundle cannot be used, or this device does not compute what export did.
public struct EdgeTongueError: LocalizedError {
    public let errorDescription: String?

    init(_ description: String) { errorDescription = description }
}
