"""A device's benchmark, brought back into the export's report."""

import json
import shutil

import pytest

from edge_tongue import InputError, report_benchmarks
from edge_tongue.runtime.tools.benchmark import Benchmark


@pytest.fixture
def exported(export_of):
    return export_of("rwa", "jetson")


@pytest.fixture
def page(exported, tmp_path):
    return shutil.copy(exported.report, tmp_path / "report.html")


@pytest.fixture
def saved(exported, tmp_path):
    def save(name, encoding="utf-8", **changes):
        (tmp_path / name).write_text(json.dumps(exported.benchmark.to_dict() | changes), encoding)
        return tmp_path / name

    return save


def test_json_gives_back_the_benchmark(exported, saved):
    assert Benchmark.from_dict(json.loads(saved("a", more=1).read_text())) == exported.benchmark


def test_each_device_is_shown_once_and_as_text(page, saved):
    orin, odd = saved("a", hardware="Orin", bundle=""), saved("b", "utf-16", hardware="<script>")
    report_benchmarks(page, [orin])
    report_benchmarks(page, [odd, orin])
    text = page.read_text()
    assert text.count("Measured on Orin") == text.count("Measured on &lt;script&gt;") == 1
    assert "<script>" not in text


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"bundle": "0123456789abcdef"}, "another bundle"),
        ({"bundle": "", "target": "mobile"}, "another bundle"),
        ({"bundle": "", "precision": "fp32"}, "jetson in fp32, not rwa for jetson in int8"),
        ({"bundle": "", "model": "chdnet"}, "chdnet for jetson in int8, not rwa"),
        ({"timings": [{"name": "x"}]}, "not the output of"),
        ({"timings": []}, "cannot be shown"),
    ],
)
def test_a_wrong_file_changes_nothing(page, saved, changes, message):
    before = page.read_bytes()
    with pytest.raises(InputError, match=message):
        report_benchmarks(page, [saved("good"), saved("bad", **changes)])
    assert page.read_bytes() == before


def test_only_an_exports_report_is_written_to(saved):
    with pytest.raises(InputError, match="not an export's report"):
        report_benchmarks(saved("a"), [saved("b")])
