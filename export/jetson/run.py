#!/usr/bin/env python3
"""Builds, verifies, runs and benchmarks the edge-tongue bundle that this file is in."""

# This file keeps to Python 3.6, so that JetPack 4 gets a reason and not a SyntaxError.
import sys
from pathlib import Path

BUNDLE = Path(__file__).resolve().parent
_PACKAGES = {"numpy": "python3-numpy", "PIL": "python3-pil"}


def main() -> int:
    if sys.version_info < (3, 8):  # noqa: UP036
        return _refuse(
            "This needs JetPack 5 or later (Python 3.8 and TensorRT 8.5). The first Nano and the "
            "TX2 stop at JetPack 4, and cannot run it."
        )
    sys.dont_write_bytecode = True  # the bundle stays as it was exported
    sys.path.insert(0, str(BUNDLE))
    try:
        from runtime.tools.commands import run
    except (ImportError, SyntaxError) as error:
        package = _PACKAGES.get(getattr(error, "name", ""))
        fix = f"Run: sudo apt install {package}" if package else "Copy the bundle again."
        return _refuse(f"{error}. {fix}")
    return run(BUNDLE, sys.argv[1:])


def _refuse(reason: str) -> int:
    print(f"Error: {reason}", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
