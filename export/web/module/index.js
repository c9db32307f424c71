// The interface is documented in index.d.ts.
/** @import { Box, ModelInfo, Photo, Pixels, Prediction } from "./index.js" */

import { latency, peakMemory, thisDevice } from "./timing.js";

const FORMAT_VERSION = 2;

// Node's ONNX Runtime reads this once, as its first session is made. WebAssembly has no telemetry.
const environment = /** @type {any} */ (globalThis).process?.env;
if (environment) environment.ORT_DISABLE_TELEMETRY = "1";

/**
 * The graph's outputs.
 * @typedef {Record<"status" | "box" | "probabilities" | "attributes", number[]>} Answer
 */

/** @type {typeof import("./index.js").load} */
export async function load(ort, open, { threads = 1, session: sessionOptions } = {}) {
  /** @param {string} name */
  async function file(name) {
    const response = await open(name);
    if (!response.ok) throw new Error(`The bundle's ${name} is missing (${response.status}).`);
    return response;
  }
  /** @param {string} name */
  const bytes = async (name) => new Uint8Array(await (await file(name)).arrayBuffer());

  const started = performance.now();
  /** @type {ModelInfo} */
  const info = await (await file("model.json")).json();
  if (info.format_version > FORMAT_VERSION) {
    throw new Error("This bundle is newer than this kit. Use the kit that came with it.");
  }
  const model = await bytes(info.file);
  const megabytes = Number((model.length / 1e6).toFixed(2));
  ort.env.wasm.numThreads ??= threads;
  const session = await ort.InferenceSession.create(model, {
    intraOpNumThreads: threads,
    logSeverityLevel: 3,
    ...sessionOptions,
  });
  const loadTime = Number((performance.now() - started).toFixed(1));

  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();
  /**
   * Some back ends refuse a second run while one is under way.
   * @template T
   * @param {() => Promise<T>} job
   */
  function inTurn(job) {
    const result = queue.then(job);
    queue = result.catch(() => {});
    return result;
  }

  /** @type {(pixels: Pixels) => Promise<Answer>} */
  async function run(pixels) {
    const image = new ort.Tensor("uint8", rgb(pixels), [pixels.height, pixels.width, 3]);
    const outputs = await session.run({ image });
    /** @param {string} name */
    const values = (name) => Array.from(/** @type {Float32Array} */ (outputs[name].data));
    return {
      status: values("status"),
      box: values("box"),
      probabilities: values("probabilities"),
      attributes: values("attributes"),
    };
  }

  /** @type {(photo: Photo) => Promise<Prediction>} */
  async function predict(photo) {
    let pixels = await photo.decode(info.decode_size);
    let answer = await run(pixels);
    const [x0, y0, x1, y1] = answer.box;
    const side = Math.min(x1 - x0, y1 - y0);
    // A tongue that reducing made smaller than the crop gets a second look, at twice the size.
    if (side > 0 && side < info.crop_size && pixels.width < photo.width) {
      pixels = await photo.decode(2 * info.decode_size);
      answer = await run(pixels);
    }
    return explain(info, answer, [photo.width / pixels.width, photo.height / pixels.height]);
  }

  const vectors = async () => (await file("selftest/cases.json")).json();
  /** @type {(vector: {file: string, width: number, height: number}) => Promise<Pixels>} */
  const picture = async (vector) => ({ ...vector, data: await bytes(vector.file) });

  async function selfTest() {
    const { cases, tolerance } = await vectors();
    const close = tolerance[info.precision];
    const limits = { status: 0, box: tolerance.box, probabilities: close, attributes: close };
    /** @param {string} reason */
    const failure = (reason) =>
      new Error(`The self-test failed: ${reason}. Do not use this runtime's answers.`);
    /** @type {boolean[]} */
    const sameBoxes = [];
    for (const vector of cases) {
      const answer = await run(await picture(vector));
      const { status, box, ...scores } = vector.expected[info.precision];
      // A box that rounds a pixel away is sound, but gives another crop, and so another answer.
      const sameBox = within(0, answer.box, box);
      // Of a refusal, only the status is kept.
      const rest = status ? {} : { box, ...(sameBox ? scores : {}) };
      for (const [key, expected] of Object.entries({ status: [status], ...rest })) {
        const name = /** @type {keyof Answer} */ (key);
        if (!within(limits[name], answer[name], expected)) {
          throw failure(`${vector.file} gave ${name} [${answer[name]}], and export got [${expected}]`);
        }
      }
      if (!status) sameBoxes.push(sameBox);
    }
    if (sameBoxes.length && !sameBoxes.includes(true)) {
      throw failure("no picture gave export's own box, so the classifier cannot be checked");
    }
    return cases.length;
  }

  /** @type {import("./index.js").EdgeTongue["benchmark"]} */
  async function benchmark({ runs = 100, hardware = thisDevice() } = {}) {
    const pixels = await picture((await vectors()).cases[0]);
    const { target, model, precision, note } = info;
    const timing = {
      name: `${pixels.width}x${pixels.height} pixels to answer`,
      role: /** @type {const} */ ("whole"),
      precision,
      engine: engineName(ort.env.versions),
      latency_ms: await latency(() => run(pixels), runs),
      size_mb: megabytes,
      load_ms: loadTime,
      peak_memory_mb: peakMemory(),
      gpu_ms: null,
      gpu_memory_mb: null,
    };
    const header = { target, model, precision, note, hardware, threads, runs };
    const unknown = { speedup: null, parity: {}, unreadable: [], power_mode: null, bundle: "" };
    return { ...header, timings: [timing], failed: [], ...unknown };
  }

  try {
    await selfTest();
  } catch (error) {
    await session.release();
    throw error;
  }
  return {
    info,
    predict: (photo) => inTurn(() => predict("decode" in photo ? photo : asPhoto(photo))),
    selfTest: () => inTurn(selfTest),
    benchmark: (options) => inTurn(() => benchmark(options)),
    close: () => inTurn(() => session.release()),
  };
}

