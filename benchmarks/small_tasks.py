"""RWA and CHDNet, on the test split of each of several label tables.

    python -m benchmarks.small_tasks TABLE... --work FOLDER

Each run is kept in --work, so a second call trains only what is missing.
"""

import argparse
from functools import partial
from pathlib import Path

import edge_tongue
from benchmarks.markdown import print_header, print_row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="+")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--size", type=int, default=224, help="RWA's crop")
    arguments = parser.parse_args()
    trainers = {
        "RWA": partial(edge_tongue.train_rwa, size=arguments.size),
        "CHDNet": edge_tongue.train_chdnet,
    }
    titles = [f"{model}{kind}" for model in trainers for kind in ("", ", balanced")]
    print_header("Task", "Test photos", "Largest class", *titles)
    for table in arguments.tables:
        cells = []
        for model, train in trainers.items():
            run = arguments.work / f"{table.stem}-{model}"
            if not run.exists():
                train(table, run)
            test = edge_tongue.evaluate(run, report=False)
            cells += [f"{test.accuracy:.0%}", f"{test.balanced_accuracy.value:.0%}"]
        print_row(table.stem, test.photos, f"{test.majority_baseline:.0%}", *cells)


if __name__ == "__main__":
    main()
