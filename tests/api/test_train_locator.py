import json

import numpy as np
import pytest
import safetensors.torch
import torch
from PIL import Image

from edge_tongue import InputError, locate, train_locator
from edge_tongue.data.synthetic.tongue import draw_tongue
from edge_tongue.models.locator.dataset import box_of
from edge_tongue.models.locator.network import VIEW, LocatorNet
from edge_tongue.models.locator.passes import Inspect, Search
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.image import resample
from edge_tongue.runtime.locate import DONE, SEARCH, first_state


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """A folder of each kind. The mask of photo 0 is inverted."""
    root, rng = tmp_path_factory.mktemp("marked"), np.random.default_rng(0)
    for folder in ("masked/images", "masked/masks", "boxed/images", "plain"):
        (root / folder).mkdir(parents=True)
    rows = ["image,x0,y0,x1,y1"]
    for n in range(24):
        pixels, mask = draw_tongue(["red"], rng, (128, 128))
        for folder in ("masked", "boxed"):
            Image.fromarray(pixels).save(root / folder / f"images/{n}.jpg")
        Image.fromarray(mask if n else ~mask).save(root / f"masked/masks/{n}.png")
        rows.append(",".join(map(str, [f"images/{n}.jpg", *box_of(mask)])))
        clutter = rng.integers(256, size=(8, 8, 3 + n % 2), dtype=np.uint8)
        Image.fromarray(clutter).resize((128, 128)).save(root / f"plain/{n}.png")
    (root / "boxed/boxes.csv").write_text("\n".join(rows))
    return [root / "masked", root / "boxed", root / "plain"]


@pytest.fixture(scope="module")
def trained(data, tmp_path_factory):
    return train_locator(data, tmp_path_factory.mktemp("own") / "run", steps=32)


def test_it_learns_and_reports_the_inverted_mask(trained, data):
    description = json.loads((trained.run / "locator.json").read_text())
    assert description["format_version"] == 2
    history = description["history"]
    assert history[-1]["val_loss"] < 0.85 * history[0]["val_loss"]
    [fault] = description["left_out"]
    assert "0.png is inverted" in fault
    assert sum(scores.tongues for scores in trained.scores[str(data[1])].values()) > 0


def test_the_graph_computes_what_the_saved_weights_do(trained, data):
    net = LocatorNet().eval().requires_grad_(False)
    net.load_state_dict(safetensors.torch.load_file(trained.run / "locator.safetensors"))
    engine = OrtEngine((trained.run / "locator.onnx").read_bytes())
    pixels = np.asarray(Image.open(data[0] / "images/1.jpg"))
    inputs = {
        "view": resample.view(pixels, (0, 0, 128, 128), VIEW)[None],
        "window": np.float32([0, 0, 128, 128]),
        "frame": np.float32([128, 128]),
        "state": first_state(DONE),
    }
    view, window, frame, state = map(torch.from_numpy, inputs.values())

    searched = engine.run(inputs | {"state": first_state(SEARCH)})
    expected = Search()(**net.detector(view), frame=frame)
    np.testing.assert_allclose(searched["zoom"], expected["zoom"], atol=8)  # INT8 rounds

    inspected = engine.run(inputs)
    expected = Inspect(net.judge)(*net.segmenter(view).values(), view, window, frame, state)
    # So short a run is not yet sure of any tongue, but its mask already steers the zoom.
    assert not np.array_equal(inspected["zoom"], inputs["window"])
    np.testing.assert_allclose(inspected["zoom"], expected["zoom"], atol=8)
    assert inspected["status"] == expected["status"].numpy()


def test_locate_takes_the_run(trained, data):
    photos = data[0] / "images"
    own = locate(photos, locator=trained.run)
    assert own == locate(photos, locator=trained.run / "locator.onnx")
    assert own != locate(photos)


def test_photos_with_no_marked_tongue_are_refused_and_leave_nothing(data, tmp_path):
    with pytest.raises(InputError, match="No training photo has a marked tongue"):
        train_locator(str(data[2]), tmp_path / "run")
    assert not list(tmp_path.iterdir())
