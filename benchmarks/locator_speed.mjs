// Times graphs in turns in WebAssembly, on one thread. locator_speed.py writes FOLDER and runs this.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const folder = process.argv[2];
const read = (name) => readFileSync(join(folder, name));
const { graphs, pictures, warmUp, rounds } = JSON.parse(read("job.json"));
const ort = await import(pathToFileURL(join(folder, "ort.mjs")));
ort.env.wasm.numThreads = 1;
ort.env.wasm.wasmBinary = read("ort-wasm-simd-threaded.wasm");

const sessions = [];
for (const file of graphs) sessions.push(await ort.InferenceSession.create(read(file)));
const feeds = pictures.map(({ file, shape, start }) => ({
  image: new ort.Tensor("uint8", new Uint8Array(read(file)), shape),
  start: new ort.Tensor("int64", BigInt64Array.from(start, BigInt), [4]),
}));

// Milliseconds, by graph, picture and round.
const times = sessions.map(() => feeds.map(() => []));
for (let round = -warmUp; round < rounds; round++) {
  for (const [picture, feed] of feeds.entries()) {
    for (const [graph, session] of sessions.entries()) {
      const started = performance.now();
      await session.run(feed);
      if (round >= 0) times[graph][picture].push(performance.now() - started);
    }
  }
}
console.log(JSON.stringify(times));
