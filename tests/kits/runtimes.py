"""Runs the kits outside a browser: in Node, on the JVM, under Robolectric, and in Swift.

Each kit has a driver that takes a bundle, a folder of photos and a folder of frames (see
``write_pictures``), and prints the same JSON. The benchmarks use these too.
"""

import json
import os
import re
import shutil
from functools import cache
from pathlib import Path

from edge_tongue.assets import KITS
from edge_tongue.runtime.bundle import checksum
from edge_tongue.runtime.output import FolderKind, write_folder
from tests.kits.tools import HERE, call, installed, program

MODULE = KITS / "web" / "module"
# Each JVM is short-lived, so its optimizing compiler would cost more than it saves.
_QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx2g"]
# In a mount namespace of its own, so it needs no root and leaves nothing mounted.
_ENTER = (
    'root=$1; shift; for name in proc dev; do mount --rbind /$name "$root/$name"; done; '
    'mkdir -p "$root/host"; mount --rbind / "$root/host"; exec chroot "$root" "$@"'
)


def write_pictures(folder, arrays):
    """As N.rgb, listed in pictures.json."""
    folder.mkdir(exist_ok=True)
    index = []
    for number, pixels in enumerate(arrays):
        (folder / f"{number}.rgb").write_bytes(pixels.tobytes())
        index.append({"file": f"{number}.rgb", "width": pixels.shape[1], "height": len(pixels)})
    (folder / "pictures.json").write_text(json.dumps(index))
    return folder


def in_node(bundle, photos="", frames="", module=MODULE, **variables):
    driver = [program("node"), HERE / "drivers" / "node.mjs", installed("node"), module]
    return json.loads(call(*driver, bundle, photos, frames, **variables))


def jars(*patterns):
    return [jar for pattern in patterns for jar in sorted(installed("jvm").glob(pattern))]


def java(class_path, *arguments):
    joined = os.pathsep.join(map(str, class_path))
    return call(program("java"), *_QUICK_START, "-cp", joined, *arguments)


def _with_android():
    return jars("android/android-all-[0-9]*.jar", "core/onnxruntime*.jar", "libraries/*.jar")


@cache
def classes():
    """The kit, its sample and the drivers, compiled when one of them has changed."""
    sources = sorted([*(KITS / "android").rglob("*.kt"), *HERE.glob("jvm/*.kt")])
    folder = installed("jvm") / "classes"
    stamp = checksum(b"".join(source.read_bytes() for source in sources))
    if not (folder / stamp).exists():
        shutil.rmtree(folder, ignore_errors=True)
        with write_folder(folder, FolderKind(stamp, private=False), False) as out:
            compiler = "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler"
            flags = ["-no-stdlib", "-no-reflect", "-jvm-target", "11", "-d", out]
            class_path = os.pathsep.join(map(str, _with_android()))
            java(jars("libraries/*.jar"), compiler, *flags, "-cp", class_path, *sources)
            (out / stamp).touch()
    return folder


def on_the_jvm(bundle, photos="", frames=""):
    class_path = [classes(), *jars("core/*.jar", "libraries/kotlin-stdlib-2*.jar")]
    return json.loads(java(class_path, "CoreDriver", bundle, photos, frames))


def on_android(driver, bundle, photos, out):
    """``driver`` is a class of AndroidDriver.kt. It gets the assets of the bundle's own module."""
    shutil.make_archive(out / "assets", "zip", bundle / "android/edgetongue/src/main", "assets")
    properties = {
        "out": out,
        "bundle": bundle,
        "photos": photos,
        "robolectric.offline": "true",
        "robolectric.dependency.dir": installed("jvm") / "android",
    }
    flags = [f"-D{name}={value}" for name, value in properties.items()]
    opens = [f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in ("io", "lang", "nio")]
    java([classes(), *_with_android()], *flags, *opens, "org.junit.runner.JUnitCore", driver)
    return json.loads((out / "report.json").read_bytes())


def in_swift_root(*command):
    """Each ``Path`` in the command is one of this machine's."""
    words = [f"/host{word.resolve()}" if isinstance(word, Path) else word for word in command]
    enter = [program("unshare"), "--map-root-user", "--mount", "sh", "-ec", _ENTER, "sh"]
    path = "/usr/libexec/swift/bin:/usr/bin:/usr/sbin:/bin:/sbin"
    return call(*enter, installed("swift"), *words, PATH=path, HOME="/tmp", TMPDIR="/tmp")


def swift_driver(bundle, folder):
    """Builds the bundle's own package in ``folder``, and returns a function that runs it."""
    shutil.copytree(HERE / "swift", folder, dirs_exist_ok=True)
    shutil.copytree(bundle / "ios", folder / "ios")
    shutil.copy(folder / "ios/Sample/Describing.swift", folder / "driver/Sources")
    manifest = folder / "ios/Package.swift"
    here, count = re.subn(
        r'url: ".*/(onnxruntime-swift-package-manager)", exact: "1.24.2"',
        r'path: "../\1"',
        manifest.read_text(),
    )
    assert count == 1, "install_tools.sh installs another release of ONNX Runtime"
    manifest.write_text(here)
    flags = "-c release -Xswiftc -enable-testing -Xlinker -L/onnxruntime/lib"
    flags += " -Xlinker -rpath=/onnxruntime/lib"
    in_swift_root("swift-build", "--package-path", folder / "driver", *flags.split())

    def run(bundle, photos="", frames=""):
        driver = folder / "driver/.build/release/Driver"
        return json.loads(in_swift_root(driver, bundle, photos, frames))

    return run
