// What each button does. All changes go through `set`, which redraws the page.

import { Camera, cameraFault } from "./camera.js";
import { UNREADABLE } from "./js/browser.js";
import { follow } from "./live.js";
import { downloadModel, startWorker } from "./model.js";
import { isSaved, saveLatest } from "./offline.js";
import { firstLanguage, inBoth, rememberLanguage } from "./text.js";
import { $, drawOutline, drawPhoto, render } from "./view.js";

// In milliseconds: how long a tap after a photo counts as meant for the shutter, and how long live
// advice stays before it may change.
const SHUTTER_GUARD = 800;
const READING_TIME = 600;
const BLANK = { showing: "guide", prediction: null, advice: null, hint: null, busy: false, otherCamera: null };

const state = {
  ...BLANK,
  language: firstLanguage(),
  /** Of the download: `{done, total}` in bytes, until the model is ready. */
  progress: null,
  info: null,
  /** Why there is no model: `{kind, detail}`, where `kind` is a key of text.js. */
  failure: null,
  mirrored: true,
  locked: false,
  timing: null,
  saved: false,
  outdated: false,
};
const camera = new Camera($("video"), () => {
  begin();
  set({ advice: inBoth("cameraEnded") });
});
/** Resolves to the function that calls the worker. */
let model;
/** Counts the user's attempts, so that a slow answer is never shown beside a later photo. */
let attempts = 0;
/** Once it is true, the page never reloads by itself: a file picker may be open. */
let touched = false;

function set(changes) {
  render(Object.assign(state, changes));
}

/** Clears the last result, and returns a test of whether this is still the latest attempt. */
function begin() {
  const attempt = ++attempts;
  touched = true;
  camera.stop();
  drawOutline(null);
  set(BLANK);
  return () => attempt === attempts;
}

/** `site` is what start.js gives. */
export function start(site) {
  const downloading = downloadModel(site, (done, total) => set({ progress: { done, total } }));
  model = downloading.then(async (packed) => {
    const call = startWorker(site);
    set({ info: await call("load", packed), progress: null });
    return call;
  });
  model.catch((error) => {
    const kind = { NetworkError: "downloadFailed", SelfTestFailed: "selfTestFailed" }[error.name];
    begin();
    set({ failure: { kind: kind ?? "cannotRun", detail: error.message } });
    $("retry").onclick = kind === "downloadFailed" ? site.retry : () => location.reload();
    if (kind === "downloadFailed") addEventListener("online", site.retry);
  });

  const checkSaved = async () => set({ saved: await isSaved(site) });
  downloading
    .then(async () => {
      const version = await saveLatest(site);
      if (version === site.version || !(await isSaved(site))) return;
      touched ? set({ outdated: true }) : location.reload();
    })
    .catch(() => {}) // the saved copy, if there is one, stays in use
    .finally(checkSaved);
  $("device").ontoggle = onfocus = checkSaved;
  document.onvisibilitychange = () => {
    if (!document.hidden) checkSaved();
    else if (state.showing === "camera") begin();
  };
  listen();
}

async function examine(image) {
  const decoding = createImageBitmap(image).catch(() => null); // before the camera stops
  const latest = begin();
  const bitmap = await decoding;
  if (!latest()) return bitmap?.close();
  if (!bitmap) return set({ advice: UNREADABLE });
  drawPhoto(bitmap);
  set({ showing: "photo", busy: true });
  try {
    const prediction = await (await model)("predict", bitmap);
    if (latest()) set({ prediction, busy: false });
  } catch {
    if (latest()) set({ advice: inBoth("photoFailed"), busy: false });
  }
}

/** If `choice` fails, the camera that worked before is started again. */
async function openCamera(choice, advice = null) {
  const latest = begin();
  set({ showing: "starting" });
  try {
    if (!(await camera.start(choice))) return;
  } catch (error) {
    if (!latest()) return;
    if (choice) return openCamera(undefined, inBoth("switchFailed"));
    camera.forget();
    begin();
    return set({ advice: inBoth(cameraFault(error)) });
  }
  set({ showing: "camera", mirrored: camera.mirrored, advice });
  camera.other().then((otherCamera) => latest() && set({ otherCamera }));
  await watch(latest).catch(() => latest() && set({ advice: inBoth("liveFailed") }));
}

async function watch(latest) {
  let hintedAt = -Infinity;
  for await (const { result, frame, ready } of follow($("video"), await model, latest)) {
    if (ready && $("automatic").checked) {
      guardShutter();
      begin();
      drawPhoto(frame);
      frame.close();
      return set({ showing: "photo", prediction: result });
    }
    drawOutline(result.mask, frame);
    frame.close();
    const waiting = inBoth(ready ? "steady" : "holdStill");
    const hint = { ok: waiting, poor_quality: result.advice }[result.status] ?? null;
    if (hint?.en !== state.hint?.en && performance.now() - hintedAt > READING_TIME) {
      hintedAt = performance.now();
      set({ hint });
    }
  }
}

/** The button that takes the shutter's place would discard the photo. */
function guardShutter() {
  set({ locked: true });
  setTimeout(() => set({ locked: false }), SHUTTER_GUARD);
}

async function benchmark() {
  if (state.timing?.address) URL.revokeObjectURL(state.timing.address);
  set({ timing: { running: true } });
  try {
    const result = await (await model)("benchmark");
    const file = new Blob([JSON.stringify(result, null, 1)], { type: "application/json" });
    set({ timing: { ...result.timings[0].latency_ms, address: URL.createObjectURL(file) } });
  } catch {
    set({ timing: { failed: true } });
  }
}

function listen() {
  addEventListener("click", () => (touched = true), { capture: true });
  $("language").onclick = () => {
    set({ language: state.language === "zh" ? "en" : "zh" });
    rememberLanguage(state.language);
  };
  $("update").onclick = () => location.reload();
  $("camera").onclick = () => openCamera();
  $("flip").onclick = () => openCamera(state.otherCamera);
  $("close").onclick = begin;
  $("shutter").onclick = () => {
    guardShutter();
    examine($("video"));
  };
  $("choose").onclick = () => $("file").click();
  $("file").onchange = ({ target }) => {
    const [file] = target.files;
    target.value = ""; // or choosing the same file again would do nothing
    if (file) examine(file);
  };
  $("benchmark").onclick = benchmark;
}
