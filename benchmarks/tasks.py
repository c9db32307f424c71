"""One model for several tasks, beside models of one task each.

    python -m benchmarks.tasks TONGUEXPERT SHAPE9_RUN SIGNS_RUN --work FOLDER [--size 96 --epochs 8]

It trains the models of the manual labels into --work, unless they are there.
"""

import argparse
from pathlib import Path

import numpy as np

import edge_tongue
from benchmarks.results import interval, percent, save
from edge_tongue.compiler.gating import quick_graph
from edge_tongue.compiler.latency import in_onnx_runtime
from edge_tongue.compiler.targets import TARGETS
from edge_tongue.evaluation.results import Evaluation
from edge_tongue.quantization.recipe import load_recipe
from edge_tongue.runs.folder import load_run
from edge_tongue.runtime.intervals import paired_difference, proportion

TASKS = ["fissure", "toothmark", "body", "coating"]


def beside_shape9(folders: list[Path]) -> list[dict]:
    """A photo is right for shape9 if both its fissures and its tooth marks are."""
    runs, right = list(map(load_run, folders)), []
    for run in runs:
        photos = sorted(run.split("test"), key=lambda example: example.path)
        tasks = list(run.predict(run.crops(photos)).by_task().values())
        right.append(np.all([task.correct for task in tasks[:2]], 0))
    graphs = [quick_graph(run, TARGETS["mobile"], load_recipe("mobile")) for run in runs]
    times = in_onnx_runtime(graphs, runs=500)
    return [
        {
            "Model": title,
            "Both signs right, %": interval(proportion(hits.sum(), len(hits))),
            "Paired difference": interval(paired_difference(hits * 1 - right[0]), "+")
            if n
            else None,
            "INT8, ms": round(times[n], 2),
        }
        for n, (title, hits) in enumerate(zip(["shape9", "Four tasks"], right, strict=True))
    ]


def of_manual_labels(data: Path, work: Path, **settings: int | None) -> list[dict]:
    def scores(name: str, model: str, table: Path, **options: object) -> Evaluation:
        if not (work / name).exists():
            edge_tongue.train(model, table, work / name, **options)
        return edge_tongue.evaluate(work / name, retakes=0, report=False)

    columns = edge_tongue.Columns(label=TASKS)
    joint = scores("joint", "rwa", data / "signs-manual.csv", columns=columns, **settings)
    return [
        {
            "Task": task,
            "Test photos": joint.tasks[task].photos,
            "Largest class, %": percent(joint.tasks[task].majority_baseline),
            "One RWA for all, %": interval(joint.tasks[task].accuracy),
            "An RWA for each, %": interval(
                scores(task, "rwa", data / f"{task}.csv", **settings).accuracy
            ),
        }
        for task in TASKS
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path, nargs="*")
    parser.add_argument("--work", type=Path)
    parser.add_argument("--size", type=int, default=224)
    parser.add_argument("--epochs", type=int)
    arguments = parser.parse_args()
    if arguments.runs:
        save("tasks", beside_shape9(arguments.runs))
    if arguments.work:
        settings = {"size": arguments.size, "epochs": arguments.epochs}
        save("tasks-manual", of_manual_labels(arguments.data, arguments.work, **settings))


if __name__ == "__main__":
    main()