/** @type {(pixels: Pixels) => Photo} */
const asPhoto = (pixels) => ({ width: pixels.width, height: pixels.height, decode: () => pixels });

/** @type {(pixels: Pixels) => Uint8Array} */
function rgb({ data, width, height }) {
  const count = width * height;
  if (!(count > 0) || (data.length !== 3 * count && data.length !== 4 * count)) {
    throw new RangeError(`${data.length} bytes are not ${width} x ${height} RGB or RGBA pixels.`);
  }
  if (data.length === 3 * count) return new Uint8Array(data);
  const packed = new Uint8Array(3 * count);
  for (let from = 0, to = 0; from < data.length; from += 4) {
    const opacity = data[from + 3] / 255;
    packed[to++] = data[from] * opacity + 0.5;
    packed[to++] = data[from + 1] * opacity + 0.5;
    packed[to++] = data[from + 2] * opacity + 0.5;
  }
  return packed;
}

/** @type {(info: ModelInfo, answer: Answer, scale: number[]) => Prediction} */
function explain(info, answer, scale) {
  const outcome = info.statuses.find(({ code }) => code === answer.status[0]);
  if (!outcome) throw new Error("model.json does not belong to this model. Copy both again.");
  const { status, message: advice } = outcome;
  const ok = status === "ok";
  /** @type {(names: string[], values: number[]) => Record<string, number>} */
  const named = (names, values) => Object.fromEntries(ok ? names.map((n, i) => [n, values[i]]) : []);
  const best = answer.probabilities.indexOf(Math.max(...answer.probabilities));
  const box = /** @type {Box} */ (answer.box.map((side, i) => Math.round(side * scale[i % 2])));
  return {
    status,
    label: ok ? info.labels[best] : null,
    probabilities: named(info.labels, answer.probabilities),
    attributes: named(info.attributes, answer.attributes),
    box: box.some(Boolean) ? box : null,
    message: advice.en && info.note ? `${advice.en} [${info.note}]` : advice.en || info.note,
    advice,
  };
}

/** @type {(limit: number, got: number[], expected: number[]) => boolean} */
const within = (limit, got, expected) =>
  got.length === expected.length && got.every((value, i) => Math.abs(value - expected[i]) <= limit);

/** @type {(versions: Record<string, string | undefined>) => string} */
function engineName({ common, ...packages }) {
  const [name, version] = Object.entries(packages)[0] ?? ["JavaScript", common];
  return `ONNX Runtime ${version} (${name})`;
}
