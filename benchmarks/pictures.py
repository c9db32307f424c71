"""Remakes docs/pictures/ from the drawn tongues of a demo. Needs playwright and Chromium.

    edge-tongue demo --out demo
    python -m benchmarks.pictures demo [NAME...]

A new picture is a function of a ``Studio``, and a row of ``PICTURES``.
"""

import argparse
import io
import shutil
import tempfile
from collections.abc import Callable
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageOps
from playwright.sync_api import Browser, sync_playwright

import edge_tongue
from edge_tongue.runtime.bundle import Bundle

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "pictures"
LARGEST = 120_000  # bytes
# From inside the demo's folder, so that no page shows a path of this machine.
DATA, RUN, BUNDLE = Path("data"), Path("run"), Path("bundle")
_MINUTES = 4  # for compressing
_COLUMNS = """
    body { max-width: none; column-width: 48rem; column-gap: 3rem; margin: 1rem }
    h1 { margin-top: 0 } h2, h2 + p { break-after: avoid }
    p, table, figure, .tiles { break-inside: avoid }
"""


@dataclass(frozen=True)
class Studio:
    browser: Browser
    scratch: Path
    """An empty folder for each picture. The demo's own is left as it is."""

    def screenshot(self, file: Path, width: int, scale: float = 1, style: str = "") -> Image.Image:
        """Of the whole page, laid out ``width`` wide with ``style`` added."""
        viewport = {"width": width, "height": 100}
        with self.browser.new_page(viewport=viewport, device_scale_factor=scale) as page:
            page.goto(file.resolve().as_uri())
            page.add_style_tag(content=style + "footer { margin: 1.5rem 0 0 }")
            return Image.open(io.BytesIO(page.screenshot(full_page=True)))


def drawn(label: str) -> Path:
    return min((DATA / "test" / label).glob("*.jpg"))


def locator(studio: Studio) -> Image.Image:
    """Tongues with their outlines and boxes, over their masks."""
    labels = ("Gentleness", "Yang-deficiency", "Damp-heat", "Blood-stasis")
    columns = []
    for label in labels:
        (found,) = edge_tongue.locate(drawn(label), out := studio.scratch / label)
        columns.append([Image.open(out / kind / found.saved_as) for kind in ("overlays", "masks")])
    gap = 6
    step = columns[0][0].width + gap
    sheet = Image.new("RGB", (len(labels) * step - gap, 2 * step - gap), "white")
    for x, column in enumerate(columns):
        for y, picture in enumerate(column):
            sheet.paste(picture, (x * step, y * step))
    return sheet


def signs(studio: Studio) -> Image.Image:
    """The built-in model's page for a drawn tongue."""
    with edge_tongue.Predictor("signs", threads=1) as predictor:
        prediction = predictor.predict(drawn("Damp-heat"))
    edge_tongue.Explainer("signs").write(prediction, page := studio.scratch / "page.html")
    return studio.screenshot(page, 1700, 0.65, _COLUMNS)


def evaluate(studio: Studio) -> Image.Image:
    page = edge_tongue.evaluate(RUN, report=studio.scratch / "page.html").report
    return studio.screenshot(page, 2550, 0.6, _COLUMNS)


def explain(studio: Studio) -> Image.Image:
    with edge_tongue.Predictor(BUNDLE, threads=1) as predictor:
        prediction = predictor.predict(drawn("Yang-deficiency"))
    edge_tongue.Explainer(BUNDLE).write(prediction, page := studio.scratch / "page.html")
    return studio.screenshot(page, 1700, 0.65, _COLUMNS)


def export(studio: Studio) -> Image.Image:
    return studio.screenshot(RUN / "report-mobile.html", 2550, 0.6, _COLUMNS)


def check(studio: Studio) -> Image.Image:
    """Of three classes, with a copy under another label, a leak and a picture of no tongue."""
    data = studio.scratch / "photos"
    for label in ("Gentleness", "Damp-heat", "Blood-stasis"):
        for split in ("train", "val", "test"):
            shutil.copytree(DATA / split / label, data / split / label)
    mirrored = ImageOps.mirror(Image.open(drawn("Damp-heat")))
    mirrored.save(data / "train" / "Damp-heat" / "saved again.jpg", quality=60)
    shutil.copy(min(data.glob("train/Gentleness/*")), data / "train" / "Blood-stasis" / "copy.jpg")
    Image.new("RGB", (192, 192), (60, 140, 70)).save(data / "train" / "Gentleness" / "wall.jpg")
    with chdir(studio.scratch):
        page = edge_tongue.check("photos", report="page.html").report
        return studio.screenshot(page, 1120, 0.7, "#root { display: none }")  # a path


def compress(studio: Studio) -> Image.Image:
    page = edge_tongue.compress(RUN, studio.scratch / "run", minutes=_MINUTES).report
    return studio.screenshot(page, 1120, 0.85)


PICTURES: dict[str, Callable[[Studio], Image.Image]] = {
    "signs": signs,
    "locator": locator,
    "evaluate": evaluate,
    "explain": explain,
    "export": export,
    "check": check,
    "compress": compress,
}


def small_png(picture: Image.Image) -> bytes:
    """With the most colours that fit."""
    for colours in (256, 128, 64, 32):
        file = io.BytesIO()
        reduced = picture.convert("RGB").quantize(colours, Image.Quantize.MAXCOVERAGE, kmeans=1)
        reduced.save(file, "PNG", optimize=True)
        if file.tell() < LARGEST:
            return file.getvalue()
    raise SystemExit(f"The picture takes {file.tell():,} bytes, and may take {LARGEST:,}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("demo", type=Path, help="the folder that `edge-tongue demo` wrote")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(PICTURES)}; by default all")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(PICTURES):
        parser.error(f"there is no picture {', '.join(sorted(unknown))}")
    if not Bundle(arguments.demo / BUNDLE).manifest.synthetic:
        parser.error(f"{arguments.demo} is not a demo, and the docs show only drawn tongues")

    FOLDER.mkdir(exist_ok=True)
    with chdir(arguments.demo), sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-lcd-text"]  # coloured fringes would use up the palette
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for name in arguments.names or PICTURES:
            with tempfile.TemporaryDirectory() as scratch:
                content = small_png(PICTURES[name](Studio(browser, Path(scratch))))
            (FOLDER / f"{name}.png").write_bytes(content)
            print(f"{name}.png: {len(content) / 1000:.0f} kB")


if __name__ == "__main__":
    main()
