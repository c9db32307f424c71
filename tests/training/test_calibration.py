"""When an answer is sure, and when a picture gets none."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage import data as pictures

import edge_tongue
from edge_tongue.data.synthetic.tongue import draw_tongue
from edge_tongue.models.decision import NEVER
from edge_tongue.runs.folder import load_run, save_run
from edge_tongue.runtime.predictions import NO_CLASS
from edge_tongue.training.calibration import calibrated, fit_threshold


def calibrated_answers(rng, photos, noise=0.1):
    """Of two classes, for the photos and two retakes. The truth follows the probabilities."""
    logits = rng.normal(0, 2, photos)
    first = 1 / (1 + np.exp(-logits - rng.normal(0, noise, (3, photos))))
    return np.stack([1 - first, first], 2), (rng.random(photos) < 1 / (1 + np.exp(-logits))) * 1


@given(st.integers(0, 100))
def test_sure_answers_are_right_nine_times_in_ten_on_new_photos(seed):
    rng = np.random.default_rng(seed)
    threshold = fit_threshold(*calibrated_answers(rng, 2000))
    probabilities, truth = calibrated_answers(rng, 20_000)
    sure = probabilities[1].max(1) > threshold
    assert (probabilities[1].argmax(1) == truth)[sure].mean() > 0.88
    assert sure.mean() > 0.25


def test_a_few_right_answers_are_not_enough():
    right = np.tile([0.99, 0.01], (3, 30, 1))
    assert fit_threshold(right[:, :6], np.zeros(6, int)) == NEVER
    assert fit_threshold(right, np.zeros(30, int)) < 0.99
    assert fit_threshold(right, np.arange(30) % 4 // 3) == NEVER
    assert fit_threshold(right, np.full(30, NO_CLASS)) == NEVER


def test_sure_answers_must_not_contradict_each_other():
    answers = np.tile([0.9, 0.1], (2, 200, 1))
    answers[0, :4] = 0.2, 0.8
    assert 0.8 <= fit_threshold(answers, np.zeros(200, int)) < 0.9


def test_a_phone_bundle_of_a_booth_model_is_fitted_on_other_phones(run_of, tmp_path):
    run = load_run(run_of("rwa"))
    run.model.config = replace(run.model.config, camera="fixed")
    run = calibrated(run)
    assert list(run.calibration) == ["fixed", "any"]
    run.calibration["any"].thresholds[0] = NEVER
    (tmp_path / "run").mkdir()
    save_run(run, tmp_path / "run")
    out = tmp_path / "bundle"
    edge_tongue.export(tmp_path / "run", target="mobile", precision="fp32", out=out)
    photo = run.split("test")[0].path
    on_phone, in_booth = edge_tongue.Predictor(out), edge_tongue.Predictor(tmp_path / "run")
    assert (on_phone.manifest.camera, on_phone.manifest.sure_for) == ("fixed", "any")
    assert (on_phone.predict(photo).sure, in_booth.predict(photo).sure) == (False, True)
    assert "No answer is ever sure" in (out / "README.md").read_text()


@pytest.fixture(scope="module")
def whole_photos(drawn, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    options = {"backbone": "test_resnet", "size": 64, "from_scratch": True, "epochs": 1}
    run = edge_tongue.train_rwa(drawn, folder / "run", locate=False, **options).run
    return edge_tongue.export(run, target="mobile", precision="fp32", out=folder / "bundle").bundle


def test_a_model_with_no_locator_refuses_other_pictures(whole_photos, drawn):
    predictor = edge_tongue.Predictor(whole_photos)
    others = [pictures.astronaut(), pictures.coffee(), pictures.chelsea(), pictures.rocket()]
    for picture in [*others, np.array([[[0, 200, 0]]], np.uint8)]:
        answer = predictor.predict(picture)
        assert (answer.status, answer.label, answer.sure) == ("poor_quality", None, False)
    own = [predictor.predict(photo).status for photo in drawn.glob("test/*/*")]
    assert own.count("ok") >= len(own) - 1


def test_a_chdnet_of_small_images_refuses_one_green_pixel(tmp_path):
    """Such a model takes small pictures whole, so the locator does not see them."""
    rng = np.random.default_rng(0)
    for number in range(80):
        pixels, mask = draw_tongue([sign := ["red", "pale"][number % 2]], rng)
        (tmp_path / "data" / sign).mkdir(parents=True, exist_ok=True)
        cut_out = Image.fromarray(pixels * (mask > 0)[..., None]).resize((32, 32))
        cut_out.save(tmp_path / "data" / sign / f"{number}.png")
    predictor = edge_tongue.Predictor(
        edge_tongue.train_chdnet(tmp_path / "data", tmp_path / "run").run
    )
    assert predictor.predict(cut_out).status == "ok"
    refused = predictor.predict(Image.new("RGB", (1, 1), "green"))
    assert refused.status == "poor_quality" and "unlike" in refused.message


def test_a_model_of_whole_photos_refuses_a_tongue_on_black(bundle):
    pixels, mask = draw_tongue(["red"], np.random.default_rng(0))
    predictor = edge_tongue.Predictor(bundle)
    assert predictor.predict(pixels).status == "ok"
    assert predictor.predict(pixels * (mask > 0)[..., None]).status != "ok"
