// Holds the model, off the page's thread. Each message names a call, and brings a port for the reply.

import { predictImage } from "./js/browser.js";
import { load } from "./js/index.js";
import { unlzma } from "./lzma.js";
import * as ort from "./onnxruntime/ort.js";

let tongue, stream;

const calls = {
  /** `packed` has, by name, each file's compressed content and its size. */
  async load(packed) {
    const unpack = async ({ content, size }) => unlzma(new Uint8Array(await content.arrayBuffer()), size);
    const { runtime, ...bundle } = packed;
    ort.env.wasm.wasmBinary = await unpack(runtime);
    tongue = await load(ort, async (name) => new Response(await unpack(bundle[name])));
    ort.env.wasm.wasmBinary = undefined;
    stream = tongue.stream();
    return tongue.info;
  },
  predict: (bitmap) => predictImage(tongue, bitmap).finally(() => bitmap.close()),
  /** The frame goes back too, since it may become the photo. */
  push: async (frame) => ({ result: await stream.push(frame), frame }),
  reset: () => stream.reset(),
  benchmark: () => tongue.benchmark({ runs: 30 }),
};

onmessage = async ({ data: { call, argument }, ports: [port] }) => {
  try {
    const value = await calls[call](argument);
    port.postMessage({ value }, value?.frame ? [value.frame] : []);
  } catch (error) {
    port.postMessage({ error: { name: error?.name, message: error?.message ?? String(error) } });
  }
};
