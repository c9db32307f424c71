"""Shows, in an export's report, what ``benchmark --json`` printed on a device."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from edge_tongue.report.devices import add_devices
from edge_tongue.report.language import check_language
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.tools.benchmark import Benchmark


@dataclass(frozen=True)
class Reported:
    report: Path
    devices: list[str]

    def __str__(self) -> str:
        return "\n".join([f"{self.report} now shows:", *(f"  {name}" for name in self.devices)])


def report_benchmarks(
    page: str | PathLike[str], benchmarks: Sequence[str | PathLike[str]], *, lang: str | None = None
) -> Reported:
    """Add benchmarks from devices to an export's report. Those that it has already are kept.

    Args:
        page: The report that ``export`` wrote.
        benchmarks: Files that hold the output of ``benchmark --json``.
        lang: The language of the new sections: ``en`` or ``zh``. By default, the report's own.
    """
    check_language(lang or "en")
    results = {str(file): _read(Path(file)) for file in benchmarks}
    add_devices(Path(page), results, lang)
    return Reported(Path(page), [result.hardware for result in results.values()])


def _read(file: Path) -> Benchmark:
    try:
        return Benchmark.from_dict(json.loads(file.read_bytes()))
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{file} is not the output of `benchmark --json` ({error!r}).") from error
