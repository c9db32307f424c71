// What a test does to the page, in any browser. `view` is the page's window.

const until = async (test) => {
  const deadline = performance.now() + 300_000; // so that a fault ends the test
  while (!test()) {
    if (performance.now() > deadline) throw new Error(`It never became true: ${test}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
};

/** Resolves once the model has started, and rejects with the page's own words if it has not. */
async function started(view) {
  const $ = (id) => view.document.getElementById(id);
  await until(() => $("benchmark") && ($("retry").hidden === false || /^Ready/.test($("status").textContent)));
  if (!$("retry").hidden) throw new Error(`${$("advice").textContent} ${$("about").textContent}`);
}

/** Waits for the result, and gives it with the keys of a prediction. A single task has no name. */
async function shown(view) {
  const $ = (id) => view.document.getElementById(id);
  await until(() => $("result").dataset.status || !$("advice").hidden);
  const [x, y, width, height] = ["x", "y", "width", "height"].map((key) => Number($("box").getAttribute(key)));
  const tasks = [...$("answers").children].map((answer, index) => {
    const rows = [...$("probabilities").querySelectorAll(".bars")[index].children];
    const values = rows.map((row) => [row.firstChild.textContent, Number(row.lastChild.value)]);
    return { label: values[0][0], probabilities: Object.fromEntries(values), sure: !answer.matches(".unsure") };
  });
  return { status: $("result").dataset.status || "error", tasks, box: width ? [x, y, x + width, y + height] : null };
}

async function choose(view, blob) {
  const input = view.document.getElementById("file");
  const transfer = new view.DataTransfer();
  transfer.items.add(new view.File([blob], "photo", { type: blob.type }));
  input.files = transfer.files;
  input.dispatchEvent(new view.Event("change"));
  return shown(view);
}

/** Gives the page two cameras that show `camera.picture`. One whose id is in `camera.faults` fails so. */
function fakeCamera(view) {
  const camera = { picture: null, faults: {}, ids: ["front", "back"], tracks: [] };
  // WebKit may discard the script's copy of navigator.mediaDevices, with all that was set on it.
  const mediaDevices = view.MediaDevices.prototype;
  mediaDevices.enumerateDevices = async () => camera.ids.map((deviceId) => ({ kind: "videoinput", deviceId }));
  mediaDevices.getUserMedia = async ({ video }) => {
    const deviceId = video.deviceId?.exact ?? (video.facingMode === "user" ? "front" : "back");
    if (camera.faults[deviceId]) throw new DOMException("as the test asked", camera.faults[deviceId]);
    const canvas = Object.assign(view.document.createElement("canvas"), { width: 640, height: 480 });
    const draw = () => canvas.getContext("2d").drawImage(camera.picture, 0, 0, 640, 480);
    draw();
    const stream = canvas.captureStream();
    const [track] = stream.getVideoTracks();
    track.getSettings = () => ({ deviceId, facingMode: deviceId === "front" ? "user" : "environment" });
    const timer = setInterval(() => (track.readyState === "ended" ? clearInterval(timer) : draw()), 100);
    camera.tracks.push(track);
    return stream;
  };
  return camera;
}

globalThis.driver = { until, started, shown, choose, fakeCamera };
