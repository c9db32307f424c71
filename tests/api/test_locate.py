import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import edge_tongue
from edge_tongue import InputError, locate
from edge_tongue.assets import LOCATOR
from edge_tongue.data.synthetic.tongue import draw_tongue
from edge_tongue.models.locator.dataset import box_of
from edge_tongue.models.locator.scores import box_iou


def save_tongue(path, seed=0):
    pixels, mask = draw_tongue(["red"], np.random.default_rng(seed), (240, 200))
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return mask


def iou(path, truth):
    mask = np.asarray(Image.open(path)) == 255
    return (mask & truth).sum() / (mask | truth).sum()


def test_the_command_answers_for_every_photo_and_mirrors_folders(cli, tmp_path):
    photos, out = tmp_path / "photos", tmp_path / "out"
    masks = [save_tongue(photos / name, i) for i, name in enumerate(["a.jpg", "a.png", "舌/a.jpg"])]
    Image.new("RGB", (200, 200), "green").save(photos / "b.jpg")
    Image.open(photos / "a.jpg").convert("L").save(photos / "c.jpg")
    (photos / "d.jpg").write_text("not a photo")

    done = cli("locate", photos, "--out", out, "--json")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 2
    statuses = ["ok", "ok", "no_tongue", "poor_quality", "error", "ok"]
    assert [line["status"] for line in lines] == statuses
    found = [line for line in lines if line["box"]]
    assert [line["saved_as"] for line in found] == ["a.png", "a-2.png", "舌/a.png"]
    assert len(list(out.rglob("*.png"))) == 9
    for line, truth in zip(found, masks, strict=True):
        assert iou(out / "masks" / line["saved_as"], truth) > 0.9
        crop = Image.open(out / "crops" / line["saved_as"])
        assert np.array_equal(crop, Image.open(line["path"]).crop(line["box"]))


def test_a_large_turned_photo_is_answered_upright_at_full_scale(tmp_path):
    small = Image.fromarray(save_tongue(tmp_path / "small.png"))
    truth = np.asarray(small.resize((2880, 2400)))
    exif = Image.Exif()
    exif[0x0112] = 6
    stored = Image.open(tmp_path / "small.png").resize((2880, 2400)).rotate(90, expand=True)
    stored.save(tmp_path / "large.jpg", exif=exif)

    [found] = locate(tmp_path / "large.jpg", tmp_path / "out")
    x0, y0, x1, y1 = found.box
    assert box_iou(found.box, box_of(truth)) > 0.9
    assert iou(tmp_path / "out/masks/large.png", truth) > 0.9
    assert Image.open(tmp_path / "out/crops/large.png").size == (x1 - x0, y1 - y0)


def test_force_replaces_only_a_mask_that_locate_wrote(tmp_path):
    save_tongue(tmp_path / "images/a.jpg")
    (tmp_path / "masks").mkdir()
    (tmp_path / "masks/a.png").write_text("someone's work")
    with pytest.raises(InputError, match="will not replace"):
        locate(tmp_path / "images", tmp_path, force=True)
    assert (tmp_path / "masks/a.png").read_text() == "someone's work"
    (tmp_path / "masks/a.png").unlink()
    locate(tmp_path / "images", tmp_path)
    with pytest.raises(InputError, match="--force"):
        locate(tmp_path / "images", tmp_path)
    locate(tmp_path / "images", tmp_path, force=True)
    assert Image.open(tmp_path / "masks/a.png").size == (240, 200)


def test_not_even_force_overwrites_a_photo(tmp_path):
    save_tongue(tmp_path / "crops/a.png")
    before = (tmp_path / "crops/a.png").read_bytes()
    with pytest.raises(InputError, match="one of the photos"):
        locate(tmp_path / "crops", tmp_path, force=True)
    assert (tmp_path / "crops/a.png").read_bytes() == before


def test_a_second_call_skips_its_own_pictures_and_leaves_no_stale_one(tmp_path):
    save_tongue(tmp_path / "a.jpg")
    locate(tmp_path, tmp_path / "out")
    Image.new("RGB", (200, 200), "green").save(tmp_path / "a.jpg")
    assert [f.status for f in locate(tmp_path, tmp_path / "out", force=True)] == ["no_tongue"]
    assert not list((tmp_path / "out").rglob("*.png"))


@pytest.mark.parametrize(
    "content", [None, b"", LOCATOR.read_bytes()[:1000]], ids=["no", "0", "cut"]
)
def test_a_bad_locator_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "mine.onnx").write_bytes(content)
    with pytest.raises(InputError, match=r"mine\.onnx"):
        locate(tmp_path / "a.jpg", locator=tmp_path / "mine.onnx")


def test_it_needs_nothing_of_the_training_extra(tmp_path):
    save_tongue(tmp_path / "a.jpg")
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'onnx', 'sklearn', 'scipy']));"
        "import edge_tongue; print(edge_tongue.locate('a.jpg', 'out')[0].status)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"ok"


def test_pictures_that_locate_wrote_into_a_run_outlive_force(run_of, drawn, photo, tmp_path):
    run = shutil.copytree(run_of("chdnet"), tmp_path / "run")
    list(edge_tongue.locate(photo, run / "photos"))
    with pytest.raises(edge_tongue.InputError, match="photos/"):
        edge_tongue.train_chdnet(drawn, run, force=True)
