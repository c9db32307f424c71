"""What follows a first run: finding wrong labels, adding photos, the baseline, and the maps.

python -m benchmarks.second_run mistakes TABLE TASK --work FOLDER [--size 96 --epochs 8]
python -m benchmarks.second_run more-photos TABLE TASK --work FOLDER [--size 96 --epochs 8]
python -m benchmarks.second_run baseline TABLE TASK... --work FOLDER [--size 96 --epochs 8]
python -m benchmarks.second_run maps RUN BUNDLE
"""

import argparse
import csv
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import edge_tongue
from benchmarks.results import interval, percent, save
from edge_tongue.data.example import Columns, Example, evenly_spaced
from edge_tongue.data.labels.read import read_examples
from edge_tongue.evaluation.occlusion import CELLS, class_maps, hidden
from edge_tongue.models.rwa.config import RWAConfig
from edge_tongue.runs.folder import load_run
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.backends import open_engine
from edge_tongue.runtime.predictions import classify
from edge_tongue.runtime.task import class_slices


def written(examples: Sequence[Example], file: Path) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w", newline="") as table:
        rows = ([example.path, example.label, example.split] for example in examples)
        csv.writer(table).writerows([["image", "label", "split"], *rows])
    return file


def mistakes(table: Path, tasks: list[str], work: Path, settings: dict) -> list[dict]:
    """One label in twenty gets another class at random."""
    examples, rng = read_examples(table, Columns(label=tasks)), np.random.default_rng(0)
    classes, changed = sorted({example.label for example in examples}), set()
    for index in rng.choice(len(examples), len(examples) // 20, replace=False):
        wrong = str(rng.choice([name for name in classes if name != examples[index].label]))
        examples[index] = replace(examples[index], labels={tasks[0]: wrong})
        changed.add(str(examples[index].path))
    if not (run := work / "changed").exists():
        edge_tongue.train_rwa(written(examples, work / "changed.csv"), run, **settings)
    listed = edge_tongue.evaluate(run, folds=5, mistakes=work / "wrong.csv", force=True).mistakes
    paths = [row["path"] for row in csv.DictReader(listed.read_text("utf-8-sig").splitlines())]
    first = paths[: len(examples) // 10]
    return [
        {
            "Photos": len(examples),
            "Labels changed": len(changed),
            "Rows listed": len(paths),
            f"Changed photos in the first {len(examples) // 10} rows, %": percent(
                len(changed.intersection(first)) / len(changed)
            ),
            "In any row, %": percent(len(changed.intersection(paths)) / len(changed)),
        }
    ]


def more_photos(table: Path, tasks: list[str], work: Path, settings: dict) -> list[dict]:
    """The earlier run lacks every sixth training photo, so the later ones have 20% more."""
    examples = read_examples(table, Columns(label=tasks))
    fewer = [e for n, e in enumerate(examples) if e.split != "train" or n % 6]
    whole, seconds = written(examples, work / "all.csv"), []
    edge_tongue.train_rwa(written(fewer, work / "fewer.csv"), work / "earlier", **settings)
    for name, options in {"from": {"from_run": work / "earlier"}, "fresh": settings}.items():
        started = time.process_time()
        edge_tongue.train_rwa(whole, work / name, **options)
        seconds.insert(0, round(time.process_time() - started))
    (rows,) = edge_tongue.compare([work / "fresh", work / "from"]).tasks.values()
    return [
        {
            "Run": title,
            "CPU seconds": spent,
            "Test accuracy, %": interval(row.accuracy),
            "Paired difference": interval(row.difference, "+"),
        }
        for title, spent, row in zip(["Fresh", "`--from`"], seconds, rows, strict=True)
    ]


def baseline(table: Path, tasks: list[str], work: Path, settings: dict) -> list[dict]:
    runs = {"plain": work / "plain", "rwa": work / "rwa"}
    for name, run in runs.items():
        if not run.exists():
            options = {"columns": Columns(label=tasks), "plain": name == "plain", **settings}
            edge_tongue.train_rwa(table, run, **options)
    return [
        {
            "Task": task,
            "Plain backbone, %": interval(plain.accuracy),
            "RWA, %": interval(rwa.accuracy),
            "Paired difference": interval(rwa.difference, "+"),
        }
        for task, (plain, rwa) in edge_tongue.compare(list(runs.values()), folds=5).tasks.items()
    ]


def maps(folder: Path, bundle: Path, photos: int = 200) -> list[dict]:
    """The marked region is the quarter of the cells with the highest values. The random one is a
    square of that area."""
    run, engine = load_run(folder), open_engine(Bundle(bundle), "reference", threads=1)
    rng, side, drops = np.random.default_rng(0), CELLS // 2, {task.name: [] for task in run.tasks}
    for crop in run.crops(evenly_spaced(run.split("test"), photos)):
        found = class_maps(engine, crop, run.tasks).values()
        for task, classes, one in zip(run.tasks, class_slices(run.tasks), found, strict=True):
            marked = one.values >= np.sort(one.values, None)[-side * side]
            square, (y, x) = np.zeros_like(marked), rng.integers(CELLS - side + 1, size=2)
            square[y : y + side, x : x + side] = True
            left = classify(engine, [hidden(crop, marked), hidden(crop, square)])["probabilities"]
            drops[task.name].append(
                one.probability - left[:, classes][:, task.classes.index(one.label)]
            )
    return [
        {
            "Task": name,
            "Test photos": len(pairs),
            "The marked region lowers it more, %": percent(np.mean([a > b for a, b in pairs])),
            "Mean drop: marked, points": percent(np.mean(pairs, 0)[0]),
            "Random": percent(np.mean(pairs, 0)[1]),
        }
        for name, pairs in drops.items()
    ]


def main() -> None:
    jobs = {"mistakes": mistakes, "more-photos": more_photos, "baseline": baseline}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=[*jobs, "maps"])
    parser.add_argument("source", type=Path)
    parser.add_argument("more", nargs="+")
    parser.add_argument("--work", type=Path)
    parser.add_argument("--size", type=int, default=224)
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--backbone", default=RWAConfig.backbone)
    parser.add_argument("--learning-rate", type=float)
    given = parser.parse_args()
    settings = {n: getattr(given, n) for n in ("size", "epochs", "backbone", "learning_rate")}
    if given.job == "maps":
        save("maps", maps(given.source, Path(given.more[0])))
    else:
        save(given.job, jobs[given.job](given.source, given.more, given.work, settings))


if __name__ == "__main__":
    main()
