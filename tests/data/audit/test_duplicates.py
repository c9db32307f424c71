import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw

from benchmarks.duplicates import EDITS
from edge_tongue.data.audit import duplicates
from edge_tongue.data.audit.duplicates import find_copies
from edge_tongue.data.labels.read import read_examples
from edge_tongue.runtime.image.decode import find_photos
from tests.cutouts import write_cutouts


@pytest.fixture(scope="module")
def strangers(drawn):
    return find_photos([drawn])


def test_tongues_drawn_alike_are_not_copies(strangers):
    assert find_copies(strangers) == []


@pytest.mark.parametrize("edit", EDITS)
def test_an_altered_copy_is_found(edit, strangers, photo, tmp_path):
    EDITS[edit](Image.open(photo)).save(copy := tmp_path / "copy.jpg", quality=60)
    assert find_copies([*strangers[::8], photo, copy]) == [sorted([photo, copy])]


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_copy_turned_by_its_exif_is_found_among_no_others(orientation, photo, tmp_path):
    (exif := Image.Exif())[0x0112] = orientation
    Image.open(photo).save(copy := tmp_path / "copy.jpg", exif=exif)
    assert len(find_copies([photo, copy])) == 1


def test_many_copies_are_one_set_in_any_order_and_block(strangers, photo, tmp_path, monkeypatch):
    copies = [photo, shutil.copy(photo, tmp_path / "same.jpg")]
    for quality in range(50, 95, 5):
        copies.append(tmp_path / f"{quality}.jpg")
        Image.open(photo).save(copies[-1], quality=quality)
    monkeypatch.setattr(duplicates, "_BLOCK", 1)
    assert find_copies(strangers + copies) == [sorted(copies)]
    assert find_copies(copies[::-1] + strangers) == [sorted(copies)]


def test_a_shared_backdrop_makes_no_copies(strangers, tmp_path):
    backdrop = np.random.default_rng(0).integers(60, 200, (40, 40, 3), np.uint8)
    for number, stranger in enumerate(strangers[:6]):
        scene = Image.fromarray(backdrop).resize((480, 480))
        scene.paste(Image.open(stranger), (144, 144))
        scene.save(tmp_path / f"{number}.jpg")
    assert find_copies(find_photos([tmp_path])) == []


@pytest.mark.parametrize("side", [32, 200])
def test_pictures_with_no_detail_are_copies_only_if_their_files_are(side, tmp_path):
    for number in range(6):
        picture = Image.new("RGB", (side, side))
        ImageDraw.Draw(picture).ellipse((2, 2, side - 2, side - 2), (200, 90 + number, 90))
        picture.save(tmp_path / f"{number}.png")
    Image.new("L", (side, side)).save(tmp_path / "grey.png")
    shutil.copy(tmp_path / "grey.png", tmp_path / "grey2.png")
    (tmp_path / "torn.png").write_bytes(b"")
    found = find_copies([*find_photos([tmp_path]), tmp_path / "gone.png"])
    assert found == [[tmp_path / "grey.png", tmp_path / "grey2.png"]]


def test_a_small_cut_out_saved_again_is_found(tmp_path):
    original = write_cutouts(tmp_path, {"a": 20}) / "a" / "0.png"
    Image.open(original).save(copy := tmp_path / "copy.jpg", quality=85)
    assert find_copies(find_photos([tmp_path])) == [[original, copy]]


def test_real_strangers_stay_apart_and_real_copies_are_found(real_data, tmp_path):
    shape9 = read_examples(real_data / "tonguexpert" / "shape9.csv")
    photos = [example.path for example in shape9 if example.split == "train"][:150]
    expected = []
    for number, edit in enumerate(list(EDITS.values())[:6]):
        edit(Image.open(photos[number])).save(copy := tmp_path / f"{number}.jpg", quality=60)
        expected.append(sorted([photos[number], copy]))
    assert find_copies(photos + find_photos([tmp_path])) == sorted(expected)
