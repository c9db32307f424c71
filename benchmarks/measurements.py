"""How much the measurements of `locate` move when a photo is taken again.

    python -m benchmarks.measurements TABLE

The retakes are simulated, of 300 of the table's test photos.
"""

import argparse
from dataclasses import astuple
from pathlib import Path

import numpy as np

from benchmarks.results import save
from edge_tongue.data.example import evenly_spaced, select
from edge_tongue.data.labels.read import read_examples
from edge_tongue.data.measurements import REGIONS, measure
from edge_tongue.data.retakes import Retake
from edge_tongue.models.locator.file import read_locator
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.outcomes import Outcome
from edge_tongue.runtime.pipeline import Preprocessing, cut_out

LOCATOR = OrtEngine(read_locator(None), threads=1)
NAMES = [*(f"Colour, {region}, ΔE" for region in REGIONS), "Coating, points", "Length ÷ width"]


def values(source: Path | np.ndarray) -> np.ndarray:
    """(measurements, 3). Those that are single numbers are padded with zeros."""
    photo, located = cut_out(source, Preprocessing(), LOCATOR)
    found = located.outcome == Outcome.OK and measure(
        photo.pixels, located.box, located.mask, located.window
    )
    if not found:
        return np.full((len(NAMES), 3), np.nan)
    colours = [astuple(c) if c else [np.nan] * 3 for c in found.colours.values()]
    return np.array([*colours, [100 * found.coating_share, 0, 0], [found.length_to_width, 0, 0]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    rows = []
    for example in evenly_spaced(select(read_examples(parser.parse_args().table), "test")[1], 300):
        photo, located = cut_out(example.path, Preprocessing(), LOCATOR)
        retaken = (Retake(kind).of(photo.pixels, located.tongue) for kind in ("booth", "phone"))
        rows.append(list(map(values, [photo.pixels, *retaken])))
    plain, booth, phone = np.moveaxis(rows, 1, 0)
    columns = {
        "Same booth: median change": (booth, 0.5),
        "95th percentile": (booth, 0.95),
        "Other phone: median": (phone, 0.5),
        "Between two people: median": (np.roll(plain, len(plain) // 2, 0), 0.5),
    }
    figures = {
        title: np.nanquantile(np.linalg.norm(other - plain, axis=2), quantile, 0).round(2).tolist()
        for title, (other, quantile) in columns.items()
    }
    save(
        "measurements",
        ({"": name} | {t: v[n] for t, v in figures.items()} for n, name in enumerate(NAMES)),
    )


if __name__ == "__main__":
    main()
