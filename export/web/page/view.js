// Draws the page from its state. Names reach it as text nodes only, so they stay text.

import { outline } from "./outline.js";
import { TEXT } from "./text.js";

const PREVIEW_SIDE = 1024;
const LIKELIEST = 2; // classes that are named beside "not sure"

export const $ = (id) => document.getElementById(id);

export function render(state) {
  const { language, info, prediction, failure } = state;
  const text = TEXT[language];
  const chinese = language === "zh" ? (info?.chinese ?? {}) : {};
  const name = (given) => (Object.hasOwn(chinese, given) ? chinese[given] : given);

  document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";
  for (const element of document.querySelectorAll("[data-text]")) {
    write(element, text[element.dataset.text]);
  }
  say("note", info?.note && text.synthetic);
  drawControls(state);
  drawStatus(state, text);
  say("advice", failure ? text[failure.kind] : (state.advice ?? prediction?.advice)?.[language]);
  // With the camera off, the hint would contradict advice such as "choose a photo".
  const hinting = state.showing === "guide" ? !state.advice : state.showing !== "photo";
  say("hint", hinting && (state.hint?.[language] ?? text.hint));
  drawBox(prediction?.box);
  drawResult(state, text, name);
  drawDevice(state, text);
}

function drawControls({ showing, failure, locked, outdated, otherCamera, mirrored }) {
  const live = showing === "camera" || showing === "starting";
  document.body.dataset.showing = showing;
  $("viewer").classList.toggle("mirrored", mirrored);
  $("viewer").hidden = Boolean(failure);
  $("photo").hidden = showing !== "photo";
  $("video").hidden = $("shutter").hidden = $("close").hidden = !live;
  $("shutter").disabled = showing !== "camera";
  $("flip").hidden = !otherCamera;
  for (const id of ["camera", "choose"]) {
    Object.assign($(id), { hidden: live || Boolean(failure), disabled: locked });
  }
  $("retry").hidden = !failure;
  $("update").hidden = !outdated;
  $("language").disabled = $("device").hidden = false;
}

function drawStatus({ info, progress, failure, prediction, advice, busy, showing }, text) {
  const downloading = !failure && progress && progress.done < progress.total;
  const megabytes = (bytes) => (bytes / 1e6).toFixed(1);
  $("progress").hidden = !downloading;
  if (downloading) {
    Object.assign($("progress"), { max: progress.total, value: progress.done });
    say("status", text.downloading(megabytes(progress.done), megabytes(progress.total)));
  } else if (failure || !info) {
    say("status", !failure && text.starting);
  } else {
    say("status", busy ? text.working : showing !== "photo" && !prediction && !advice && text.ready);
  }
}

/** The result that is shown, which is not drawn again: a screen reader would read it again. */
let drawn = [];

function drawResult({ info, prediction, language }, text, name) {
  if (drawn[0] === prediction && drawn[1] === language) return;
  drawn = [prediction, language];
  const tasks = prediction?.status === "ok" ? info.tasks.map((task) => task.name) : [];
  const several = tasks.length > 1;
  const percent = (value) => `${Math.round(100 * value)}%`;
  const ranked = (task) => Object.entries(prediction.tasks[task].probabilities).sort((a, b) => b[1] - a[1]);

  const answers = tasks.map((task) => {
    const { label, probabilities, sure } = prediction.tasks[task];
    const likeliest = ranked(task).slice(0, LIKELIEST).map(([key, p]) => `${name(key)} ${percent(p)}`);
    return element(
      "p",
      sure ? "answer" : "answer unsure",
      ...(several ? [element("span", "task", name(task))] : []),
      element("strong", "headline", sure ? name(label) : text.notSure),
      element("span", "likeliest", sure ? percent(probabilities[label]) : likeliest.join(text.or)),
    );
  });
  $("answers").replaceChildren(...answers);
  $("answers").classList.toggle("several", several);
  $("result").dataset.status = prediction?.status ?? "";
  $("unsure").hidden = tasks.every((task) => prediction.tasks[task].sure);

  const tables = tasks.flatMap((task) => [
    element("h3", "", several ? name(task) : text.probabilities),
    element("div", "bars", ...bars(ranked(task), name, percent)),
  ]);
  $("probabilities").replaceChildren(...tables);
  // A model trained with no attribute matrix has its classes for attributes.
  const attributes = Object.entries(prediction?.attributes ?? {});
  $("signs").hidden = attributes.every(([attribute]) => info.labels.includes(attribute));
  $("attributes").replaceChildren(...bars(attributes, name, (value) => (Math.round(100 * value) / 100).toFixed(2)));
}

function drawDevice({ info, failure, saved, timing }, text) {
  const model = info && `${info.model} · ${info.precision}`.toUpperCase();
  const about = model && `${model}. ${text.selfTested} ${text[saved ? "offline" : "online"]}`;
  say("about", failure ? `${text.detail} ${failure.detail}` : about);
  $("benchmark").disabled = !info || Boolean(timing?.running);
  const result = timing?.address && text.timing(timing.p50.toFixed(0), timing.p90.toFixed(0));
  say("timing", timing?.running ? text.working : timing?.failed ? text.timingFailed : result);
  $("timingFile").hidden = !result;
  if (result) $("timingFile").href = timing.address;
}

export function drawPhoto(bitmap) {
  const { width, height } = bitmap;
  const scale = Math.min(PREVIEW_SIDE / Math.max(width, height), 1);
  const canvas = $("photo");
  [canvas.width, canvas.height] = [Math.ceil(width * scale), Math.ceil(height * scale)];
  canvas.getContext("2d").drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  $("found").setAttribute("viewBox", `0 0 ${width} ${height}`);
}

/** It is called for every frame, and so changes nothing else. */
export function drawOutline(mask, frame) {
  if (mask) $("tracked").setAttribute("viewBox", `0 0 ${frame.width} ${frame.height}`);
  $("outline").setAttribute("d", mask ? outline(mask) : "");
  $("viewer").classList.toggle("tracking", Boolean(mask));
}

function drawBox(box) {
  const [x, y, right, bottom] = box ?? [0, 0, 0, 0];
  for (const [key, value] of Object.entries({ x, y, width: right - x, height: bottom - y })) {
    $("box").setAttribute(key, value);
  }
}

function bars(entries, name, format) {
  return entries.map(([key, value]) => {
    const fill = element("span", "fill");
    fill.style.width = `${100 * Math.min(Math.max(value, 0), 1)}%`;
    const number = Object.assign(element("data", "value", format(value)), { value });
    return element("div", "", element("span", "name", name(key)), element("span", "track", fill), number);
  });
}

function say(id, words) {
  write($(id), words || "");
  $(id).hidden = !words;
}

function write(element, words) {
  if (element.textContent !== words) element.textContent = words;
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}
