/** Returns a function that runs each job after those that it was given before. */
export function takingTurns() {
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();
  /**
   * @template T
   * @param {() => Promise<T>} job
   */
  return (job) => {
    const result = queue.then(job);
    queue = result.catch(() => {});
    return result;
  };
}
