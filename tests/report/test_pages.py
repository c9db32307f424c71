"""What every page must do, and then what each kind must show."""

import re
import shutil
from dataclasses import replace
from importlib.metadata import version
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import edge_tongue
from edge_tongue.models.imported.config import ImportedConfig
from edge_tongue.quantization.gate import Sample, judge
from edge_tongue.quantization.recipe import load_recipe
from edge_tongue.report.identity import run_identity
from edge_tongue.report.tables import Cell, Table
from edge_tongue.runs.folder import load_run, save_run
from edge_tongue.runtime.intervals import Estimate
from edge_tongue.runtime.own_files import is_own_file
from tests.report.conftest import PAGES
from tests.report.reading import Page, svg_texts
from tests.tables import answering

AWKWARD = '=<b>&"$舌$'
SOFTWARE = f"edge-tongue {version('edge-tongue')}"


@pytest.fixture(scope="module")
def awkward(run_naming):
    """An export, in Chinese, in which a class's name looks like a formula and like markup."""
    folder = run_naming(AWKWARD)
    return edge_tongue.export(folder, target="mobile", out=folder / "bundle", lang="zh")


@pytest.mark.parametrize("kind", PAGES)
def test_a_page_is_one_file_and_offers_each_table_and_figure(kind, page_of):
    page = Page(page_of(kind, "zh"))
    assert all(address.startswith(("data:", "#")) for address in page.addresses)
    assert "script" not in page.tags and is_own_file(page_of(kind, "zh"))
    for name, rows in page.tables.items():
        assert [row[0] for row in page.csv(name)[1:]] == [
            r[0] for r in rows[1 - len(page.csv(name)) :]
        ]
    figures = {address for address in page.images if address.startswith("data:image/svg")}
    assert figures <= set(page.downloads.values())
    assert page.tables or kind == "mistakes", "whose table is the file beside it"


@pytest.mark.parametrize("kind", PAGES)
def test_a_chinese_page_has_no_english_sentence_even_in_its_figures(kind, page_of):
    page = Page(page_of(kind, "zh"))
    figures = [address for name, address in page.downloads.items() if name.endswith(".svg")]
    texts = [page.text, *(text for figure in figures for text in svg_texts(figure))]
    assert [words for text in texts for words in re.findall(r"(?:\b[a-z]+ ){2}[a-z]+", text)] == []
    assert "不提供诊断" in page.text and page.terms["报告生成版本"] == SOFTWARE
    for name in set(page.downloads) - {"occlusion-map.svg"}:
        shown = svg_texts(page.downloads[name]) if name.endswith(".svg") else page.csv(name[:-4])[0]
        assert re.search("[一-龥]", "".join(shown)), name


def test_chinese_pages_use_the_runs_names_and_results_stay_english(page_of, awkward):
    for kind in ("tasks", "export"):
        page = Page(page_of(kind, "zh"))
        assert "任务：舌色" in page.text and "任务：coating" in page.text
        assert [row[0] for row in page.csv("body-classes")[1:]] == ["暗", "pale-red", "red"]
    assert page.csv("Orin-parity")[1][:2] == ["INT8", "舌色"]
    assert "湿热质" in svg_texts(Page(page_of("evaluate", "zh")).downloads["roc.svg"])
    assert "INT8 通过一致性检验" in Page(awkward.report).text
    assert "passed the gate" in str(awkward)
    assert "一致性" not in (awkward.bundle / "manifest.json").read_text("utf-8")


@pytest.mark.parametrize("kind", ["evaluate", "mistakes", "export", "explain"])
def test_a_page_names_the_model(kind, page_of):
    wanted = {"Model": "RWA", "Backbone": "test_resnet", "Seed": "0", "Run written by": SOFTWARE}
    assert wanted.items() <= Page(page_of(kind, "en")).terms.items()


def test_other_models_are_named_by_what_they_have(page_of, bundle, drawn, run_of, tmp_path):
    chdnet = Page(page_of("folds", "en")).terms
    assert (chdnet["Model"], chdnet["Classifier"]) == ("CHDNet", "linear-svm")
    result = edge_tongue.evaluate(bundle, drawn, retakes=0, report=tmp_path / "page.html")
    shipped = Page(result.report).terms
    assert (shipped["Bundle"], shipped["Model"], shipped["Target"]) == ("bundle", "RWA", "mobile")
    assert not {"Backbone", "Seed"} & shipped.keys() and "Backbone" not in chdnet

    run = load_run(run_of("rwa"))
    model = SimpleNamespace(config=ImportedConfig(file="mine.onnx", seed=7), tasks=run.tasks)
    facts = run_identity(replace(run, model=model), "imported").facts
    assert (facts["File"], facts["Seed"], facts["Backbone"]) == ("mine.onnx", "7", "")


def test_names_stay_text_in_the_page_the_csv_and_the_svg(awkward):
    page = Page(awkward.report)
    assert AWKWARD in page.text and "b" not in page.tags
    assert [row[0] for row in page.csv("classes")[1:]] == ["平和质", f"'{AWKWARD}", "血瘀质"]
    assert page.csv("confusion-int8")[0][2] == f"'{AWKWARD}"
    assert AWKWARD in svg_texts(page.downloads["confusion-int8.svg"])
    assert not list(awkward.bundle.glob("report*"))


