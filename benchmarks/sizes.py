"""Times ``predict`` and ``locate`` on few and many photos, small and large.

    python -m benchmarks.sizes BUNDLE FOLDER_OF_PHOTOS

The large photos are made from the folder's first. Run it on a quiet Linux machine.
"""

import argparse
import io
import os
import subprocess
import sys
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pillow_heif
from PIL import Image

from benchmarks.results import save
from edge_tongue import Predictor
from edge_tongue.runtime.engines.backends import open_engine
from edge_tongue.runtime.image.colour import DISPLAY_P3, SRGB_CURVE, rgb_profile
from edge_tongue.runtime.image.files import find_photos
from edge_tongue.runtime.tools.timing import interleaved

COMMAND = "from edge_tongue.cli import main; main()"
PREDICT = """
from edge_tongue import Predictor
from edge_tongue.runtime.image.files import find_photos
for answer in Predictor(sys.argv[1], threads=1).predict_many(find_photos(sys.argv[2:])):
    assert answer.status != "error", answer.message
"""
LOCATE = """
from edge_tongue import locate
assert all(found.status != "error" for found in locate(sys.argv[1]))
"""
# Each process reports its own peak: the one that getrusage gives starts from this script's.
TELL_PEAK = """
import atexit, sys
atexit.register(lambda: print(open("/proc/self/status").read(), file=sys.stderr))
"""
OPTIONS = {
    "JPEG": {"quality": 92},
    "HEIF": {"quality": 50, "enc_params": {"preset": "ultrafast"}},
    "PNG": {"compress_level": 1},
}


def scene(photo: Image.Image, size: tuple[int, int], share: float = 0.8) -> Image.Image:
    """A frame with a sensor's grain, of whose width ``photo`` takes ``share``."""
    frame, width = Image.new("RGB", size, (120, 125, 130)), round(share * size[0])
    inset = photo.resize((width, width * photo.height // photo.width), Image.Resampling.BICUBIC)
    frame.paste(inset, ((frame.width - inset.width) // 2, (frame.height - inset.height) // 2))
    pixels = np.array(frame)
    rng = np.random.default_rng(0)
    for row in pixels:
        row[:] = (row + rng.normal(0, 3, (len(row), 1))).clip(0, 255)
    return Image.fromarray(pixels)


def saved(image: Image.Image, format: str = "JPEG", as_iphone: bool = False) -> bytes:
    """An iPhone saves a photo on its side, with a profile that must be converted."""
    file, options = io.BytesIO(), OPTIONS[format]
    if as_iphone:
        exif = Image.Exif()
        image, exif[0x0112] = image.transpose(Image.Transpose.ROTATE_90), 6
        profile = rgb_profile(DISPLAY_P3, SRGB_CURVE)
        options = {**options, "exif": exif.tobytes(), "icc_profile": profile}
    image.save(file, format, **options)
    return file.getvalue()


def time_files(bundle: Path, files: dict[str, bytes], runs: int) -> None:
    """The baseline neither locates, nor turns a photo, nor converts its colours."""
    predictor = Predictor(bundle, threads=1)
    reference = open_engine(predictor.bundle, "reference", threads=1)
    size = predictor.manifest.preprocessing.size

    def by_pillow(content: bytes) -> None:
        image = Image.open(io.BytesIO(content)).resize((size, size), Image.Resampling.BILINEAR)
        reference.run({"crop": np.asarray(image)[None]})

    rows = []
    for name, content in files.items():
        calls = {"pillow": partial(by_pillow, content), "ours": partial(predictor.predict, content)}
        theirs, ours = (latency.p50 for latency in interleaved(calls, runs).values())
        assert predictor.predict(content).status == "ok", name
        rows.append(
            {
                "One file, on one thread": name,
                "MB": round(len(content) / 1e6, 1),
                "Baseline, ms": round(theirs, 1),
                "`Predictor`, ms": round(ours, 1),
                "Times as fast": round(theirs / ours, 1),
            }
        )
    save("files", rows)


def measure(code: str, arguments: list, scratch: Path) -> tuple[float, float, float]:
    """A whole process's seconds, the cores that it kept busy, and its peak memory in MB."""
    # With its modules compiled once, as pip leaves them.
    variables = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(scratch / "compiled")}
    before, start = os.times(), time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", TELL_PEAK + code, *arguments],
        env=os.environ | variables,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    seconds, after = time.perf_counter() - start, os.times()
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:  # 1 is a check that failed
        sys.exit(done.stderr)
    used = sum(after[2:4]) - sum(before[2:4])  # its children's user and system time
    return seconds, used / seconds, int(done.stderr.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def time_processes(bundle: Path, jobs: dict[str, list[Path]], scratch: Path) -> None:
    ways = {
        "`edge-tongue predict`": (COMMAND, ["predict", "--json", bundle]),
        "`Predictor`": (PREDICT, [bundle]),
        "`edge-tongue locate`": (COMMAND, ["locate", "--json"]),
        "`locate()`": (LOCATE, []),
    }
    for code, arguments in ways.values():  # to compile the modules
        measure(code, [*arguments, next(iter(jobs.values()))[0]], scratch)
    rows = []
    for number, (name, photos) in enumerate(jobs.items()):
        folder = scratch / str(number)
        folder.mkdir()
        for index, photo in enumerate(photos):
            (folder / f"{index}{photo.suffix}").symlink_to(photo.resolve())
        rows.append({"Seconds (peak MB)": name})
        for way, (code, arguments) in ways.items():
            seconds, _, peak = measure(code, [*arguments, folder], scratch)
            rows[-1][way] = f"{seconds:.2f} ({peak:.0f})"
    save("processes", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--many", type=int, default=5000, help="photos in the large folder")
    parser.add_argument("--copies", type=int, default=20, help="photos of each size")
    parser.add_argument("--runs", type=int, default=9, help="timed calls on each file")
    arguments = parser.parse_args()
    pillow_heif.register_heif_opener()
    photos = find_photos([arguments.photos])
    photo = Image.open(photos[0]).convert("RGB")
    close_up = scene(photo, (3024, 4032))
    jpegs = {
        "0.3 MP": saved(scene(photo, (480, 640))),
        "12 MP": saved(close_up),
        "12 MP, rotated, Display P3": saved(close_up, as_iphone=True),
        "48 MP": saved(scene(photo, (6048, 8064))),
    }
    others = {
        "12 MP, the mouth a quarter of the width": saved(scene(photo, close_up.size, 0.25)),
        "12 MP HEIC, rotated, Display P3": saved(close_up, "HEIF", as_iphone=True),
        "12 MP PNG": saved(close_up, "PNG"),
    }
    time_files(arguments.bundle, jpegs | others, arguments.runs)

    with TemporaryDirectory() as folder:
        many = list(islice(cycle(photos), arguments.many))
        jobs = {"1 photo": photos[:1], f"{len(many):,} photos": many}
        for name, content in jpegs.items():
            path = Path(folder, f"{name}.jpg")
            path.write_bytes(content)
            jobs[f"{arguments.copies} of {name}"] = [path] * arguments.copies
        time_processes(arguments.bundle, jobs, Path(folder))


if __name__ == "__main__":
    main()
