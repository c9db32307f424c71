import json
import shutil
import weakref

import numpy as np
import pytest
from PIL import Image

import edge_tongue
from edge_tongue import InputError
from edge_tongue.data.cache.crops import Crops
from edge_tongue.models.chdnet import fit as chdnet_fit
from edge_tongue.models.chdnet import network as chdnet_network
from tests.cutouts import cutouts, write_cutouts

SMALL = {"maps": 2, "bits": 4}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_cutouts(tmp_path_factory.mktemp("cutouts"), {"<ill>": 18, "normal": 9})


@pytest.fixture(scope="module")
def run(data, tmp_path_factory):
    return edge_tongue.train_chdnet(data, tmp_path_factory.mktemp("small") / "run", **SMALL).run


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """Two consecutive, nearly equal shots of each person, whose labels mean nothing."""
    folder = tmp_path_factory.mktemp("twins")
    shots = cutouts([0] * 40, signal=0).repeat(2, 0)
    shots[1::2] = np.roll(shots[1::2], 1, axis=2)  # too far to pass for a copy
    for index, shot in enumerate(shots):
        Image.fromarray(shot).save(folder / f"{index}.png")
    rows = [f"{index}.png,{'ab'[index // 40]}" for index in range(80)]
    (folder / "bare.csv").write_text("\n".join(["image,label", *rows]))
    named = [f"{row},p{index // 2}" for index, row in enumerate(rows)]
    (folder / "subjects.csv").write_text("\n".join(["image,label,subject", *named]))
    return folder


def test_two_classes_get_sensitivity_and_specificity(run, tmp_path):
    result = edge_tongue.evaluate(run, split="all", positive="<ill>", report=tmp_path / "page.html")
    (found,) = result.detection
    assert result.positive == found.positive == "<ill>"
    assert found.sensitivity == result.per_class["<ill>"].recall
    assert found.specificity == result.per_class["normal"].recall
    assert "Positive class: <ill>" in str(result)
    page = result.report.read_text("utf-8")
    assert "Positive class: &lt;ill&gt;" in page
    assert "validation split has" in page and "epoch" not in page and "Attributes" not in page
    with pytest.raises(InputError, match="--force"):
        edge_tongue.evaluate(run, report=result.report)


def test_a_bundle_and_its_run_agree(run_of, export_of, drawn):
    of_run, of_bundle = (
        edge_tongue.evaluate(model, drawn, positive="湿热质", retakes=3)
        for model in (run_of("rwa"), export_of("rwa", "mobile").bundle)
    )
    assert of_run.positive == of_bundle.positive == "Damp-heat"
    assert of_bundle.detection[0].auc.value == pytest.approx(
        of_run.detection[0].auc.value, abs=0.05
    )


def test_the_command_cross_validates_and_draws_the_curve(cli, run):
    done = cli("evaluate", run, "--folds", 3, "--repeats", 2, "--positive", "NORMAL", "--json")
    printed = json.loads(done.stdout)
    (found,) = printed["detection"]
    assert (printed["photos"], printed["positive"]) == (27, "normal")
    assert found["auc"]["value"] > 0.9 and found["baseline"]["sensitivity"] == 0
    page = (run / "report-shuffled.html").read_text("utf-8")
    assert "2 × 3 shuffled folds" in page and "data:image/svg+xml" in page


def test_subjects_or_contiguous_folds_stop_the_leak_between_shots(twins, tmp_path):
    run = edge_tongue.train_chdnet(twins / "bare.csv", tmp_path / "run", maps=1, cost=100).run

    def auc(table, **plan):
        return edge_tongue.evaluate(run, twins / table, repeats=1, **plan).detection[0].auc.value

    assert auc("bare.csv") > 0.85
    assert auc("subjects.csv") < 0.75
    assert auc("bare.csv", contiguous=True) < 0.75


def test_filters_grid_and_threshold_never_see_a_folds_test_photos(data, tmp_path, monkeypatch):
    grid = {"cost": [1, 2]}
    run = edge_tongue.train_chdnet(data, tmp_path / "run", grid=grid, **SMALL).run
    seen = []

    def watch(name):
        function = getattr(chdnet_fit, name)

        def watched(extractor, crops, *rest):
            seen.append((name, {crop.tobytes() for crop in crops}))
            return function(extractor, crops, *rest)

        for module in (chdnet_fit, chdnet_network):
            monkeypatch.setattr(module, name, watched, raising=False)

    watch("learn_filters")
    watch("extract")
    edge_tongue.evaluate(run, folds=3, contiguous=True)
    assert [name for name, _ in seen] == ["learn_filters", "extract"] * 9  # two trials and a fit
    for fold in range(3):
        files = [data / "<ill>" / f"{6 * fold + i}.png" for i in range(6)]
        files += [data / "normal" / f"{3 * fold + i}.png" for i in range(3)]
        tested = {np.asarray(Image.open(file)).tobytes() for file in files}
        assert all(tested.isdisjoint(crops) for _, crops in seen[6 * fold : 6 * fold + 6])
        assert not tested.isdisjoint(seen[6 * fold - 1][1])


def test_more_classes_are_each_set_against_the_rest_and_a_bad_photo_is_wrong(run, tmp_path):
    data = write_cutouts(tmp_path / "data", {"a": 8, "b": 8, "c": 8})
    (data / "b" / "0.png").write_bytes(b"not a photo")
    result = edge_tongue.evaluate(run, data, folds=2, repeats=1)
    assert [found.positive for found in result.detection] == ["a", "b", "c"]
    assert (result.refused_share, len(result.unreadable)) == (1 / 24, 1)
    assert 0.5 < result.detection[1].sensitivity.value <= 7 / 8


def test_what_cannot_be_cross_validated_says_so(run, bundle, data, tmp_path):
    shutil.copytree(data / "normal", tmp_path / "normal")
    for model, options, message in [
        (bundle, {}, "cross-validation need its run"),
        (run, {"data": tmp_path}, "two classes"),
        (run, {"positive": "well"}, 'must be one of "<ill>", "normal"'),
        (run, {"report": tmp_path / "labels.csv"}, "ends in .html"),
    ]:
        with pytest.raises(InputError, match=message):
            edge_tongue.evaluate(model, folds=2, **options)


@pytest.mark.slow
def test_gastritis_under_the_papers_folds(real_data, tmp_path):
    run = edge_tongue.train_chdnet(real_data / "gastritis", tmp_path / "run").run
    (found,) = edge_tongue.evaluate(run, folds=5, repeats=10).detection
    assert found.positive == "abnormal"
    assert found.auc.value >= 0.77 and found.g_mean.value >= 0.68


def test_crops_stay_on_disk_until_their_batch_is_due(run_of, monkeypatch):
    run, read = run_of("rwa"), Crops.__getitem__
    alive, most = weakref.WeakValueDictionary(), []

    def watched(self, index):
        alive[index] = crop = read(self, index)
        most.append(len(alive))
        return crop

    monkeypatch.setattr(Crops, "__getitem__", watched)
    edge_tongue.evaluate(run, split="train", report=False, retakes=0)
    assert len(most) == 72 and max(most) <= 16
