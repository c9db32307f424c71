"""The kits beside Python: on the same frames, and from the same JPEG files.

    python -m benchmarks.kits frames MOBILE_BUNDLE PHOTOS
    python -m benchmarks.kits files MOBILE_BUNDLE WEB_BUNDLE PHOTOS

It needs the tools of ``tests/kits/install_tools.sh --slow``.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageOps

from benchmarks.agreement import differences
from benchmarks.results import save
from benchmarks.shaky import IN_TIME, shaken
from edge_tongue import Predictor
from edge_tongue.runtime.image.decode import decode, find_photos
from tests.kits.browsers import in_browser
from tests.kits.runtimes import in_node, on_android, on_the_jvm, swift_driver, write_pictures

_CAMERA, _ORIENTATION, _RIGHT = (3024, 4032), 0x0112, 6


def same_frames(bundle: Path, photos: list[Path], folder: Path) -> None:
    frames = [frame for photo in photos for frame in shaken(photo, IN_TIME)]
    stream = Predictor(bundle, threads=1).stream()
    expected = [stream.push(frame).to_dict() for frame in frames]
    written, rows = write_pictures(folder / "frames", frames), []
    kits = {"JVM": on_the_jvm, "Node": in_node, "Swift": swift_driver(bundle, folder / "swift")}
    for name, kit in kits.items():
        got = kit(bundle, "", written)["stream"]["frames"]
        steady = sum(g["steady"] == e["steady"] for g, e in zip(got, expected, strict=True))
        found = differences(got, expected)
        counts = {"Frames": len(frames), "Same box": found.same_box, "Same `steady`": steady}
        rows.append({"Kit": name, **counts, **found.row()})
    save("kit-frames", rows)


def as_a_camera_saves(photo: Path, file: Path) -> None:
    """12 megapixels, with noise, stored on its side."""
    large = np.asarray(ImageOps.pad(Image.fromarray(decode(photo).pixels), _CAMERA, color="grey"))
    noise = np.random.default_rng(0).integers(-4, 5, large.shape, np.int16)
    exif = Image.Exif()
    exif[_ORIENTATION] = _RIGHT
    stored = Image.fromarray((large + noise).clip(0, 255).astype(np.uint8))
    stored.transpose(Image.Transpose.ROTATE_90).save(file, quality=92, exif=exif)


def same_files(mobile: Path, web: Path, photos: list[Path], folder: Path) -> None:
    (saved := folder / "photos").mkdir()
    for number, photo in enumerate(photos):
        (saved / f"small-{number:04}.jpg").symlink_to(photo.resolve())
    for number, photo in enumerate(photos[::2]):
        as_a_camera_saves(photo, saved / f"large-{number:04}.jpg")
    titles = {"As they are": "small-*", "Enlarged to 12 MP": "large-*"}
    kinds = {title: sorted(saved.glob(pattern)) for title, pattern in titles.items()}
    files = sorted(saved.iterdir())
    answers = {"Android 15": on_android("AndroidAnswers", mobile, saved, folder)["answers"]}
    for name in ("Chromium", "Firefox", "WebKitGTK"):
        answers[name] = in_browser(name, web, files)["answers"]
    expected = {}
    for bundle in (mobile, web):
        with Predictor(bundle, threads=1) as predictor:
            expected[bundle] = {file: predictor.predict(file).to_dict() for file in files}
    rows = []
    for kind, some in kinds.items():
        for name, results in answers.items():
            wanted = expected[mobile if name.startswith("Android") else web]
            found = differences([results[files.index(f)] for f in some], [wanted[f] for f in some])
            rows.append({"Photos": f"{kind}: {len(some)}", "Decoder": name, **found.row()})
    save("kit-files", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["frames", "files"])
    parser.add_argument("bundles", type=Path, nargs="+")
    parser.add_argument("photos", type=Path)
    o = parser.parse_args()
    measure = {"frames": same_frames, "files": same_files}[o.what]
    with TemporaryDirectory() as folder:
        measure(*(path.resolve() for path in o.bundles), find_photos([o.photos]), Path(folder))


if __name__ == "__main__":
    main()
