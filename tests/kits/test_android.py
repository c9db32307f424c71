"""The Kotlin core on the JVM, and the Android layer under Robolectric."""

import json
import os
import re
import shutil
import zipfile
from functools import partial

import numpy as np
import pytest
from PIL import Image

from edge_tongue.assets import KITS
from edge_tongue.runtime.bundle import checksum
from edge_tongue.runtime.image.decode import decode
from edge_tongue.runtime.outcomes import NOTICE
from edge_tongue.runtime.output import FolderKind, write_folder
from tests.kits.expectations import (
    assert_a_box_may_round_either_way,
    assert_is_a_benchmark,
    assert_looks_again_at_a_small_tongue,
    assert_read_as_python_does,
    assert_same_as_python,
    miscomputing,
)
from tests.kits.tools import HERE, call, installed, program

KIT = KITS / "android"
# Each JVM is short-lived, so its optimizing compiler would cost more than it saves.
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx2g"]


def jars(*patterns):
    return [jar for pattern in patterns for jar in sorted(installed("jvm").glob(pattern))]


def with_android():
    return jars("android/android-all-[0-9]*.jar", "core/onnxruntime*.jar", "libraries/*.jar")


def java(class_path, *arguments):
    joined = os.pathsep.join(map(str, class_path))
    return call(program("java"), *QUICK_START, "-cp", joined, *arguments)


@pytest.fixture(scope="session")
def classes():
    """The kit, its sample and the drivers, compiled when one of them has changed."""
    sources = sorted([*KIT.rglob("*.kt"), *HERE.glob("jvm/*.kt")])
    folder = installed("jvm") / "classes"
    stamp = checksum(b"".join(source.read_bytes() for source in sources))
    if not (folder / stamp).exists():
        shutil.rmtree(folder, ignore_errors=True)
        with write_folder(folder, FolderKind(stamp, private=False), False) as out:
            compiler = "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler"
            flags = ["-no-stdlib", "-no-reflect", "-jvm-target", "11", "-d", out]
            class_path = os.pathsep.join(map(str, with_android()))
            java(jars("libraries/*.jar"), compiler, *flags, "-cp", class_path, *sources)
            (out / stamp).touch()
    return folder


def on_the_jvm(classes, *arguments):
    class_path = [classes, *jars("core/*.jar", "libraries/kotlin-stdlib-2*.jar")]
    return json.loads(java(class_path, "CoreDriver", *arguments))


def test_real_photos_get_pythons_answer(classes, any_bundle, pictures):
    result = on_the_jvm(classes, any_bundle, pictures.folder)
    assert_same_as_python(any_bundle, pictures, result["answers"])
    assert result["vectors"] == 4
    assert_is_a_benchmark(any_bundle, result["benchmark"], runs=4)


def test_a_small_tongue_gets_a_second_look(classes, bundle, tmp_path):
    assert_looks_again_at_a_small_tongue(partial(on_the_jvm, classes), bundle, tmp_path)


def test_a_runtime_that_miscomputes_gives_no_model(classes, bundle, tmp_path):
    error = on_the_jvm(classes, miscomputing(bundle, tmp_path))["error"]
    assert error.startswith("The self-test failed: selftest/0.rgb gave probabilities")


def test_a_box_may_round_either_way(classes, bundle, tmp_path):
    assert_a_box_may_round_either_way(partial(on_the_jvm, classes), bundle, tmp_path)


def test_the_jvms_pinned_runtime_has_no_uploader():
    def uploads(archive, library):
        return b"events.data.microsoft" in zipfile.ZipFile(archive).read(library)

    (jvm,), (android,) = jars("core/onnxruntime*"), jars("android/onnxruntime*")
    assert uploads(android, "jni/arm64-v8a/libonnxruntime.so")
    assert not uploads(jvm, "ai/onnxruntime/native/linux-x64/libonnxruntime.so")
    assert jvm.stem.replace("-", ":") in (KIT / "README.md").read_text("utf-8")


