"""Times the commands that read a data set, on few rows and on many, with their peak memory.

    python -m benchmarks.scale [--rows 200 47000] [--side 192] [OPTIONS OF train rwa]

The photos are drawn tongues, in a temporary folder with a cache of its own. Run it on Linux.
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.results import save
from benchmarks.sizes import COMMAND, measure
from edge_tongue.data.cache.store import PLACE
from edge_tongue.data.labels.constitutions import CLASSES
from edge_tongue.data.synthetic.dataset import draw_dataset


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--rows", type=int, nargs="+", default=[200, 47_000])
    parser.add_argument("--side", type=int, default=192, help="of a photo")
    arguments, options = parser.parse_known_args()
    results = {}
    for rows in arguments.rows:
        with TemporaryDirectory() as name:
            folder = Path(name)
            os.environ[PLACE] = str(folder / "cache")
            draw_dataset(folder, {"data": -(-rows // len(CLASSES))}, side=arguments.side)
            data, run, bundle = (folder / part for part in ("data", "run", "bundle"))
            table = folder / "labels.csv"
            lines = [f"{p.relative_to(folder)},{p.parent.name}\n" for p in data.glob("*/*")]
            table.write_text("image,label\n" + "".join(lines))
            for title, words in {
                "check": ["check", table, "--report", folder / "check.html"],
                "train rwa": ["train", "rwa", table, "--out", run, *options],
                "evaluate": ["evaluate", run],
                "export": ["export", run, "--target", "mobile", "--out", bundle],
            }.items():
                seconds, cores, peak = measure(COMMAND, words, folder)
                row = results.setdefault(title, {"CPU seconds (peak MB)": f"`{title}`"})
                row[f"{len(lines):,} photos"] = f"{seconds * cores:,.0f} ({peak:,.0f})"
    save("scale", results.values())


if __name__ == "__main__":
    main()
