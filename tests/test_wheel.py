import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def test_the_wheel_is_one_package_with_the_built_in_model(tmp_path, photo):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        tops = {name.split("/")[0] for name in wheel.namelist() if ".dist-info/" not in name}
        assert tops == {"edge_tongue"}
        assert not [name for name in wheel.namelist() if "__pycache__" in name]

    script = "from edge_tongue.assets import *; print(RECIPES, KITS, LOCATOR, sep='\\n')"
    found = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path / "site", text=True
    )
    recipes, kits, locator = map(Path, found.splitlines())
    for path in (recipes / "mobile.toml", kits / "android", kits / "jetson", kits / "web", locator):
        assert path.exists() and path.resolve().is_relative_to(tmp_path)
    assert locator.stat().st_size <= 3e6
    for words in (["export", "signs", "--target=mobile", "--out=out"], ["predict", "out", photo]):
        command, environment = [sys.executable, "-m", "edge_tongue", *words], {"PYTHONPATH": "site"}
        said = subprocess.check_output(command, cwd=tmp_path, env=os.environ | environment)
    assert b"fissure" in said


@pytest.mark.slow
def test_an_install_from_git_runs_the_demo(tmp_path):
    """Outside the checkout, with no weights to be had."""
    site = tmp_path / "site"
    install = ["install", "--no-deps", "--target", site, f"git+{ROOT.as_uri()}"]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    offline = {"PYTHONPATH": str(site), "HF_HUB_OFFLINE": "1", "HF_HOME": str(site.parent / "hub")}
    command = [sys.executable, "-m", "edge_tongue", "demo", "--json"]
    demo = json.loads(subprocess.check_output(command, cwd=site.parent, env=os.environ | offline))
    assert demo["exported"]["precision"] == "int8"
    assert demo["exported"]["parity"]["int8"]["shipped"]["accuracy"]["value"] > 0.85
    assert [p["message"] for p in demo["predictions"]] == ["synthetic demo"] * 9