@pytest.fixture(scope="session")
def phone(classes, bundle, saved_photos, tmp_path_factory):
    """The folder that AndroidDriver wrote, given the assets of the bundle's own module."""
    out = tmp_path_factory.mktemp("phone")
    shutil.make_archive(out / "assets", "zip", bundle / "android/edgetongue/src/main", "assets")
    properties = {
        "out": out,
        "photos": saved_photos[0].parent,
        "robolectric.offline": "true",
        "robolectric.dependency.dir": installed("jvm") / "android",
    }
    flags = [f"-D{name}={value}" for name, value in properties.items()]
    opens = [f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in ("io", "lang", "nio")]
    java([classes, *with_android()], *flags, *opens, "org.junit.runner.JUnitCore", "AndroidDriver")
    return out


@pytest.fixture(scope="session")
def report(phone):
    return json.loads((phone / "report.json").read_bytes())


@pytest.mark.parametrize(("decoder", "count"), [("new", 11), ("old", 11), ("bitmap", 3)])
def test_android_decodes_to_pythons_pixels(decoder, count, phone, saved_photos):
    written = list(phone.glob(f"{decoder}-*.ppm"))
    assert len(written) == count
    for file in written:
        wanted = decode(saved_photos[0].with_name(file.stem.partition("-")[2]), 1120).pixels
        got = np.asarray(Image.open(file), int)
        assert got.shape == wanted.shape, file.name
        assert np.abs(got - wanted).mean() < 1, file.name


def test_saved_photos_get_pythons_answer(report, bundle, saved_photos):
    assert_read_as_python_does(bundle, saved_photos, report["answers"])
    assert_read_as_python_does(bundle, [saved_photos[0].with_name("large.jpg")], [report["bitmap"]])
    assert report["missing"]["status"] == "error"


def test_the_model_loads_off_the_main_thread_and_times_itself(report, bundle):
    assert not report["loaded_on_main_thread"]
    assert_is_a_benchmark(bundle, report["benchmark"], runs=4)


def test_the_sample_shows_an_answer(report):
    notice, _, best, *_, note = report["sample"].splitlines()
    assert (notice, best.partition(":")[0], note) == (NOTICE, "Damp-heat", "synthetic demo")


INTERNET = '<uses-permission android:name="android.permission.INTERNET" />'


def merged(classes, folder, *, app="", kit=True):
    """The sample's manifest, merged with the pinned runtime's own."""

    def manifest(name, text, extra=""):
        # Gradle gives each manifest its package from the build file.
        start = f' package="edgetongue.{name}">{extra}'
        (folder / name).write_text(re.sub(r"(<manifest[^>]*)>", rf"\1{start}", text))
        return folder / name

    def source(module):
        return (KIT / module / "src/main/AndroidManifest.xml").read_text()

    pin = re.search(
        r"onnxruntime-android:([\d.]+)", (KIT / "edgetongue/build.gradle.kts").read_text()
    )
    runtime = zipfile.ZipFile(installed("jvm") / f"android/onnxruntime-android-{pin[1]}.aar")
    files = [
        manifest("sample", source("sample"), app),
        *([manifest("android", source("edgetongue"))] if kit else []),
        runtime.extract("AndroidManifest.xml", folder),
    ]
    return java([classes, *jars("libraries/*.jar")], "MergeDriver", *files)


def test_an_app_gets_neither_the_telemetry_provider_nor_the_internet(classes, tmp_path):
    added = ["TelemetryInitializer", "permission.INTERNET"]
    without, with_kit = (merged(classes, tmp_path, kit=kit) for kit in (False, True))
    assert [name for name in added if name in without] == added
    assert [name for name in added if name in with_kit] == []


def test_an_app_that_asks_for_the_internet_keeps_it(classes, tmp_path):
    manifest = merged(classes, tmp_path, app=INTERNET)
    assert "permission.INTERNET" in manifest
    assert "TelemetryInitializer" not in manifest