def test_a_csv_has_plain_numbers_and_a_column_for_each_end_of_an_interval():
    table = Table("t", "Class", "Photos", "Change")
    table.add("-a", 1200, Cell(Estimate(-0.125, -0.25, 1 / 3), "+.1%"))
    table.add("b", 0, None)
    assert table.csv().decode("utf-8-sig").splitlines() == [
        'Class,Photos,Change,"Change, 95% CI lower","Change, 95% CI upper"',
        "'-a,1200,-0.125,-0.25,0.333333",
        "b,0,,,",
    ]


def test_a_class_has_no_row_number_and_each_matrix_names_its_axes(run_naming):
    page = Page(edge_tongue.evaluate(run_naming("2寒"), retakes=0, report=True).report)
    classes = ["Gentleness", "2寒", "Blood-stasis"]
    assert [row[0] for row in page.tables["classes"][1:]] == classes
    axes = {
        "confusion": ("True class", "Predicted class"),
        "attributes": ("Attribute", "True class"),
    }
    for name, (down, across) in axes.items():
        above, header, *_ = page.tables[name]
        assert across in above and header[:4] == [down, *classes]
        assert {down, across, *classes} <= set(svg_texts(page.downloads[f"{name}.svg"]))


def test_every_task_has_its_sections_and_no_attributes_that_repeat_its_classes(page_of):
    for kind in ("tasks", "export"):
        page = Page(page_of(kind, "en"))
        assert [row[0] for row in page.csv("tasks")[1:]] == ["body", "coating"]
        for task in ("body", "coating"):
            header, *rows = page.tables[f"{task}-retakes"]
            assert "Sure answers" in header and "Other phone" in [row[0] for row in rows]
        assert "simulated" in page.text and "Attributes" not in page.text


def test_the_export_page_shows_what_was_measured(export_of, export_page):
    exported = export_of("rwa", "mobile")
    page, parity = Page(export_page("rwa", exported)), exported.parity[exported.precision]
    for words in ("synthetic demo", exported.verdict, "no diagnosis", f"{parity.shipped.accuracy}"):
        assert words in page.text


def test_a_drop_that_could_be_chance_is_called_inconclusive(export_of, export_page):
    truth = np.arange(19) % 2
    before, after = (
        answering(truth, np.where(np.arange(19) < right, truth, 1 - truth), 2) for right in (8, 7)
    )
    limits = replace(load_recipe("mobile").gate, max_shift=1, min_agreement=0)
    parity = judge(Sample([], before), {"probabilities": after.probabilities}, limits)
    exported = export_of("rwa", "mobile")
    trial = replace(exported.trials[0], parity=parity, failures=parity.failures)
    page = Page(export_page("rwa", replace(exported, trials=[trial])))
    rows = {name: cells for name, *cells in page.tables["gate-1-int8"]}
    assert rows["accuracy"][0].startswith("36.8% (FP32: 42.1%")
    assert (rows["accuracy"][-1], rows["mean shift"][-1]) == ("inconclusive", "passes")
    assert "not statistically significant" in page.text and "passes the gate" in page.text


def test_a_model_that_is_never_sure_gives_no_class_as_a_headline(run_of, photo, tmp_path):
    run = load_run(run_of("tasks"))
    unsure = {mode: replace(c, thresholds=[2.0, 0.0]) for mode, c in run.calibration.items()}
    save_run(replace(run, calibration=unsure), tmp_path)
    prediction = edge_tongue.Predictor(tmp_path).predict(photo)
    edge_tongue.Explainer(tmp_path).write(prediction, tmp_path / "photo.html")
    page = Page(tmp_path / "photo.html")
    assert page.tables["answers"][1:] == [["body", "not sure"], ["coating", "yellow"]]
    assert "The likeliest classes are red (" in page.text and "Attributes" not in page.text
    assert {"body-occlusion-map.svg", "coating-occlusion-map.svg"} <= page.downloads.keys()
    text = Page(edge_tongue.evaluate(tmp_path, retakes=0).report).text
    assert text.count("“not sure” for every photo") == 1


def test_explain_draws_a_page_for_each_photo_that_has_pixels(awkward, cli, photo, tmp_path):
    for name in ("in/x/a.b.jpg", "in/y/a.b.jpg"):
        (tmp_path / name).parent.mkdir(parents=True)
        shutil.copy(photo, tmp_path / name)
    Image.new("RGB", (200, 150), "navy").save(tmp_path / "in/sky.png")
    (tmp_path / "in/torn.jpg").write_bytes(b"torn")
    done = cli("predict", awkward.bundle, "in", "--explain", "out", "--lang", "zh", cwd=tmp_path)
    assert done.returncode == 2 and "No tongue was found" in done.stdout
    assert "Glyph" not in done.stderr

    pages = {p.relative_to(tmp_path / "out").as_posix(): Page(p) for p in tmp_path.rglob("*.html")}
    assert set(pages) == {"x/a.b.html", "y/a.b.html", "sky.html"}
    answered = pages["x/a.b.html"]
    assert f"{AWKWARD}的期望值" in answered.text and "b" not in answered.tags
    assert {name: expected for name, _, expected in answered.tables["attributes"]}["黄苔"] == "1"
    assert len(answered.images) == 3 and "小波注意力" in answered.text
    assert "未找到舌头" in pages["sky.html"].text
