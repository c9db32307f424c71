"""Runs or bundles side by side, on simulated retakes of all the test photos of a table.

python -m benchmarks.retakes NAME DATA TITLE=MODEL... [--kinds booth phone]
"""

import argparse
from pathlib import Path

import edge_tongue
from benchmarks.results import named, percent, save
from edge_tongue.evaluation.retakes import AS_TAKEN, TITLES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="of the results")
    parser.add_argument("data", type=Path)
    parser.add_argument("models", type=named, nargs="+")
    parser.add_argument("--kinds", nargs="+", default=list(TITLES)[1:])
    arguments = parser.parse_args()
    rows = []
    for title, model in arguments.models:
        result = edge_tongue.evaluate(model, arguments.data, retakes=10**6, report=False)
        for name, task in result.tasks.items():
            for kind in (AS_TAKEN, *arguments.kinds):
                scores = task.retakes.kinds[kind]
                rows.append(
                    {
                        "Model": title + f", {name}" * (len(result.tasks) > 1),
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
