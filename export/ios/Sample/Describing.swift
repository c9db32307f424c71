import EdgeTongue
import Foundation

/// A line for each task. An answer that is not sure names no single class.
func describe(_ result: Prediction, info: ModelInfo) -> String {
    let lines = info.tasks.compactMap { task -> String? in
        guard let answer = result.tasks[task.name] else { return nil }
        func share(_ label: String) -> String {
            "\(label) \(Int((100 * answer.probabilities[label, default: 0]).rounded()))%"
        }
        let unsure = "not sure (\(answer.likeliest().map(share).joined(separator: " or ")))"
        let name = info.tasks.count > 1 ? "\(task.name): " : ""
        return name + (answer.sure == false ? unsure : share(answer.label))
    }
    return (lines + [result.message]).joined(separator: "\n")
}
