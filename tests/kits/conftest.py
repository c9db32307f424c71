"""Bundles and photos for the kits.

The tests use the small models that tests/conftest.py trains. To put a bundle of your own through
those that compare runtimes, name it in EDGE_TONGUE_BUNDLE.
"""

import json
import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image, ImageCms

import edge_tongue
from edge_tongue.compiler.bundle_writer import write_bundle
from edge_tongue.compiler.target import Stages
from edge_tongue.compiler.targets import TARGETS
from edge_tongue.models.registry import MODELS
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.image.decode import decode
from tests.kits.tools import program

pytest.register_assert_rewrite("tests.kits.expectations")

_OWN = os.environ.get("EDGE_TONGUE_BUNDLE")
_SOURCES = {"tonguexpert": 60, "mackenzie": 15, "biohit": 10, "mouths": 15}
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

        def graph(role):
            return next((onnx.load(source / found.file) for found in manifest.find(role)), None)

        reference = graph("reference")
        stages = Stages(
            graph("locate"), {manifest.precision: graph("classify")}, reference, reference
        )
        folder, device = tmp_path_factory.mktemp(target), TARGETS[target]
        blank = replace(manifest, target=target, checksums={})
        write_bundle(folder, device, blank, stages, device.prepare(**options))
        return folder

    return repack


@pytest.fixture(scope="session")
def oddly_named(run_naming):
    """A real web export, of a run in which Damp-heat is called ``ODD_NAME``."""
    from tests.kits.expectations import ODD_NAME

    program("npm")
    folder = run_naming(ODD_NAME)
    (folder / "quick.toml").write_text("[gate]\nmin_photos = 1")
    return edge_tongue.export(
        folder, target="web", out=folder / "web", recipe=folder / "quick.toml"
    )


@dataclass(frozen=True)
class Pictures:
    """Pixels, also written to ``folder`` as N.rgb and N.png, and listed in pictures.json."""

    folder: Path
    arrays: list


@pytest.fixture(scope="session")
def pictures(real_data, tmp_path_factory):
    """100 real photos, evenly spaced through four sets. Some show a closed mouth."""
    folder, arrays, index = tmp_path_factory.mktemp("pictures"), [], []
    for source, count in _SOURCES.items():
        files = sorted((real_data / source / "images").iterdir())
        arrays += [decode(file).pixels for file in files[:: len(files) // count][:count]]
    for number, pixels in enumerate(arrays):
        (folder / f"{number}.rgb").write_bytes(pixels.tobytes())
        Image.fromarray(pixels).save(folder / f"{number}.png", compress_level=0)
        index.append({"file": f"{number}.rgb", "width": pixels.shape[1], "height": len(pixels)})
    (folder / "pictures.json").write_text(json.dumps(index))
    return Pictures(folder, arrays)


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
