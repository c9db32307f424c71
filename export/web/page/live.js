// Sends a video's frames through the stream, and decides when one of them is to be the photo.

// After a tongue appears, the person still moves and the camera still adjusts its exposure. The
// answer is taken from the frames after this many milliseconds.
const SETTLING = 800;
const LONGEST_WAIT = 200; // milliseconds, for the browser to report a new frame

/**
 * Yields `{result, frame, ready}` until `isCurrent` turns false. The caller closes `frame`. Frames
 * that the camera gives while the model is busy are dropped.
 */
export async function* follow(video, call, isCurrent) {
  await call("reset");
  let arrival = nextFrame(video);
  let lastMissing = performance.now();
  let settled = false;
  for (;;) {
    await arrival;
    if (!isCurrent()) return;
    arrival = nextFrame(video);
    const bitmap = await createImageBitmap(video).catch(() => null);
    if (!bitmap) continue;
    const { result, frame } = await call("push", bitmap);
    if (!result || !isCurrent()) {
      frame.close();
      continue;
    }
    if (!result.box) [lastMissing, settled] = [performance.now(), false];
    yield { result, frame, ready: settled && result.steady };
    if (!settled && performance.now() - lastMissing > SETTLING) {
      await call("reset");
      settled = true;
    }
  }
}

/** Older browsers report no frames, and WebKitGTK may stop reporting them while the video plays. */
async function nextFrame(video) {
  let request, timer;
  await new Promise((resolve) => {
    request = video.requestVideoFrameCallback?.(resolve);
    timer = setTimeout(resolve, LONGEST_WAIT);
  });
  video.cancelVideoFrameCallback?.(request);
  clearTimeout(timer);
}
