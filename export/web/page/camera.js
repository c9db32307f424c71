// The live preview.

const SIZE = { width: { ideal: 1280 }, height: { ideal: 960 } };

export class Camera {
  #video;
  #onEnded;
  /** The constraint that chose the camera that last worked. */
  #choice = { facingMode: "user" };
  #request = 0;

  /** `onEnded` is called if the camera stops by itself, as when it is unplugged. */
  constructor(video, onEnded) {
    this.#video = video;
    this.#onEnded = onEnded;
  }

  /** Resolves to whether it is showing: `stop` may be called while the user is being asked. */
  async start(choice = this.#choice) {
    this.stop();
    const request = this.#request;
    const stream = await navigator.mediaDevices.getUserMedia({ video: { ...choice, ...SIZE } });
    if (request !== this.#request) {
      release(stream);
      return false;
    }
    this.#video.srcObject = stream;
    stream.getVideoTracks()[0].onended = this.#onEnded;
    await this.#video.play();
    this.#choice = choice;
    return request === this.#request;
  }

  /** Only the preview is a mirror. The model gets the frame as the camera saw it. */
  get mirrored() {
    return this.#settings.facingMode !== "environment";
  }

  /** The choice of another camera, for `start`. Null if there is only one. */
  async other() {
    const { facingMode, deviceId } = this.#settings;
    const devices = await navigator.mediaDevices.enumerateDevices().catch(() => []);
    const ids = devices.filter(({ kind }) => kind === "videoinput").map((device) => device.deviceId);
    if (ids.length < 2) return null;
    // A phone has several cameras on its back, and knows which of them is the main one.
    if (facingMode && navigator.maxTouchPoints) {
      return { facingMode: facingMode === "user" ? "environment" : "user" };
    }
    return { deviceId: { exact: ids[(ids.indexOf(deviceId) + 1) % ids.length] } };
  }

  stop() {
    this.#request++;
    release(this.#video.srcObject);
    this.#video.srcObject = null;
  }

  /** Makes the next `start` take whichever camera there is. */
  forget() {
    this.#choice = { facingMode: "user" };
  }

  get #settings() {
    return this.#video.srcObject?.getVideoTracks()[0].getSettings() ?? {};
  }
}

/** The key in text.js of the advice for an error of `start`. */
export function cameraFault(error) {
  if (!isSecureContext) return "cameraNeedsHttps";
  if (!navigator.mediaDevices) return "noCamera";
  if (["NotAllowedError", "SecurityError"].includes(error.name)) return "cameraDenied";
  return ["NotFoundError", "OverconstrainedError"].includes(error.name) ? "noCamera" : "cameraBusy";
}

const release = (stream) => stream?.getTracks().forEach((track) => track.stop());
