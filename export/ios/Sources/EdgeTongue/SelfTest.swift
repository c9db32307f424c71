import Foundation

/// selftest/cases.json: drawn pictures, with the answers that export got for them.
struct SelfTest: Decodable {
    struct Vector: Decodable {
        let file: String
        let width, height: Int
        let expected: [String: Answer]

        func picture(in files: BundleFiles) throws -> Pixels {
            try Pixels(rgb: files.read(file), width: width, height: height)
        }
    }

    let tolerance: [String: Float]
    let cases: [Vector]

    func replay(_ graph: Graph, files: BundleFiles, precision: String) throws -> Int {
        var sameBoxes: [Bool] = []
        for vector in cases {
            let got = try graph.run(vector.picture(in: files))
            guard let expected = vector.expected[precision] else { throw failure("it has no \(precision) answers") }
            try compare(got, expected, file: vector.file, precision: precision)
            if expected.status == 0 { sameBoxes.append(got.box == expected.box) }
        }
        guard sameBoxes.isEmpty || sameBoxes.contains(true) else {
            throw failure("no picture gave export's own box, so the classifier cannot be checked")
        }
        return cases.count
    }

    private func failure(_ reason: String) -> EdgeTongueError {
        EdgeTongueError("The self-test failed: \(reason). Do not use this runtime's answers.")
    }

    private func compare(_ got: Answer, _ expected: Answer, file: String, precision: String) throws {
        func expect(_ name: String, _ limit: Float?, _ values: (Answer) -> [Float]) throws {
            if values(got).elementsEqual(values(expected), by: { abs($0 - $1) <= limit ?? 0 }) { return }
            throw failure("\(file) gave \(name) \(values(got)), and export got \(values(expected))")
        }
        try expect("status", 0) { [Float($0.status)] }
        guard got.status == 0 else { return }  // of a refusal, only the status is kept
        try expect("box", tolerance["box"]) { $0.box.map { Float($0) } }
        // A box that rounds a pixel away is sound, but gives another crop, and so another answer.
        guard got.box == expected.box else { return }
        try expect("probabilities", tolerance[precision]) { $0.probabilities }
        try expect("attributes", tolerance[precision]) { $0.attributes }
    }
}
