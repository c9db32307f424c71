"""The Swift package's own handling of images, over stand-ins for Apple's frameworks."""

import plistlib

import numpy as np
import pytest
from PIL import Image

from edge_tongue.assets import KITS
from edge_tongue.runtime.image.decode import decode
from tests.kits.expectations import assert_same, in_python
from tests.kits.runtimes import in_swift_root

KIT = KITS / "ios"


@pytest.fixture(scope="module")
def images(swift, saved_photos, tmp_path_factory):
    """By name, what the driver gave for each JPEG, rewritten in the stand-in's format."""
    folder = tmp_path_factory.mktemp("images")
    for file in saved_photos:
        if file.name.startswith(("plain", "turned", "large")):
            image = Image.open(file)
            header = f"{image.width} {image.height} {image.getexif().get(0x0112, 1)}\n"
            (folder / file.name).write_bytes(header.encode() + image.tobytes())
    (folder / "cut").write_bytes((folder / "plain.jpg").read_bytes()[:1000])
    return swift("--images", folder)


@pytest.mark.slow
@pytest.mark.parametrize("given", ["file", "image", "frame"])
def test_every_orientation_gets_pythons_answer(images, given, two_tasks, saved_photos):
    files = [file for file in saved_photos if file.name.startswith(("plain", "turned"))]
    assert len(files) == 8
    assert_same([images[file.name][given] for file in files], in_python(two_tasks, files))


@pytest.mark.slow
def test_a_large_photo_is_reduced_before_it_is_turned(images, two_tasks, saved_photos):
    file, got = saved_photos[0].with_name("large.jpg"), images["large.jpg"]
    assert got["largest_canvas"] == np.prod(decode(file, 1120).pixels.shape[:2]) == 1200 * 1500
    (wanted,) = in_python(two_tasks, [file])
    for given in ("file", "image", "frame"):
        assert got[given]["box"] == pytest.approx(list(wanted["box"]), abs=30)
    assert images["cut"]["file"]["status"] == "error"


@pytest.mark.slow
def test_the_sample_parses_and_shows_every_task(images):
    in_swift_root("swiftc", "-frontend", "-parse", KIT / "Sample/SampleApp.swift")
    body, coating, note = images["plain.jpg"]["sample"].splitlines()
    assert body.startswith("body: red ") and note == "synthetic demo"
    assert coating.startswith("coating: not sure (yellow ") and " or other " in coating


def test_the_package_declares_no_tracking_and_its_reasons():
    name = "PrivacyInfo.xcprivacy"
    declared = plistlib.loads((KIT / "Sources/EdgeTongue" / name).read_bytes())
    assert (declared["NSPrivacyTracking"], declared["NSPrivacyCollectedDataTypes"]) == (False, [])
    reasons = [
        api["NSPrivacyAccessedAPITypeReasons"] for api in declared["NSPrivacyAccessedAPITypes"]
    ]
    assert reasons == [["35F9.1"], ["C617.1"]]
    assert f'.process("{name}")' in (KIT / "Package.swift").read_text()
