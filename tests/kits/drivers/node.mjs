// node.mjs TOOLS MODULE BUNDLE PHOTOS FRAMES: prints what the module gives. See runtimes.py.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [tools, module, bundle, photos, frames] = process.argv.slice(2);
const { load } = await import(pathToFileURL(`${module}/index.js`));
const ort = createRequire(`${tools}/`)("onnxruntime-node");

const listed = async (folder) => (folder ? JSON.parse(await readFile(`${folder}/pictures.json`)) : []);
const read = async (folder, one) => ({ ...one, data: await readFile(`${folder}/${one.file}`) });

async function streaming(tongue, picture) {
  const [stream, other] = [tongue.stream(), tongue.stream()];
  const results = [];
  for (const one of await listed(frames)) {
    const { mask, ...result } = await stream.push(await read(frames, one));
    const sum = mask?.values.reduce((a, b) => a + b);
    results.push({ ...result, mask: mask && { size: mask.size, window: mask.window, sum } });
  }
  const [, second] = await Promise.all([other.push(picture), other.push(picture)]);
  const steady = [(await other.push(picture)).steady, (await other.push(picture)).steady];
  const interrupted = other.push(picture);
  other.reset();
  steady.push(await interrupted, (await other.push(picture)).steady);
  return { frames: results, dropped: second === null, steady };
}

async function report() {
  const open = async (name) => new Response(await readFile(`${bundle}/${name}`));
  const tongue = await load(ort, open, { verify: !process.env.UNVERIFIED });
  const picture = await read(bundle, { file: "selftest/0.rgb", width: 640, height: 480 });
  const asked = [];
  const halved = (side) => (asked.push(side), picture);
  const misshapen = { data: new Uint8Array(10), width: 2, height: 2 };
  const answers = (await listed(photos)).map(async (one) => tongue.predict(await read(photos, one)));
  const result = {
    answers: await Promise.all(answers),
    stream: await streaming(tongue, picture).catch((error) => ({ error: error.message })),
    halved: { asked, ...(await tongue.predict({ width: 1280, height: 960, decode: halved })) },
    misshapen: await tongue.predict(misshapen).catch((error) => error.message),
    chinese: tongue.info.chinese,
    vectors: await tongue.selfTest(),
    benchmark: await tongue.benchmark({ runs: 4 }),
  };
  await tongue.close();
  return result;
}

console.log(JSON.stringify(await report().catch((error) => ({ error: error.message }))));
