"""Finds and runs what install_tools.sh installed."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
TOOLS = HERE.parents[1] / ".tools"


def absent(what):
    message = f"{what} is missing: run tests/kits/install_tools.sh --slow"
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(message)


def program(name):
    return shutil.which(name) or absent(name)


def installed(name):
    return TOOLS / name if (TOOLS / name / ".stamp").is_file() else absent(f".tools/{name}")


def call(*command, **variables):
    """What the command printed. It must succeed."""
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1"} | variables
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, encoding="utf-8", env=environment)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout
