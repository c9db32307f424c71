"""Every kind of page, in both languages, made once."""

import json
import shutil
from functools import cache

import pytest
from PIL import Image

import edge_tongue
from edge_tongue.compression import shapes
from edge_tongue.report.identity import run_identity
from edge_tongue.report.pages import render
from edge_tongue.runs.folder import load_run
from edge_tongue.runtime.bundle import Bundle

PAGES = ["check", "evaluate", "folds", "mistakes", "export", "compress", "explain", "tasks"]


@pytest.fixture(scope="session")
def export_page(run_of, tmp_path_factory):
    """``export_page(model, exported, lang)`` writes an export's page again, with no new export."""

    def write(model, exported, lang="en"):
        run, page = load_run(run_of(model)), tmp_path_factory.mktemp("export") / "page.html"
        manifest, about = Bundle(exported.bundle).manifest, run_identity(run, run_of(model))
        html = render("export.html", lang, about, export=exported, manifest=manifest, run=run)
        page.write_text(html, "utf-8")
        return page

    return write


@pytest.fixture(scope="session")
def page_of(run_of, export_of, export_page, drawn, photo, tmp_path_factory):
    """``page_of(kind, lang)`` is the path of one of ``PAGES``."""
    data = shutil.copytree(drawn / "test", tmp_path_factory.mktemp("pages") / "data")
    mislabelled = min(data.glob("Damp-heat/*"))
    shutil.copy(mislabelled, data / "Gentleness/copy.jpg")
    Image.new("RGB", (200, 150), "navy").save(data / "Gentleness/sky.png")
    (data / "Gentleness/torn.jpg").write_bytes(b"torn")

    def export(lang):
        exported = export_of("tasks", "jetson")
        page = export_page("tasks", exported, lang)
        timed = edge_tongue.benchmark(exported.bundle, photo, runs=2).to_dict()
        page.with_name("board.json").write_text(json.dumps(timed | {"hardware": "Orin"}))
        return edge_tongue.report_benchmarks(page, [page.with_name("board.json")]).report

    def compress(out, lang):
        with pytest.MonkeyPatch.context() as patch:  # within this limit, no student is trained
            patch.setattr(shapes, "SHAPES", [shapes.Shape((16, 16, 16, 32), (0, 0, 0, 1), 64)])
            return edge_tongue.compress(run_of("rwa"), out, max_latency=1000, lang=lang).report

    @cache
    def write(kind, lang):
        page = data.with_name(f"{kind}-{lang}.html")
        options = {"report": page, "lang": lang}
        if kind == "check":
            edge_tongue.check(data, **options)
        elif kind == "evaluate":
            wrong = data.with_name(f"mistakes-{lang}.csv")
            edge_tongue.evaluate(run_of("rwa"), data, retakes=3, mistakes=wrong, **options)
        elif kind == "mistakes":
            write("evaluate", lang)
        elif kind == "tasks":
            edge_tongue.evaluate(run_of("tasks"), retakes=3, **options)
        elif kind == "folds":
            plan = {"folds": 2, "repeats": 1, "split": "val", "positive": "Damp-heat"}
            edge_tongue.evaluate(run_of("chdnet"), **plan, **options)
        elif kind == "explain":
            prediction = edge_tongue.Predictor(run_of("rwa")).predict(photo)
            edge_tongue.Explainer(run_of("rwa"), lang=lang).write(prediction, page)
        else:
            return export(lang) if kind == "export" else compress(page.with_suffix(""), lang)
        return page

    return write
