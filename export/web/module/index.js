// The interface is documented in index.d.ts.
/** @import { EdgeTongue, ModelInfo } from "./index.js" */

import { MissingFile, json, reader, verified } from "./files.js";
import { openGraph } from "./graph.js";
import { fromPixels } from "./photos.js";
import { explain, largerSide } from "./prediction.js";
import { readVectors, selfTest } from "./selftest.js";
import { openStream } from "./stream.js";
import { engineName, latency, peakMemory, thisDevice } from "./timing.js";
import { takingTurns } from "./turns.js";

const FORMAT_VERSION = 2;

// Node's ONNX Runtime reads this once, as its first session is made. WebAssembly has no telemetry.
const environment = /** @type {any} */ (globalThis).process?.env;
if (environment) environment.ORT_DISABLE_TELEMETRY = "1";

/** @type {typeof import("./index.js").load} */
export async function load(ort, open, options = {}) {
  const started = performance.now();
  const unchecked = reader(async (name) => open(name));
  const read = options.verify ? await verified(unchecked) : unchecked;
  const info = modelInfo(json(await read("model.json")));
  // An app that was written for an earlier release copies model.onnx, which answers for photos.
  const model = await read(info.file).catch((error) => {
    if (!(error instanceof MissingFile)) throw error;
    return read("model.onnx").catch(() => Promise.reject(error));
  });
  const megabytes = Number((model.length / 1e6).toFixed(2));
  const graph = await openGraph(ort, model, info, options);
  const loadTime = Number((performance.now() - started).toFixed(1));

  // One call at a time, so that many calls at once do not hold many decoded photos.
  const inTurn = takingTurns();

  /** @type {EdgeTongue["predict"]} */
  async function predict(given) {
    const photo = "decode" in given ? given : fromPixels(given);
    let pixels = await photo.decode(info.decode_size);
    let answer = await graph.run(pixels);
    const larger = largerSide(info, answer, pixels, photo);
    if (larger) {
      pixels = await photo.decode(larger);
      answer = await graph.run(pixels);
    }
    return explain(info, answer, pixels, photo);
  }

  function stream() {
    if (graph.hasState) return openStream(info, graph.run);
    throw new Error(
      info.state_size
        ? "A stream needs the bundle's stream.onnx. Copy it in place of model.onnx."
        : "This model is from an earlier release, and has no stream. Export it again.",
    );
  }

  /** @type {EdgeTongue["benchmark"]} */
  async function benchmark({ runs = 100, hardware = thisDevice() } = {}) {
    const [pixels] = (await readVectors(read)).cases;
    const { target, model, precision, note } = info;
    const timing = {
      name: `${pixels.width}x${pixels.height} pixels to answer`,
      role: /** @type {const} */ ("whole"),
      precision,
      engine: engineName(ort.env.versions),
      latency_ms: await latency(() => graph.run(pixels), runs),
      size_mb: megabytes,
      load_ms: loadTime,
      peak_memory_mb: peakMemory(),
      gpu_ms: null,
      gpu_memory_mb: null,
    };
    const header = { target, model, precision, note, hardware, threads: options.threads ?? 1, runs };
    const unknown = { speedup: null, parity: {}, unreadable: [], power_mode: null, bundle: "" };
    return { ...header, timings: [timing], failed: [], ...unknown };
  }

  const test = () => selfTest(read, graph.run, info.precision);
  try {
    await test();
  } catch (error) {
    await graph.close();
    throw error;
  }
  return {
    info,
    predict: (photo) => inTurn(() => predict(photo)),
    stream,
    selfTest: () => inTurn(test),
    benchmark: (options) => inTurn(() => benchmark(options)),
    close: () => inTurn(graph.close),
  };
}

/**
 * A bundle of release 0.2.0 or earlier has one task and no stream.
 * @type {(stored: any) => ModelInfo}
 */
function modelInfo(stored) {
  if (stored.format_version > FORMAT_VERSION) {
    throw new Error("This bundle is newer than this kit. Use the kit that came with it.");
  }
  const tasks = [{ name: "label", labels: stored.labels, attributes: stored.attributes }];
  return { tasks, chinese: {}, camera: "fixed", state_size: 0, ...stored };
}
