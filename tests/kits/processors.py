"""Runs a graph on processors that this machine is not, under qemu, or in an old ONNX Runtime."""

import sys

import numpy as np

from tests.kits.tools import HERE, call, installed, program

_ARM_PARTS = {"cortex-a53": "0xd03", "cortex-a76": "0xd0b"}
_ARM_FEATURES = {"cortex-a53": "fp asimd", "cortex-a76": "fp asimd fphp asimdhp asimddp"}


def outputs(model, inputs, folder, where="here"):
    """By name, the outputs for each of ``inputs``, stacked; and ``version``, ONNX Runtime's.

    ``where`` is ``here``, ``1.20``, ``Haswell`` (x86 with no VNNI) or an ARM core. ``here`` cannot
    saturate, whatever this machine is.
    """
    given, got = folder / "inputs.npz", folder / "outputs.npz"
    np.savez(given, *inputs)
    python, variables = _python(where, folder)
    flags = ["--never-saturate"] if where == "here" else []
    call(*python, HERE / "drivers" / "run_graph.py", model, given, got, *flags, **variables)
    return dict(np.load(got))


def drift(model, inputs, folder, where):
    """The largest difference from this machine in any output. For a status or a box it is whole."""
    here, there = (outputs(model, inputs, folder, place) for place in ("here", where))
    names = here.keys() - {"version"}
    return max(np.abs(here[name] - there[name]).max(initial=0) for name in names)


def _python(where, folder):
    if where == "here":
        return [sys.executable], {}
    if where == "1.20":
        folder = installed("onnxruntime-1.20")
        return [folder / "python/bin/python"], {"PYTHONPATH": str(folder)}
    if where not in _ARM_PARTS:
        return [program("qemu-x86_64-static"), "-cpu", where, sys.executable], {}
    # qemu looks for a file under this root first. ONNX Runtime crashes on the host's cpuinfo.
    root = folder / where
    if not root.exists():
        (root / "proc").mkdir(parents=True)
        for name in ("lib", "usr"):
            (root / name).symlink_to(installed("arm64") / name)
        core = (
            f"Features\t: {_ARM_FEATURES[where]}\nCPU implementer\t: 0x41\nCPU architecture: 8\n"
            f"CPU variant\t: 0x0\nCPU part\t: {_ARM_PARTS[where]}\nCPU revision\t: 0\n"
        )
        cores = (f"processor\t: {index}\n{core}\n" for index in range(256))
        (root / "proc" / "cpuinfo").write_text("".join(cores))
    qemu = [program("qemu-aarch64-static"), "-cpu", where, "-L", root]
    return [*qemu, installed("arm64") / "usr/bin/python3", "-I"], {}
