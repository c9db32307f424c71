"""Installs into .tools/jetson/ what the Jetson tests need. It does nothing that is done already.

    python tests/jetson/install_tools.py

Needs Linux on x86-64, ``micromamba``, ``cc``, ``nm`` and ``readelf``.

python3.8/      JetPack 5's Python
jetpack5/       the NumPy and Pillow of its Ubuntu 20.04
tensorrt-*/     NVIDIA's bindings for that Python, over empty libraries: every name and signature
                is real, and nothing can be computed
"""

import re
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[2] / ".tools" / "jetson"
PYTHON38 = TOOLS / "python3.8" / "bin" / "python"
BINDINGS = {
    "8.6": "tensorrt-bindings==8.6.1",
    "10.3": "tensorrt-cu12-bindings==10.3.0",
    "11.4": "tensorrt-cu13-bindings==11.4.*",
}
_DONE = "installed"


def installed(name: str) -> bool:
    return (TOOLS / name / _DONE).is_file()


def _run(*command: object, source: str = "") -> str:
    return subprocess.check_output([str(word) for word in command], input=source, text=True)


def _python38(folder: Path) -> None:
    _run("micromamba", "create", "-q", "-y", "-p", folder, "-c", "conda-forge", "python=3.8", "pip")


def _packages(folder: Path, *requirements: str) -> None:
    wheels_only = ["--only-binary", ":all:", "--no-deps", "--no-compile", "--target", folder]
    _run(
        PYTHON38,
        "-m",
        "pip",
        "install",
        "-q",
        "--root-user-action=ignore",
        *wheels_only,
        *requirements,
    )


def _bindings(folder: Path, requirement: str) -> None:
    _packages(folder, requirement)
    module = folder / "tensorrt_bindings" / "tensorrt.so"
    undefined = _run("nm", "-D", "--undefined-only", module)
    symbols = re.findall(r" U (\w*(?:Infer|[pP]arser|PluginRegistry)\w*)$", undefined, re.M)
    source = "".join(f"void *{symbol}(void) {{ return 0; }}\n" for symbol in symbols)
    for library in re.findall(r"\[(libnv.+)\]", _run("readelf", "-d", module)):
        _run("cc", "-shared", "-fPIC", "-xc", "-", "-o", module.with_name(library), source=source)


def main() -> None:
    steps: dict[str, Callable[[Path], None]] = {
        "python3.8": _python38,
        "jetpack5": lambda folder: _packages(folder, "numpy==1.17.4", "pillow==7.0.0"),
        **{f"tensorrt-{v}": partial(_bindings, requirement=r) for v, r in BINDINGS.items()},
    }
    TOOLS.mkdir(parents=True, exist_ok=True)
    for name, install in steps.items():
        if not installed(name):
            print(f"Installing {name}")
            shutil.rmtree(TOOLS / name, ignore_errors=True)
            install(TOOLS / name)
            (TOOLS / name / _DONE).touch()


if __name__ == "__main__":
    main()
