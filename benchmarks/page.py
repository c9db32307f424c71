"""The page in Chromium: the bytes of a first visit, and the frames a second of its live camera.

    python -m benchmarks.page PHOTO TITLE=WEB_BUNDLE... [--seconds 10]

The server compresses nothing. The camera shows the photo, shaken, at 60 frames a second.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image

from benchmarks.results import named, save
from benchmarks.shaky import shaken
from tests.kits.browsers import PHONE, chromium
from tests.kits.server import serving

_SIZES = [(640, 480), (1280, 960)]
# The outline is drawn once for each frame that has been through the model.
_COUNT = """async (seconds) => {
    const outline = document.getElementById("outline");
    const drawn = [];
    const observer = new MutationObserver(() => drawn.push(outline.getAttribute("d")));
    observer.observe(outline, { attributes: true });
    const start = performance.now();
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    observer.disconnect();
    const rate = (1000 * drawn.length) / (performance.now() - start);
    return [rate, drawn.filter(Boolean).length / drawn.length];
}"""


def write_film(photo: Path, size: tuple[int, int], file: Path) -> None:
    """Forwards and then backwards, so that it repeats with no jump."""
    frames = []
    for pixels in shaken(photo, 15, size=size):
        luma, *chroma = Image.fromarray(pixels).convert("YCbCr").split()
        planes = [luma.point(lambda v: 16 + v * 219 / 255)]  # the video range
        planes += [plane.reduce(2).point(lambda v: 128 + (v - 128) * 224 / 255) for plane in chroma]
        frames.append(b"FRAME\n" + b"".join(plane.tobytes() for plane in planes))
    header = "YUV4MPEG2 W{} H{} F60:1 Ip A1:1 C420jpeg\n".format(*size).encode()
    file.write_bytes(header + b"".join(frames + frames[::-1]))


def visit(page: Any, url: str) -> float:
    """Seconds until the page is ready. It returns once the page is saved too."""
    started = time.perf_counter()
    page.goto(url)
    page.get_by_text("Ready. Photos stay").wait_for()
    seconds = time.perf_counter() - started
    page.click("summary")
    page.get_by_text("works offline").wait_for()
    return round(seconds, 1)


def measure(bundle: Path, film: Path, seconds: float) -> tuple[dict[str, object], float]:
    with chromium(film) as browser, serving(bundle) as site:
        page = browser.new_context(**PHONE, locale="en", permissions=["camera"]).new_page()
        page.set_default_timeout(120_000)
        visit(page, site.url)
        loading = {"First visit, MB": round(sum(site.sent) / 1e6, 2)}
        loading["A later start, s"] = visit(page, site.url)
        page.uncheck("#automatic")
        page.click("#camera")
        page.locator(".tracking").wait_for()
        page.evaluate(_COUNT, 2)
        rate, tracked = page.evaluate(_COUNT, seconds)
    if tracked < 0.9:
        raise SystemExit(f"Only {tracked:.0%} of the frames had a tongue. Give another photo.")
    return loading, round(rate, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path)
    parser.add_argument("bundles", type=named, nargs="+")
    parser.add_argument("--seconds", type=float, default=10)
    o = parser.parse_args()
    rows: dict[str, dict[str, object]] = {title: {"Model": title} for title, _ in o.bundles}
    with TemporaryDirectory() as folder:
        for size in _SIZES:
            write_film(o.photo, size, film := Path(folder, "film.y4m"))
            for title, bundle in o.bundles:
                loading, rate = measure(bundle, film, o.seconds)
                rows[title] |= {**loading, "Frames a second, {}×{}".format(*size): rate}
    save("page", rows.values())


if __name__ == "__main__":
    main()
