// The model in ONNX Runtime: pixels in, answer out.
/** @import { ModelInfo, Options, Pixels, Runtime } from "./index.js" */

import { takingTurns } from "./turns.js";

/**
 * The graph's outputs. A bundle of release 0.2.0 or earlier has only the first four.
 * @typedef {object} Answer
 * @property {number[]} status
 * @property {number[]} box
 * @property {number[]} probabilities
 * @property {number[]} attributes
 * @property {number[]} [sure]
 * @property {number[]} steady
 * @property {number[]} window
 * @property {Float32Array} mask
 * @property {Float32Array} next_state
 *
 * @typedef {(pixels: Pixels, state?: Float32Array) => Promise<Answer>} Run
 */

/**
 * @param {Runtime} ort
 * @param {Uint8Array} model
 * @param {ModelInfo} info
 * @param {Options} options
 */
export async function openGraph(ort, model, info, { threads = 1, session: more }) {
  ort.env.wasm.numThreads ??= threads;
  const options = { intraOpNumThreads: threads, logSeverityLevel: /** @type {3} */ (3), ...more };
  const session = await ort.InferenceSession.create(model, options);
  const hasState = session.inputNames.includes("state");

  // Some back ends refuse a second run while one is under way.
  const inTurn = takingTurns();

  /**
   * The pixels are copied at once. With a state of zeros, they are answered as a photo.
   * @type {Run}
   */
  async function run(pixels, state = new Float32Array(info.state_size)) {
    const image = new ort.Tensor("uint8", rgb(pixels), [pixels.height, pixels.width, 3]);
    const inputs = { image, ...(hasState && { state: new ort.Tensor("float32", state.slice()) }) };
    const outputs = Object.entries(await inTurn(() => session.run(inputs)));
    const large = ["mask", "next_state"];
    const values = outputs.map(([name, { data }]) => {
      return [name, large.includes(name) ? data : Array.from(/** @type {Int32Array} */ (data))];
    });
    return Object.fromEntries(values);
  }

  return { run, hasState, close: () => inTurn(() => session.release()) };
}

/** @type {(pixels: Pixels) => Uint8Array} */
function rgb({ data, width, height }) {
  const count = width * height;
  if (!(count > 0) || (data.length !== 3 * count && data.length !== 4 * count)) {
    throw new RangeError(`${data.length} bytes are not ${width} x ${height} RGB or RGBA pixels.`);
  }
  if (data.length === 3 * count) return new Uint8Array(data);
  const packed = new Uint8Array(3 * count);
  for (let from = 0, to = 0; from < data.length; from += 4) {
    const alpha = data[from + 3];
    packed[to++] = ((data[from] * alpha + 127) / 255) | 0;
    packed[to++] = ((data[from + 1] * alpha + 127) / 255) | 0;
    packed[to++] = ((data[from + 2] * alpha + 127) / 255) | 0;
  }
  return packed;
}
