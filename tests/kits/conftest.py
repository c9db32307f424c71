"""Bundles and photos for the kits.

The tests use the small models that tests/conftest.py trains. To put a bundle of your own through
those that compare runtimes, name it in EDGE_TONGUE_BUNDLE.
"""

import os
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from PIL import Image, ImageCms

import edge_tongue
from edge_tongue.compiler.bundle_writer import REFERENCE, write_bundle
from edge_tongue.compiler.targets import TARGETS
from edge_tongue.models.decision import NEVER
from edge_tongue.models.registry import MODELS
from edge_tongue.runs.folder import load_run, save_run
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.image.decode import decode
from tests.kits.browsers import INSECURE_HOST, PHONE, chromium
from tests.kits.runtimes import swift_driver, write_pictures
from tests.kits.tools import HERE, program

pytest.register_assert_rewrite("tests.kits.expectations")

_OWN = os.environ.get("EDGE_TONGUE_BUNDLE")
_SOURCES = {"tonguexpert": 12, "mackenzie": 3, "biohit": 2, "mouths": 3}
# By EXIF orientation, what a camera did to the upright photo.
_STORED = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}


@pytest.fixture(scope="session", params=["own"] if _OWN else MODELS)
def any_bundle(request, export_of):
    """Each model's default mobile bundle."""
    return Path(_OWN).resolve() if _OWN else export_of(request.param, "mobile").bundle


@pytest.fixture(scope="session")
def repacked(tmp_path_factory):
    """``repacked(bundle, target)``: the same graphs as another bundle, with no second gate."""

    @cache
    def repack(source, target, **options):
        manifest = Bundle(source).manifest

        graphs = {graph: onnx.load(source / graph.file) for graph in manifest.graphs}
        device = replace(TARGETS[target], graphs=lambda stages, manifest: graphs.items())
        folder, blank = (
            tmp_path_factory.mktemp(target),
            replace(manifest, target=target, checksums={}),
        )
        stages = SimpleNamespace(reference=graphs[REFERENCE])
        write_bundle(folder, device, blank, stages, device.prepare(**options))
        return folder

    return repack


@pytest.fixture(scope="session")
def oddly_named(run_naming):
    """A real web export, of a run in which Damp-heat is called ``ODD_NAME``."""
    from tests.kits.expectations import ODD_NAME

    program("npm")
    return quickly_exported(run_naming(ODD_NAME), "web")


def quickly_exported(run, target):
    (run / "quick.toml").write_text("[gate]\nmin_photos = 1")
    return edge_tongue.export(run, target=target, out=run / target, recipe=run / "quick.toml")


@pytest.fixture(scope="session")
def two_tasks(run_of, tmp_path_factory):
    """A mobile bundle that is always sure of ``body``, and never of ``coating``."""
    run, folder = load_run(run_of("tasks")), tmp_path_factory.mktemp("two-tasks")
    calibration = {c: replace(one, thresholds=[0, NEVER]) for c, one in run.calibration.items()}
    save_run(replace(run, calibration=calibration), folder)
    return quickly_exported(folder, "mobile").bundle


@pytest.fixture(scope="session")
def page_bundle(two_tasks, repacked):
    program("npm")
    return repacked(two_tasks, "web")


@pytest.fixture(scope="session")
def swift(two_tasks, tmp_path_factory):
    """Runs the Swift driver. The package's own model is ``two_tasks``."""
    return swift_driver(two_tasks, tmp_path_factory.mktemp("swift"))


@pytest.fixture(scope="module")
def browser(photo, tmp_path_factory):
    film = tmp_path_factory.mktemp("camera") / "tongue.mjpeg"
    Image.open(photo).resize((480, 480)).save(film, "JPEG", quality=95)
    with chromium(film) as started:
        yield started


@pytest.fixture
def page(browser):
    """No test may end with an uncaught error, or with a request to another host."""
    with browser.new_context(**PHONE, locale="en-GB") as context:
        context.set_default_timeout(120_000)
        context.add_init_script(path=HERE / "drivers/page.js")
        faults, ours = [], re.compile(rf"//(127\.0\.0\.1|{INSECURE_HOST}):")
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda r: ours.search(r.url) or faults.append(r.url))
        context.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        yield context.new_page()
    assert not faults


@dataclass(frozen=True)
class Pictures:
    """Pixels, also written to ``folder`` as N.rgb and N.png, and listed in pictures.json."""

    folder: Path
    arrays: list


@pytest.fixture(scope="session")
def pictures(real_data, tmp_path_factory):
    """20 real photos, or 100 for a bundle of your own, evenly spaced through four sets."""
    folder, arrays = tmp_path_factory.mktemp("pictures"), []
    for source, count in _SOURCES.items():
        count *= 5 if _OWN else 1
        files = sorted((real_data / source / "images").iterdir())
        arrays += [decode(file).pixels for file in files[:: len(files) // count][:count]]
    for number, pixels in enumerate(arrays):
        Image.fromarray(pixels).save(folder / f"{number}.png", compress_level=0)
    return Pictures(write_pictures(folder, arrays), arrays)


@pytest.fixture(scope="session")
def saved_photos(photo, tmp_path_factory):
    """One tongue, off centre, as people really save it; and two files that are no photo."""
    folder = tmp_path_factory.mktemp("saved")
    tongue = Image.open(photo).convert("RGB")
    margins = (0, tongue.height // 4), (0, tongue.width // 2), (0, 0)
    image = Image.fromarray(np.pad(tongue, margins, mode="edge"))
    image.save(folder / "plain.jpg", quality=95)
    for orientation, method in _STORED.items():
        exif = Image.Exif()
        exif[0x0112] = orientation
        image.transpose(method).save(folder / f"turned-{orientation}.jpg", exif=exif, quality=95)

    large = Image.fromarray(
        np.pad(image, ((0, 2400 - image.height), (0, 3000 - image.width), (0, 0)), "edge")
    )
    large.paste(image.resize((1500, 1500 * image.height // image.width)))
    large.transpose(_STORED[8]).save(folder / "large.jpg", exif=exif, quality=95)

    # Red and blue are swapped in the pixels, and swapped back by the profile.
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    Image.merge("RGB", image.split()[::-1]).save(
        folder / "profile.jpg", icc_profile=swapped, quality=95
    )

    cut_out = np.array(image.convert("RGBA"))
    cut_out[:, -tongue.width // 3 :] = 0, 255, 0, 0
    Image.fromarray(cut_out).save(folder / "transparent.png")

    whole = (folder / "plain.jpg").read_bytes()
    (folder / "broken-cut.jpg").write_bytes(whole[: len(whole) // 2])
    (folder / "broken-text.jpg").write_text("not a photo")
    return sorted(folder.iterdir())
