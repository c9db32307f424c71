// latency.mjs FOLDER COUNT RUNS: prints the median milliseconds of FOLDER/0.onnx, 1.onnx and so on.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const WARM_UP = 5;
const [folder, count, runs] = process.argv.slice(2);
const ort = await import(pathToFileURL(join(folder, "ort.mjs")));
ort.env.wasm.wasmBinary = readFileSync(join(folder, "ort-wasm-simd-threaded.wasm"));
ort.env.wasm.numThreads = 1;

const models = [];
for (let number = 0; number < Number(count); number++) {
  const graph = readFileSync(join(folder, `${number}.onnx`));
  const session = await ort.InferenceSession.create(graph, { logSeverityLevel: 3 });
  const { shape } = session.inputMetadata[0];
  const crop = new ort.Tensor("uint8", new Uint8Array(shape.reduce((a, b) => a * b)), shape);
  models.push({ session, crop, times: [] });
}
for (let turn = -WARM_UP; turn < Number(runs); turn++) {
  for (const { session, crop, times } of models) {
    const started = performance.now();
    await session.run({ crop });
    if (turn >= 0) times.push(performance.now() - started);
  }
}
console.log(JSON.stringify(models.map(({ times }) => times.sort((a, b) => a - b)[times.length >> 1])));
