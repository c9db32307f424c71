"""What a Jetson says of itself."""

from __future__ import annotations

import re
import subprocess
from pathlib import Path

RELEASE = Path("/etc/nv_tegra_release")
MODEL = Path("/proc/device-tree/model")


def is_jetson() -> bool:
    return RELEASE.is_file()


def model() -> str | None:
    """Such as ``NVIDIA Jetson Orin Nano Developer Kit``. A container may hide it."""
    if not (is_jetson() and MODEL.is_file()):
        return None
    return MODEL.read_text(errors="replace").strip("\0\n")


def power_mode() -> str | None:
    """Such as ``15W`` or ``MAXN``. It sets the clocks, so a timing means little without it."""
    try:
        answer = subprocess.run(["nvpmodel", "-q"], capture_output=True, text=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(r"NV Power Mode:\s*(\S+)", answer.stdout)
    return found.group(1) if found else None
