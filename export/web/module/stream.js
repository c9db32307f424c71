// Frames of a live camera. What is remembered, and when it is forgotten, is decided in the graph.
/** @import { Run } from "./graph.js" */
/** @import { ModelInfo, Stream } from "./index.js" */

import { fromDrawable, fromPixels } from "./photos.js";
import { atFullScale, explain, largerSide } from "./prediction.js";

// Reading a large frame takes longer than the model, so a frame is read small at first.
const FRAME_SIDE = 480;

/** @type {(info: ModelInfo, run: Run) => Stream} */
export function openStream(info, run) {
  /** @type {Float32Array} */
  let state = new Float32Array(info.state_size);
  let side = FRAME_SIDE;
  let busy = false;

  /** The state holds a window in the frame's pixels, so another scale needs a new state. */
  function restart(newSide = FRAME_SIDE) {
    [state, side] = [new Float32Array(info.state_size), newSide];
  }

  /** @type {Stream["push"]} */
  async function push(frame) {
    const photo = "data" in frame ? fromPixels(frame) : fromDrawable(frame);
    if (busy || (!photo.width && !("data" in frame))) return null;
    const before = state;
    try {
      busy = true;
      const pixels = photo.decode(side);
      const answer = await run(pixels, before);
      if (state !== before) return null; // it was reset meanwhile
      const prediction = explain(info, answer, pixels, photo);
      const larger = largerSide(info, answer, pixels, photo);
      state = answer.next_state;
      if (larger) restart(larger);
      if (!prediction.box) restart();
      const size = Math.sqrt(answer.mask.length);
      const window = atFullScale(answer.window, pixels, photo);
      const mask = prediction.box && size > 1 ? { values: answer.mask, size, window } : null;
      return { ...prediction, steady: answer.steady[0] === 1, mask };
    } catch (error) {
      restart();
      throw error;
    } finally {
      busy = false;
    }
  }

  return { push, reset: () => restart() };
}
