"""Browsers: a static page over ONNX Runtime's WebAssembly build."""

from __future__ import annotations

import json
import shlex
import shutil
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from edge_tongue.assets import KITS
from edge_tongue.compiler.latency import Timer, in_webassembly
from edge_tongue.compiler.target import Packer, files_of
from edge_tongue.compiler.targets import app_files, mobile
from edge_tongue.compiler.targets.web_runtime import integrity, runtime_files
from edge_tongue.runtime.bundle import Bundle, checksum
from edge_tongue.runtime.manifest import Manifest

_PAGE_FILES = (".html", ".css", ".js", ".wasm", ".svg", ".webmanifest")


def kit(manifest: Manifest) -> dict[str, bytes]:
    return files_of(KITS / "web" / "page") | app_files.kit(manifest)


def packer(web_runtime: str | PathLike[str] | None = None) -> Packer:
    fetched = runtime_files(Path(web_runtime) if web_runtime else None)
    runtime = {f"onnxruntime/{name}": content for name, content in fetched.items()}
    return lambda bundle: runtime | {"offline-files.js": _offline_files(bundle, runtime)}


def timer(web_runtime: str | PathLike[str] | None = None, **other: object) -> Timer | None:
    runtime = runtime_files(Path(web_runtime) if web_runtime else None)
    return partial(in_webassembly, runtime) if shutil.which("node") else None


def _offline_files(bundle: Bundle, runtime: dict[str, bytes]) -> bytes:
    """What the service worker keeps, and a version that changes when any of that does."""
    checksums = bundle.manifest.checksums | {n: checksum(data) for n, data in runtime.items()}
    # Hosts rewrite pages and scripts, so only the model's files are held to a hash.
    files = {name: "" for name in checksums if name.endswith(_PAGE_FILES)}
    files |= {name: integrity(bundle.read(name)) for name in app_files.needed(bundle.manifest)}
    version = checksum(" ".join(checksums[name] for name in files).encode())[:16]
    del files["service-worker.js"]  # updates are looked for on the network
    # Some hosts redirect index.html to its folder, and a page cannot be served from a redirect.
    files["./"] = files.pop("index.html")
    return f'const VERSION = "{version}";\nconst FILES = {json.dumps(files, indent=2)};\n'.encode()


def _next_step(bundle: Path) -> str:
    serve = f"python3 -m http.server 8642 --bind 127.0.0.1 --directory {shlex.quote(str(bundle))}"
    return f"To try it, run this and open http://localhost:8642:\n  {serve}"


TARGET = replace(
    mobile.TARGET,
    kit=kit,
    options=("web_runtime",),
    packer=packer,
    timer=timer,
    slow_depthwise=True,
    finish=_next_step,
)
