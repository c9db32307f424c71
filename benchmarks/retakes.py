"""Runs or bundles side by side, on simulated retakes of all the test photos of a table.

python -m benchmarks.retakes NAME DATA TITLE=MODEL... [--kinds booth phone...]
"""

import argparse
from functools import partial
from pathlib import Path

from benchmarks.results import named, percent, save
from edge_tongue import Predictor
from edge_tongue.data.example import Example, select
from edge_tongue.data.labels.read import read_examples
from edge_tongue.data.retakes import Retake
from edge_tongue.evaluation.answering import BundleModel, Model, RunModel
from edge_tongue.evaluation.retakes import AS_TAKEN, TITLES, measure_retakes
from edge_tongue.runs.folder import load_run
from edge_tongue.runs.search import is_run
from edge_tongue.runtime.predictions import Predictions


def opened(path: Path) -> Model:
    return RunModel(load_run(path)) if is_run(path) else BundleModel(Predictor(path, threads=1))


def held_out(model: Model, table: Path) -> list[Example]:
    return select(read_examples(table, tasks=[task.name for task in model.tasks]), "test")[1]


def answers(model: Model, photos: list[Example], retake: Retake | None) -> Predictions:
    return model.answer(photos, retake).predictions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="of the results")
    parser.add_argument("data", type=Path)
    parser.add_argument("models", type=named, nargs="+")
    parser.add_argument("--kinds", nargs="+", default=list(TITLES)[1:])
    arguments = parser.parse_args()
    rows = []
    for title, path in arguments.models:
        model = opened(path)
        predict = partial(answers, model, held_out(model, arguments.data))
        for name, task in measure_retakes(predict, arguments.kinds).items():
            for kind, scores in task.kinds.items():
                rows.append(
                    {
                        "Model": title + f", {name}" * (len(model.tasks) > 1),
                        "Photo": TITLES[kind] + " *" * scores.unseen,
                        "Accuracy, %": percent(scores.accuracy),
                        "Changed, %": None if kind == AS_TAKEN else percent(scores.changed),
                        "Sure, %": percent(scores.sure),
                        "Right when sure, %": percent(scores.sure_accuracy),
                        "Sure and contradicting, %": percent(scores.contradictions),
                        "Refused, %": percent(scores.refused_share),
                    }
                )
    save(arguments.name, rows)


if __name__ == "__main__":
    main()
