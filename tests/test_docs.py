"""The manual is true of the code."""

import importlib
import inspect
import pkgutil
import re
import shlex
import shutil

import pytest

import benchmarks
import edge_tongue
from benchmarks import reference, results
from edge_tongue.compression import search, shapes
from tests.tables import TASKS


@pytest.mark.parametrize("module", [m.name for m in pkgutil.iter_modules(benchmarks.__path__)])
def test_every_benchmark_can_be_imported(module):
    importlib.import_module(f"benchmarks.{module}")


def test_the_reference_and_the_tables_are_up_to_date():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "Run `make docs`."
    stale = [page for page, text in results.pages().items() if page.read_text("utf-8") != text]
    assert not stale, "Run `make docs`."


@pytest.mark.parametrize("name", [name for name in edge_tongue.__all__ if name[0].islower()])
def test_every_argument_is_documented(name):
    function = getattr(edge_tongue, name)
    described = re.findall(r"^    (\w+): ", inspect.getdoc(function), re.M)
    assert set(described) == set(inspect.signature(function).parameters)


def test_every_link_between_pages_leads_somewhere():
    def anchors(page):
        titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
        return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}

    broken = []
    for page in results.pages():
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def test_the_tutorials_commands_run(command, drawn, tmp_path, monkeypatch):
    """As they are written, but with a small network, few epochs and two folds."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos").mkdir()
    rows = ["photo,patient,body,coating"]
    for number, photo in enumerate(sorted(drawn.glob("train/*/*"))):
        labels = ",".join(of[photo.parent.name] for of in TASKS.values())
        rows.append(f"{shutil.copy(photo, f'photos/{number:04}.jpg')},P{number // 2},{labels}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    monkeypatch.setattr(shapes, "SHAPES", [shapes.Shape((16, 16, 16, 16), (0, 0, 0, 0), 64)])
    monkeypatch.setattr(search, "MOST_EPOCHS", 2)
    small = ["--backbone=test_resnet", "--size=64", "--from-scratch", "--learning-rate=5e-3"]
    shorter = {"train": [*small, "--epochs=6"], "evaluate": ["--retakes=4"]}

    text = (results.ROOT / "docs/tutorial.md").read_text("utf-8").replace("--folds 5", "--folds 2")
    lines = [shlex.split(line)[1:] for line in text.splitlines() if line.startswith("edge-tongue ")]
    assert len(lines) == 10
    for words in lines:
        done = command(*words, *shorter.get(words[0], []))
        assert done.returncode == 0, (words, done.stderr)
    for named in re.findall(r"`((?:bundles/|explained/|check\.|wrong\.)[^`]*)`", text):
        assert (tmp_path / named).exists(), named
