import Foundation

private let warmUp = 5

func milliseconds(since start: DispatchTime) -> Double {
    Double(DispatchTime.now().uptimeNanoseconds - start.uptimeNanoseconds) / 1e6
}

/// `latency_ms`, measured as `edge-tongue benchmark` does.
func latency(runs: Int, of call: () throws -> Void) throws -> [String: Any] {
    guard runs >= 1 else { throw EdgeTongueError("runs must be at least 1.") }
    var samples: [Double] = []
    for run in -warmUp..<runs {
        let start = DispatchTime.now()
        try call()
        if run >= 0 { samples.append(milliseconds(since: start)) }
    }
    let sorted = samples.sorted()
    func quantile(_ share: Double) -> Double {
        let at = share * Double(runs - 1)
        let low = sorted[Int(at)]
        let high = sorted[Int(at.rounded(.up))]
        return low + (high - low) * (at - at.rounded(.down))
    }
    return ["p50": quantile(0.5), "p90": quantile(0.9), "p99": quantile(0.99), "samples": samples]
}

/// Of the whole process. Darwin counts it in bytes.
func peakMegabytes() -> Double {
    var usage = rusage()
    getrusage(0, &usage)  // RUSAGE_SELF, which has another type on Linux, where the tests run
    return Double(usage.ru_maxrss) / 1e6
}

func thisDevice() -> String {
    var system = utsname()
    uname(&system)
    let machine = withUnsafeBytes(of: system.machine) { bytes in
        String(decoding: bytes.prefix { $0 != 0 }, as: UTF8.self)
    }
    return "\(machine), \(ProcessInfo.processInfo.operatingSystemVersionString)"
}
