"""Browsers: a static page over ONNX Runtime's WebAssembly build."""

import shlex
import shutil
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from edge_tongue.compiler.latency import Timer, in_webassembly
from edge_tongue.compiler.target import Packer
from edge_tongue.compiler.targets import app_files, mobile, web_page
from edge_tongue.compiler.targets.web_runtime import LICENCES, runtime_files
from edge_tongue.runtime.manifest import Manifest


def kit(manifest: Manifest) -> dict[str, bytes]:
    return web_page.fixed_files() | app_files.kit(manifest)


def packer(web_runtime: str | PathLike[str] | None = None) -> Packer:
    runtime = runtime_files(Path(web_runtime) if web_runtime else None)
    # They lie beside the runtime's parts, so that they are uploaded with them.
    licences = {f"packed/onnxruntime-{name}": runtime[name] for name in LICENCES}
    return lambda bundle: licences | web_page.page_files(app_files.needed(bundle), runtime)


def timer(web_runtime: str | PathLike[str] | None = None, **other: object) -> Timer | None:
    runtime = runtime_files(Path(web_runtime) if web_runtime else None)
    return partial(in_webassembly, runtime) if shutil.which("node") else None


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
