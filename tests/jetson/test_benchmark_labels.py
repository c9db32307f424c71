"""run.py and the installed command take the same photos, and give them the same labels."""

import json
import shutil

import pytest

import edge_tongue
from edge_tongue.runtime.tools import benchmark, commands
from edge_tongue.runtime.tools.footprint import Footprint


@pytest.fixture(autouse=True)
def no_footprints(monkeypatch):
    monkeypatch.setattr(benchmark, "footprint", lambda *_: Footprint(1, None))  # a process each


@pytest.fixture
def copies(photo, tmp_path):
    """Puts one Damp-heat tongue in each folder, so that it is right only under that name."""

    def put(*folders):
        for folder in folders:
            (tmp_path / folder).mkdir(parents=True)
            shutil.copy(photo, tmp_path / folder / "a.jpg")

    return put


@pytest.mark.parametrize(
    ("folders", "given", "accuracy", "strays"),
    [
        (["in/DAMP-HEAT", "in/gentleness/visit"], "in", 0.5, None),
        (["in/day1", "in/day2"], "in", None, "(day1, day2)"),
        (["in/Damp-heat", "in/day2"], "in", 1, "(day2)"),
        (["Gentleness/Damp-heat", "Gentleness/rest"], "Gentleness", 1, "(rest)"),
        (["Gentleness"], "Gentleness", 0, None),
        (["in"], "in/a.jpg", None, "(in)"),
    ],
)
def test_any_photos_will_do(
    jetson, copies, tmp_path, capsys, caplog, folders, given, accuracy, strays
):
    copies(*folders)
    arguments = ["benchmark", str(tmp_path / given), "--runs=1", "--engine=onnxruntime", "--json"]
    assert commands.run(jetson, arguments) == 0
    on_board = json.loads(capsys.readouterr().out)
    installed = edge_tongue.benchmark(jetson, tmp_path / given, runs=1, engine="onnxruntime")
    for result in (on_board, installed.to_dict()):
        parity = result["parity"]["fp32"]
        assert parity["closeness"]["photos"] == len(folders)
        assert (parity["accuracy"] and parity["accuracy"]["value"]) == accuracy
    said = [message for message in caplog.messages if "not named for a class" in message]
    assert [strays in message for message in said] == ([True, True] if strays else [])


def test_the_installed_command_knows_splits_and_other_names(jetson, copies, tmp_path):
    copies("in/train/Gentleness", "in/test/湿热质")
    result = edge_tongue.benchmark(jetson, tmp_path / "in", runs=1, engine="onnxruntime")
    assert (result.parity["fp32"].closeness.photos, result.parity["fp32"].accuracy.value) == (1, 1)
