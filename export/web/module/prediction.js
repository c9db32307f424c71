// From the graph's outputs to a prediction.
/** @import { Answer } from "./graph.js" */
/** @import { Box, Languages, ModelInfo, Prediction, Status, TaskAnswer } from "./index.js" */

/** @typedef {{width: number, height: number}} Size */

/**
 * `pixels` were perhaps reduced from `photo`.
 * @type {(info: ModelInfo, answer: Answer, pixels: Size, photo: Size) => Prediction}
 */
export function explain(info, answer, pixels, photo) {
  const outcome = info.statuses.find(({ code }) => code === answer.status[0]);
  if (!outcome) throw new Error("model.json does not belong to this model. Copy both again.");
  const box = answer.box.some(Boolean) ? atFullScale(answer.box, pixels, photo) : null;
  const verdict = { ...withNoAnswer(info, outcome.status, outcome.message), box };
  if (outcome.status !== "ok") return verdict;
  const rest = [...answer.probabilities];
  /** @type {[string, TaskAnswer][]} */
  const tasks = info.tasks.map(({ name, labels }, index) => {
    const values = rest.splice(0, labels.length);
    const label = labels[values.indexOf(Math.max(...values))];
    const sure = answer.sure ? answer.sure[index] === 1 : null;
    return [name, { label, probabilities: named(labels, values), sure }];
  });
  const attributes = named(info.attributes, answer.attributes);
  return { ...verdict, ...tasks[0][1], attributes, tasks: Object.fromEntries(tasks) };
}

/** @type {(info: ModelInfo, status: Status, advice: Languages) => Prediction} */
export function withNoAnswer({ note, format_version }, status, advice) {
  const message = advice.en && note ? `${advice.en} [${note}]` : advice.en || note;
  const nothing = { label: null, probabilities: {}, attributes: {}, tasks: {}, box: null };
  return { status, ...nothing, sure: format_version > 1 ? false : null, message, advice };
}

/** @type {(box: number[], pixels: Size, photo: Size) => Box} */
export function atFullScale(box, pixels, photo) {
  const scale = [photo.width / pixels.width, photo.height / pixels.height];
  return /** @type {Box} */ (box.map((side, index) => Math.round(side * scale[index % 2])));
}

/**
 * If reducing made the tongue smaller than the crop, the short side at which it fills the crop.
 * Otherwise 0.
 * @type {(info: ModelInfo, answer: Answer, pixels: Size, photo: Size) => number}
 */
export function largerSide({ crop_size }, { box: [x0, y0, x1, y1] }, pixels, photo) {
  const side = Math.min(x1 - x0, y1 - y0);
  if (side <= 0 || side >= crop_size || pixels.width >= photo.width) return 0;
  return Math.ceil((Math.min(pixels.width, pixels.height) * crop_size) / side);
}

/** @type {(names: string[], values: number[]) => Record<string, number>} */
const named = (names, values) => Object.fromEntries(names.map((name, at) => [name, values[at]]));
