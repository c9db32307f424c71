"""How often models with no locator refuse other pictures, and their own test photos.

    python -m benchmarks.refusals OTHER_PICTURES TITLE=BUNDLE=RUN...

Each other picture is given as it is, and reduced to 32 px, which CHDNet takes to be cut out.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.results import percent, save
from edge_tongue import Predictor
from edge_tongue.runs.folder import load_run
from edge_tongue.runtime.image.files import find_photos


def refused(predictor: Predictor, photos: list) -> float | None:
    return percent(np.mean([answer.label is None for answer in predictor.predict_many(photos)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("others", type=Path)
    parser.add_argument("models", nargs="+")
    arguments = parser.parse_args()
    others = find_photos([arguments.others])
    small = [Image.open(file).convert("RGB").resize((32, 32)) for file in others]
    rows = []
    for title, bundle, run in (model.rsplit("=", 2) for model in arguments.models):
        predictor = Predictor(bundle, threads=1)
        own = [example.path for example in load_run(Path(run)).split("test")]
        rows.append(
            {
                "Model": title,
                f"{len(others):,} other pictures refused, %": refused(predictor, others),
                "The same at 32 px, %": refused(predictor, small),
                "Own test photos": len(own),
                "Of those, refused, %": refused(predictor, own),
            }
        )
    save("refusals", rows)


if __name__ == "__main__":
    main()
