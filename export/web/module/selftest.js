// Replays drawn pictures, and compares the answers with those that export got.
/** @import { Read } from "./files.js" */
/** @import { Run } from "./graph.js" */

import { json } from "./files.js";

export class SelfTestFailed extends Error {
  name = "SelfTestFailed";

  /** @param {string} reason */
  constructor(reason) {
    super(`The self-test failed: ${reason}. Do not use this runtime's answers.`);
  }
}

/** @param {Read} read */
export async function readVectors(read) {
  /** @type {{tolerance: Record<string, number>, cases: any[]}} */
  const { cases, tolerance } = json(await read("selftest/cases.json"));
  const withPixels = cases.map(async (vector) => ({ ...vector, data: await read(vector.file) }));
  return { cases: await Promise.all(withPixels), tolerance };
}

/** @type {(read: Read, run: Run, precision: string) => Promise<number>} */
export async function selfTest(read, run, precision) {
  const { cases, tolerance } = await readVectors(read);
  const close = tolerance[precision];
  const limits = { status: 0, box: tolerance.box, probabilities: close, attributes: close };
  /** @type {boolean[]} */
  const sameBoxes = [];
  for (const vector of cases) {
    const answer = await run(vector);
    const { status, box, ...scores } = vector.expected[precision];
    // A box that rounds a pixel away is sound, but gives another crop, and so another answer.
    const sameBox = within(0, answer.box, box);
    // Of a refusal, only the status is kept.
    const rest = status ? {} : { box, ...(sameBox ? scores : {}) };
    for (const [key, expected] of Object.entries({ status: [status], ...rest })) {
      const name = /** @type {keyof typeof limits} */ (key);
      if (!within(limits[name], answer[name], expected)) {
        const got = `${vector.file} gave ${name} [${answer[name]}]`;
        throw new SelfTestFailed(`${got}, and export got [${expected}]`);
      }
    }
    if (!status) sameBoxes.push(sameBox);
  }
  if (sameBoxes.length && !sameBoxes.includes(true)) {
    throw new SelfTestFailed("no picture gave export's own box, so the classifier cannot be checked");
  }
  return cases.length;
}

/** @type {(limit: number, got: number[], expected: number[]) => boolean} */
const within = (limit, got, expected) =>
  got.length === expected.length && got.every((value, i) => Math.abs(value - expected[i]) <= limit);
