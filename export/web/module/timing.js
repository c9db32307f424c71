// Measures as `edge-tongue benchmark` does.

const WARM_UP = 5;
const host = /** @type {any} */ (globalThis);

/**
 * In milliseconds.
 * @param {() => Promise<unknown>} call
 * @param {number} runs
 */
export async function latency(call, runs) {
  if (!Number.isInteger(runs) || runs < 1) throw new RangeError("runs must be at least 1.");
  const samples = [];
  for (let run = -WARM_UP; run < runs; run++) {
    const start = performance.now();
    await call();
    if (run >= 0) samples.push(rounded(performance.now() - start));
  }
  const sorted = [...samples].sort((a, b) => a - b);
  /** @param {number} share */
  function quantile(share) {
    const at = share * (runs - 1);
    const [low, high] = [sorted[Math.floor(at)], sorted[Math.ceil(at)]];
    return rounded(low + (high - low) * (at % 1));
  }
  return { p50: quantile(0.5), p90: quantile(0.9), p99: quantile(0.99), samples };
}

/** In megabytes, of the whole process. Only Node tells. */
export function peakMemory() {
  const kibibytes = host.process?.resourceUsage?.().maxRSS;
  return kibibytes ? Number(((kibibytes * 1024) / 1e6).toFixed(1)) : null;
}

/** @returns {string} */
export function thisDevice() {
  const { navigator, process } = host;
  if (process?.arch) return `Node ${process.version}, ${process.platform} ${process.arch}`;
  return navigator?.userAgent ?? "unknown device";
}

/** @param {number} milliseconds */
const rounded = (milliseconds) => Number(milliseconds.toFixed(4));

/** @type {(versions: Record<string, string | undefined>) => string} */
export function engineName({ common, ...packages }) {
  const [name, version] = Object.entries(packages)[0] ?? ["JavaScript", common];
  return `ONNX Runtime ${version} (${name})`;
}
