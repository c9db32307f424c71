"""Real runs and bundles, made once from drawn tongues and shared. Do not alter them."""

import logging
import os
import subprocess
import sys
import tarfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
import torch
from hypothesis import settings

import edge_tongue
from edge_tongue.cli import main
from edge_tongue.data.cache.store import cache_folder
from edge_tongue.data.synthetic.dataset import draw_dataset
from edge_tongue.runs.folder import load_run, save_run
from tests.tables import TASKS, two_task_table

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
# The models here are tiny, and on a busy machine threads that wait for each other crawl.
torch.set_num_threads(1)

CLASSES = ["Gentleness", "Damp-heat", "Blood-stasis"]

SMALL_RWA = {
    "backbone": "test_resnet",
    "size": 64,
    "from_scratch": True,
    "epochs": 20,
    "learning_rate": 5e-3,
}

# By model: trains a small one on ``data`` into ``out``.
TRAINERS = {
    "rwa": lambda data, out: edge_tongue.train_rwa(data, out, **SMALL_RWA),
    "chdnet": lambda data, out: edge_tongue.train_chdnet(data, out),
    "tasks": lambda data, out: edge_tongue.train_rwa(
        two_task_table(data, out.with_name("signs.csv")),
        out,
        columns=edge_tongue.Columns(label=list(TASKS)),
        chinese={"body": "舌色", "dark": "暗"},
        **SMALL_RWA,
    ),
}


SLOW_FIXTURES = {"run_of", "cli", "real_data", "released"}
SLOW_PLACES = ("tests/api/", "tests/kits/", "tests/jetson/", "tests/training/", "tests/test_")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks the tests of ``make test-quick``, and those that one process must run together."""
    for item in items:
        file = item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group("kits" if "/kits/" in file else file))
        heavy = item.nodeid.startswith(SLOW_PLACES) or item.get_closest_marker("slow")
        if not heavy and SLOW_FIXTURES.isdisjoint(item.fixturenames):
            item.add_marker("quick")


@pytest.fixture(scope="session", autouse=True)
def photo_cache(tmp_path_factory):
    """Keeps the tests, and the commands that they start, out of the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EDGE_TONGUE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("EDGE_TONGUE_CACHE_GB", raising=False)
        yield


@pytest.fixture
def cold_cache(tmp_path_factory, monkeypatch):
    """An empty photo cache for one test: its folder."""
    monkeypatch.setenv("EDGE_TONGUE_CACHE", str(tmp_path_factory.mktemp("cold")))
    return cache_folder()


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("EDGE_TONGUE_DATA"):
        pytest.skip("EDGE_TONGUE_DATA does not name a folder of real photos")
    return Path(os.environ["EDGE_TONGUE_DATA"]).resolve()


@pytest.fixture(scope="session")
def drawn(tmp_path_factory):
    """train, val and test folders of three constitutions."""
    folder = tmp_path_factory.mktemp("drawn")
    draw_dataset(folder, {"train": 24, "val": 6, "test": 6}, CLASSES)
    return folder


@pytest.fixture(scope="session")
def photo(drawn):
    return next((drawn / "test" / "Damp-heat").iterdir())


@pytest.fixture(scope="session")
def run_of(drawn, tmp_path_factory):
    """``run_of(model)`` is a run's folder."""
    return cache(lambda model: TRAINERS[model](drawn, tmp_path_factory.mktemp(model) / "run").run)


@pytest.fixture(scope="session")
def run_naming(run_of, tmp_path_factory):
    """``run_naming(name)`` is a new copy of the RWA run, in which Damp-heat is called ``name``."""

    def copy(name):
        run, folder = load_run(run_of("rwa")), tmp_path_factory.mktemp("renamed")
        (task,) = run.tasks
        names = {label: name if label == "Damp-heat" else label for label in task.classes}
        run.model.tasks = [replace(task, classes=list(names.values()))]
        examples = [replace(e, labels={task.name: names[e.label]}) for e in run.examples]
        save_run(replace(run, examples=examples), folder)
        return folder

    return copy


@pytest.fixture(scope="session")
def export_of(run_of, tmp_path_factory):
    """``export_of(model, target)`` is what a default export returned; see its ``bundle``."""

    @cache
    def export(model, target):
        out = tmp_path_factory.mktemp(f"{model}-{target}") / "bundle"
        return edge_tongue.export(run_of(model), target=target, out=out)

    return export


@pytest.fixture(scope="session")
def bundle(export_of):
    return export_of("rwa", "mobile").bundle


@pytest.fixture
def released(tmp_path):
    """``released(format_version)`` unpacks what an earlier release stored, and gives its folder."""

    def unpack(version):
        with tarfile.open(Path(__file__).parent / f"released/format-{version}.tar.xz") as archive:
            archive.extractall(tmp_path / "released", filter="data")
        return tmp_path / "released"

    return unpack


@pytest.fixture(scope="session")
def cli():
    """Runs the command as a process of its own. No outcome may include a traceback."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "edge_tongue", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture
def command(capsys, monkeypatch):
    """Like ``cli``, but in this process, which has PyTorch loaded already."""
    logger = logging.getLogger("edge_tongue")
    for name in ("handlers", "propagate", "level"):
        monkeypatch.setattr(logger, name, getattr(logger, name))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["edge-tongue", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit:
            main()
        return subprocess.CompletedProcess(arguments, exit.value.code or 0, *capsys.readouterr())

    yield run
    logger.setLevel(logging.NOTSET)
