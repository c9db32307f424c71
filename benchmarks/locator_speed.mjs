// Times graphs in turns in WebAssembly, on one thread. locator_speed.py writes FOLDER and runs this.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const folder = process.argv[2];
const read = (name) => readFileSync(join(folder, name));
const { graphs, pictures, rounds, turn } = JSON.parse(read("job.json"));
const ort = await import(pathToFileURL(join(folder, "ort.mjs")));
ort.env.wasm.numThreads = 1;
ort.env.wasm.wasmBinary = read("ort-wasm-simd-threaded.wasm");

const sessions = [];
for (const file of graphs) sessions.push(await ort.InferenceSession.create(read(file)));
const feeds = pictures.map(({ file, shape, start }) => ({
  image: new ort.Tensor("uint8", new Uint8Array(read(file)), shape),
  start: new ort.Tensor("int64", BigInt64Array.from(start, BigInt), [4]),
}));

function processorTime() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

// In milliseconds.
const times = [];
for (let round = 0; round < rounds; round++) {
  for (const feed of feeds) {
    for (const session of sessions) {
      for (let call = 0; call < turn; call++) {
        const started = processorTime();
        await session.run(feed);
        times.push(processorTime() - started);
      }
    }
  }
}
console.log(JSON.stringify(times));
