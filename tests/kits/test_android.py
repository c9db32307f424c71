"""The Android layer under Robolectric, and its manifest. test_kits.py has the Kotlin core."""

import re
import zipfile

import numpy as np
import pytest
from PIL import Image

from edge_tongue.assets import KITS
from edge_tongue.runtime.image.decode import decode
from edge_tongue.runtime.outcomes import NOTICE
from tests.kits.expectations import assert_is_a_benchmark, assert_read_as_python_does
from tests.kits.runtimes import classes, jars, java, on_android
from tests.kits.tools import installed

KIT = KITS / "android"


def test_the_jvms_pinned_runtime_has_no_uploader():
    def uploads(archive, library):
        return b"events.data.microsoft" in zipfile.ZipFile(archive).read(library)

    (jvm,), (android,) = jars("core/onnxruntime*"), jars("android/onnxruntime*")
    assert uploads(android, "jni/arm64-v8a/libonnxruntime.so")
    assert not uploads(jvm, "ai/onnxruntime/native/linux-x64/libonnxruntime.so")
    assert jvm.stem.replace("-", ":") in (KIT / "README.md").read_text("utf-8")


@pytest.fixture(scope="module")
def phone(tmp_path_factory):
    """The folder that AndroidDriver writes."""
    return tmp_path_factory.mktemp("phone")


@pytest.fixture(scope="module")
def report(two_tasks, saved_photos, phone):
    return on_android("AndroidDriver", two_tasks, saved_photos[0].parent, phone)


@pytest.mark.parametrize(
    ("decoder", "count"), [("new", 11), ("old", 11), ("strips", 10), ("bitmap", 3), ("yuv", 4)]
)
def test_android_decodes_to_pythons_pixels(decoder, count, report, phone, saved_photos):
    written = list(phone.glob(f"{decoder}-*.ppm"))
    assert len(written) == count
    for file in written:
        wanted = decode(saved_photos[0].with_name(file.stem.partition("-")[2]), 1120).pixels
        got = np.asarray(Image.open(file), int)
        assert got.shape == wanted.shape, file.name
        assert np.abs(got - wanted).mean() < (2 if decoder == "yuv" else 1), file.name


def test_a_large_jpeg_is_decoded_in_strips_into_one_buffer(report):
    large = report["large"]
    assert sum(large["regions"]) == 4000 * 6000 and max(large["regions"]) <= 3e6
    assert (large["size"], large["direct"], large["rows_in_order"]) == ([4000, 6000], True, True)


def test_saved_photos_get_pythons_answer(report, two_tasks, saved_photos):
    assert_read_as_python_does(two_tasks, saved_photos, report["answers"])
    large = saved_photos[0].with_name("large.jpg")
    assert_read_as_python_does(two_tasks, [large], [report["bitmap"]])


def test_a_photo_that_cannot_be_had_is_an_error_and_nothing_is_thrown(report):
    assert [answer["status"] for answer in report["unreadable"]] == ["error"] * 7


@pytest.mark.parametrize("frames", ["yuv_frames", "bitmap_frames"])
def test_a_stream_takes_the_platforms_frames(report, frames, two_tasks, saved_photos):
    assert [frame["steady"] for frame in report[frames]] == [False, False, True]
    plain = saved_photos[0].with_name("plain.jpg")
    assert_read_as_python_does(two_tasks, [plain] * 3, report[frames])


def test_the_model_loads_off_the_main_thread_and_times_itself(report, two_tasks):
    assert not report["loaded_on_main_thread"]
    assert_is_a_benchmark(two_tasks, report["benchmark"], runs=4)


def test_a_downloaded_bundle_is_loaded_only_if_it_is_whole(report):
    assert report["downloaded"] == [4, "manifest.json is missing"]


def test_the_sample_shows_every_task_and_not_sure(report):
    notice, _, body, coating, note = report["sample"].splitlines()
    assert (notice, note) == (NOTICE, "synthetic demo")
    assert re.fullmatch(r"body: red \d+%", body)
    assert re.fullmatch(r"coating: not sure \(yellow \d+% or other \d+%\)", coating)


GRADLE = (KIT / "edgetongue/build.gradle.kts").read_text()
EMPTY = '<manifest xmlns:android="http://schemas.android.com/apk/res/android">{}</manifest>'
INTERNET = '<uses-permission android:name="android.permission.INTERNET" />'


def runtime_archive():
    """A plain version is one that an app may raise. One with "!!" would not match."""
    version = re.search(r'onnxruntime-android:([\d.]+)"', GRADLE)[1]
    return zipfile.ZipFile(installed("jvm") / f"android/onnxruntime-android-{version}.aar")


def source(module):
    return (KIT / module / "src/main/AndroidManifest.xml").read_text()


def merged(folder, app, *libraries):
    """The manifest that Android's build gives ``app``, with the runtime as its last library."""
    files = [folder / f"{number}.xml" for number in range(1 + len(libraries))]
    for number, text in enumerate([app, *libraries]):
        # Gradle gives each manifest its package from the build file.
        named = re.sub(r"(<manifest[^>]*)>", rf'\1 package="test.module{number}">', text)
        files[number].write_text(named)
    files.append(runtime_archive().extract("AndroidManifest.xml", folder))
    return java([classes(), *jars("libraries/*.jar")], "MergeDriver", *files)


def test_the_sample_gets_neither_the_telemetry_provider_nor_the_internet(tmp_path):
    added = ["TelemetryInitializer", "permission.INTERNET"]
    plain = merged(tmp_path, EMPTY.format(""))
    sample = merged(tmp_path, source("sample"), source("edgetongue"))
    assert [[name in manifest for name in added] for manifest in (plain, sample)] == [
        [True, True],
        [False, False],
    ]


def test_an_app_keeps_the_internet_that_another_library_asks_for(tmp_path):
    manifest = merged(tmp_path, EMPTY.format(""), source("edgetongue"), EMPTY.format(INTERNET))
    assert "permission.INTERNET" in manifest
    assert "TelemetryInitializer" not in manifest


def test_the_readme_gives_the_runtimes_real_sizes():
    readme, files = (KIT / "README.md").read_text("utf-8"), runtime_archive().infolist()
    rows = re.findall(r"\| `([\w-]+)` \|.*\| ([\d.]+) \| ([\d.]+) \|", readme)
    assert {abi for abi, *_ in rows} == {
        f.filename.split("/")[1] for f in files if ".so" in f.filename
    }
    for abi, *sizes in rows:
        own = [(f.file_size, f.compress_size) for f in files if f"/{abi}/" in f.filename]
        assert [f"{total / 1e6:.1f}" for total in np.sum(own, axis=0)] == sizes
