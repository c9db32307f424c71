// Driver BUNDLE PHOTOS FRAMES: prints what the kit gives. See tests/kits/runtimes.py.
// Driver --images FOLDER: the same for the files there, in the stand-in's format, with the package's own model.
import CoreVideo
import Foundation
import ImageIO

@testable import EdgeTongue

struct Picture: Decodable {
    let file: String
    let width, height: Int
}

func pictures(_ path: String) throws -> [() throws -> Pixels] {
    guard !path.isEmpty else { return [] }
    let folder = URL(fileURLWithPath: path)
    let index = try JSONDecoder().decode([Picture].self, from: Data(contentsOf: folder.appendingPathComponent("pictures.json")))
    return index.map { one in
        { try Pixels(rgb: Data(contentsOf: folder.appendingPathComponent(one.file)), width: one.width, height: one.height) }
    }
}

func json(_ box: Box?) -> Any { box.map { [$0.x0, $0.y0, $0.x1, $0.y1] } ?? NSNull() }

func json(_ result: Prediction) -> [String: Any] {
    let tasks = result.tasks.mapValues { task -> [String: Any] in
        ["label": task.label, "probabilities": task.probabilities, "sure": task.sure ?? NSNull()]
    }
    return [
        "status": result.status.rawValue, "label": result.label ?? NSNull(), "sure": result.sure ?? NSNull(),
        "probabilities": result.probabilities, "attributes": result.attributes, "tasks": tasks,
        "box": json(result.box), "message": result.message,
    ]
}

func json(_ frame: FramePrediction?) -> Any {
    guard let frame else { return NSNull() }
    let mask = frame.mask.map { ["size": $0.size, "window": json($0.window), "sum": $0.values.reduce(0, +)] as [String: Any] }
    return json(frame.prediction).merging(["steady": frame.steady, "mask": mask ?? NSNull()]) { $1 }
}

func streaming(_ tongue: TongueModel, _ picture: Pixels, _ frames: String) throws -> [String: Any] {
    let (stream, other) = (try tongue.stream(), try tongue.stream())
    let results = try pictures(frames).map { json(try stream.push($0())) }
    var (dropped, steady) = (false, [Any]())
    _ = try other.step {
        dropped = try! other.push(picture) == nil
        return picture
    }
    for _ in 0..<2 { steady.append(try other.push(picture)!.steady) }
    let interrupted = try other.step {
        other.reset()
        return picture
    }
    steady += [json(interrupted), try other.push(picture)!.steady]
    return ["frames": results, "dropped": dropped, "steady": steady]
}

func report(_ bundle: URL, _ photos: String, _ frames: String) async throws -> [String: Any] {
    let tongue = try await TongueModel.load(folder: bundle)
    var answers: [Any] = []
    for picture in try pictures(photos) { answers.append(json(try await tongue.predict(picture()))) }
    let rgb = try Data(contentsOf: bundle.appendingPathComponent("selftest/0.rgb"))
    var rgbx = [UInt8](repeating: 0, count: 4 * 640 * 480)
    for (index, value) in rgb.enumerated() { rgbx[index + index / 3] = value }
    var asked: [Int] = []
    let halved = try await tongue.examine { side in
        asked.append(side)
        return Pixels(rgbx: rgbx, stored: (640, 480), full: (1280, 960), orientation: .up)
    }
    var stream: [String: Any]
    do {
        stream = try streaming(tongue, Pixels(rgb: rgb, width: 640, height: 480), frames)
    } catch {
        stream = ["error": error.localizedDescription]
    }
    return [
        "answers": answers, "stream": stream, "halved": json(halved).merging(["asked": asked]) { $1 },
        "chinese": tongue.info.chinese, "vectors": try await tongue.selfTest(),
        "benchmark": try JSONSerialization.jsonObject(with: Data(await tongue.benchmark(runs: 4).utf8)),
    ]
}

func images(_ folder: URL) async throws -> [String: Any] {
    let tongue = try await TongueModel.load()
    var results: [String: Any] = [:]
    for name in try FileManager.default.contentsOfDirectory(atPath: folder.path) {
        let file = try Data(contentsOf: folder.appendingPathComponent(name))
        CGContext.largest = 0
        let answer = try await tongue.predict(file)
        var result: [String: Any] = ["file": json(answer), "sample": describe(answer, info: tongue.info)]
        if answer.status != .error, let source = CGImageSourceCreateWithData(file, nil) {
            let turn = CGImagePropertyOrientation(rawValue: UInt32(source.orientation))!
            result["image"] = json(try await tongue.predict(source.image, orientation: turn))
            result["frame"] = json(try tongue.stream().push(CVPixelBuffer(source.image), orientation: turn))
            result["largest_canvas"] = CGContext.largest
        }
        results[name] = result
    }
    return results
}

let arguments = CommandLine.arguments
var document: [String: Any]
do {
    document = try await arguments[1] == "--images"
        ? images(URL(fileURLWithPath: arguments[2]))
        : report(URL(fileURLWithPath: arguments[1]), arguments[2], arguments[3])
} catch {
    document = ["error": error.localizedDescription]
}
FileHandle.standardOutput.write(try JSONSerialization.data(withJSONObject: document))
