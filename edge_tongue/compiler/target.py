"""What a target must say of itself. Each is one file in targets/."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import onnx

from edge_tongue.compiler.latency import Timer
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.manifest import Graph, Manifest

Packer = Callable[[Bundle], Mapping[str, bytes]]
"""Makes a bundle's last files from the others, such as a kit's own copy of the model."""


@dataclass(frozen=True)
class Stages:
    """The graphs that passed the gate."""

    locator: onnx.ModelProto | None
    classifiers: Mapping[str, onnx.ModelProto]
    """By precision."""
    fp32: onnx.ModelProto
    """The classifier that the others were made from."""
    reference: onnx.ModelProto
    """``fp32`` with every output that the model has."""
    tracker: onnx.ModelProto


@dataclass(frozen=True)
class Target:
    methods: Mapping[str, str]
    """By precision, the row of ``quantization.methods.METHODS`` that makes it."""
    auto: tuple[str, ...]
    """The precisions that ``--precision auto`` tries, fastest first."""
    keeps_all: bool
    """Whether every precision that passes is shipped, for the device to compare."""
    tolerance: Mapping[str, float]
    """By precision, how far the device's self-test may lie from what export got."""
    graphs: Callable[[Stages, Manifest], Iterator[tuple[Graph, onnx.ModelProto]]]
    """The ONNX files of the bundle, the reference aside."""
    kit: Callable[[Manifest], Mapping[str, bytes]]
    """The other files, by their path in the bundle."""
    any_camera: bool = False
    """Whether its bundles meet any camera, whatever the model was trained for."""
    slow_depthwise: bool = False
    """Whether its INT8 depthwise convolutions are slower than its FP32 ones."""
    lower: Callable[[onnx.ModelProto], onnx.ModelProto] = lambda graph: graph
    """Rewrites an FP32 stage graph for this target, before it is quantized and gated."""
    finish: Callable[[Path], str] = lambda bundle: ""
    """Called once the bundle is in its place. Returns what the user is to do next."""
    options: tuple[str, ...] = ()
    """Those options of ``export`` that not every target has. ``packer`` takes them."""
    packer: Callable[..., Packer] = lambda: lambda bundle: {}
    """Called before the long work, so that what it cannot get is reported at once."""
    timer: Callable[..., Timer | None] = lambda **options: None
    """Takes ``options`` too. None if the target has no runtime of its own to time here."""

    def prepare(self, **options: object) -> Packer:
        given = {name: value for name, value in options.items() if value}
        for name in given.keys() - self.options:
            raise InputError(f"This target has no --{name.replace('_', '-')}. Leave it out.")
        return self.packer(**given)


def files_of(folder: Path, under: str = "") -> dict[str, bytes]:
    """A kit's source files, by their path in the bundle."""
    litter = {"__pycache__", "node_modules", "build", ".gradle", ".DS_Store"}
    relative = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        (under / path).as_posix(): (folder / path).read_bytes()
        for path in relative
        if litter.isdisjoint(path.parts)
    }
