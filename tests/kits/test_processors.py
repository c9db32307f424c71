"""A bundle computes the same on other processors, and in the oldest runtime that we promise."""

import numpy as np
import pytest

import edge_tongue
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.image import resample
from edge_tongue.runtime.image.decode import decode
from edge_tongue.runtime.selftest import first_picture
from tests.kits.expectations import TOLERANCE
from tests.kits.processors import drift, outputs

EXACT = 5e-4  # integer kernels that do not saturate give the same sums on every processor
EIGHT_BITS_UNGATED = """
[int8]
weight_bits = 8
[gate]
max_shift = 1
min_agreement = 0
min_accuracy_ratio = 0
min_photos = 1
"""


def crops(bundle, drawn):
    size = Bundle(bundle).manifest.preprocessing.size
    photos = [decode(min(folder.iterdir())).pixels for folder in (drawn / "test").iterdir()]
    return [resample.crop(pixels, resample.whole(pixels), size)[None] for pixels in photos]


def test_the_default_classifier_does_not_saturate_without_vnni(any_bundle, drawn, tmp_path):
    model = any_bundle / "classifier.onnx"
    limit = EXACT if Bundle(any_bundle).manifest.precision == "int8" else TOLERANCE
    assert drift(model, crops(any_bundle, drawn), tmp_path, "Haswell") <= limit


@pytest.mark.slow
def test_eight_bit_weights_do_saturate_there(run_of, drawn, tmp_path):
    recipe, out = tmp_path / "recipe.toml", tmp_path / "bundle"
    recipe.write_text(EIGHT_BITS_UNGATED)
    edge_tongue.export(run_of("rwa"), target="mobile", out=out, precision="int8", recipe=recipe)
    found = drift(out / "classifier.onnx", crops(out, drawn), tmp_path, "Haswell")
    print(f"\nworst {found:.1e}")
    assert found > EXACT


@pytest.mark.slow
@pytest.mark.parametrize("processor", ["Haswell", "cortex-a53", "cortex-a76"])
def test_real_photos_get_the_same_answer_on(processor, any_bundle, pictures, tmp_path):
    few = pictures.arrays[::24]
    model = any_bundle / "model.onnx"
    assert_same(outputs(model, few, tmp_path), outputs(model, few, tmp_path, processor))


def test_the_oldest_runtime_gives_the_same_answer(any_bundle, photo, tmp_path):
    few = [first_picture(Bundle(any_bundle)), decode(photo).pixels]
    old = outputs(any_bundle / "model.onnx", few, tmp_path, "1.20")
    assert str(old["version"]).startswith("1.20.")
    assert_same(outputs(any_bundle / "model.onnx", few, tmp_path), old)


def test_the_oldest_runtime_runs_the_classifiers_alone(any_bundle, drawn, tmp_path):
    for model in any_bundle.glob("classifier*.onnx"):
        assert drift(model, crops(any_bundle, drawn), tmp_path, "1.20") <= TOLERANCE


def assert_same(here, there):
    worst = np.abs(here["probabilities"] - there["probabilities"]).max()
    print(f"\n{(here['status'] == 0).sum()} of {len(here['status'])} answered, worst {worst:.1e}")
    assert (here["status"] == 0).any()
    assert np.array_equal(here["status"], there["status"])
    assert np.array_equal(here["probabilities"].argmax(1), there["probabilities"].argmax(1))
    assert worst <= TOLERANCE
