"""Keeps each benchmark's figures as JSON, and writes the tables of the docs from them.

    python -m benchmarks.results

A page takes a table with the lines ``<!-- results: NAME -->`` and ``<!-- end -->``.
"""

import json
import re
from collections.abc import Iterable
from datetime import date
from importlib.metadata import version
from pathlib import Path

from edge_tongue.runtime.intervals import Estimate
from edge_tongue.runtime.tools.timing import hardware

ROOT = Path(__file__).parent.parent
RESULTS = ROOT / "benchmarks" / "results"
_PLACE = re.compile(r"(<!-- results: (\S+) -->\n).*?(<!-- end -->)", re.S)


def save(name: str, rows: Iterable[dict[str, object]]) -> None:
    """Each row maps the table's headers to its cells. The table is printed too."""
    document = {
        "date": date.today().isoformat(),
        "hardware": hardware(),
        "versions": {package: version(package) for package in ("edge-tongue", "onnxruntime")},
        "rows": list(rows),
    }
    RESULTS.mkdir(exist_ok=True)
    text = json.dumps(document, indent=1, ensure_ascii=False)
    (RESULTS / f"{name}.json").write_text(text + "\n", "utf-8")
    print(table(name), flush=True)


def percent(value: Estimate | float | None, digits: int = 1) -> float | None:
    share = value.value if isinstance(value, Estimate) else value
    return None if share is None else round(100 * float(share), digits)


def interval(value: Estimate | None, sign: str = "") -> str | None:
    """In percent, with its 95% interval."""
    if value is None:
        return None
    middle, low, high = (f"{100 * v:{sign}.1f}" for v in (value.value, value.low, value.high))
    return f"{middle} ({low} to {high})"


def named(argument: str) -> tuple[str, Path]:
    """A command's ``TITLE=PATH``."""
    title, _, path = argument.rpartition("=")
    return title or Path(path).name, Path(path)


def table(name: str) -> str:
    rows = json.loads((RESULTS / f"{name}.json").read_text("utf-8"))["rows"]
    headers = list(dict.fromkeys(header for row in rows for header in row))
    cells = [["–" if row.get(h) is None else str(row[h]) for h in headers] for row in rows]
    return "".join(
        f"| {' | '.join(line)} |\n" for line in [headers, ["---"] * len(headers), *cells]
    )


def pages() -> dict[Path, str]:
    """Each page's text, with its tables as the results give them."""
    files = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("edge_tongue/weights/*.md")]
    return {
        file: _PLACE.sub(lambda m: m[1] + table(m[2]) + m[3], file.read_text("utf-8"))
        for file in files
    }


if __name__ == "__main__":
    for page, content in pages().items():
        page.write_text(content, "utf-8")
