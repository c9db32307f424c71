import numpy as np
import pytest
from PIL import Image

from edge_tongue.models.locator.dataset import read_mask, read_set, read_splits
from edge_tongue.runtime.errors import InputError, PhotoError

TONGUE = np.zeros((30, 40), bool)
TONGUE[:22, 8:30] = True  # it touches the top, as in a tight crop


def photos(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (40, 30)).save(folder / name)
    return folder


@pytest.mark.parametrize("ink", [255, 1, (128, 0, 0)])
def test_a_mask_reads_the_same_in_any_ink(tmp_path, ink):
    Image.fromarray(np.multiply.outer(TONGUE, ink).astype(np.uint8)).save(tmp_path / "m.png")
    assert np.array_equal(read_mask(tmp_path / "m.png", (40, 30)), TONGUE)


@pytest.mark.parametrize(
    ("mask", "fault"), [(~TONGUE, "inverted"), (TONGUE[:20], "40×20, but its photo is 40×30")]
)
def test_a_faulty_mask_is_named(tmp_path, mask, fault):
    Image.fromarray(mask).save(tmp_path / "m.png")
    with pytest.raises(PhotoError, match=rf"m\.png is {fault}"):
        read_mask(tmp_path / "m.png", (40, 30))


def test_exactly_the_inverted_biohit_masks_are_found(real_data):
    inverted = []
    for photo in read_set(real_data / "biohit", {}).photos:
        try:
            read_mask(photo.mask, (768, 576))
        except PhotoError:
            inverted.append(photo.mask.stem)
    assert inverted == ["266", "278", "284"]


def test_masks_pair_with_photos_by_folder_and_stem(tmp_path):
    photos(tmp_path, "images/a/1.jpg", "images/b/1.jpg", "masks/a/1.png", "masks/b/1.png")
    assert [p.mask.parent.name for p in read_set(tmp_path, {}).photos] == ["a", "b"]


@pytest.mark.parametrize(
    ("files", "message"),
    [(["images/1.jpg"], "neither masks/"), (["images/1.jpg", "masks/2.png"], "no mask")],
)
def test_unmarked_tongues_are_never_taken_for_photos_without_one(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read_set(photos(tmp_path, *files), {})


def test_boxes_as_a_spreadsheet_saves_them(tmp_path):
    photos(tmp_path, "images/舌.jpg", "images/2.jpg")
    text = "Image;X0;Y0;X1;Y1\r\nimages\\舌.jpg;1;2.0;30;20\r\nimages/2.jpg;;;;\r\n"
    (tmp_path / "boxes.csv").write_bytes(text.encode("utf-8-sig"))
    assert [p.box for p in read_set(tmp_path, {}).photos] == [(1, 2, 30, 20), None]


@pytest.mark.parametrize("row", ["1.jpg,1,2,,4", "1.jpg,1,2,wide,4", "absent.jpg,1,2,3,4"])
def test_a_bad_box_row_is_named(tmp_path, row):
    (photos(tmp_path, "images/1.jpg") / "boxes.csv").write_text(f"image,x0,y0,x1,y1\n{row}\n")
    with pytest.raises(InputError, match="row 2"):
        read_set(tmp_path, {})


def test_adding_photos_moves_none_and_a_table_overrides(tmp_path):
    def splits(given):
        return {p.path.name: p.split for p in read_set(tmp_path, given).photos}

    photos(tmp_path, *(f"{n}.jpg" for n in range(60)))
    before = splits({})
    assert set(before.values()) == {"train", "val", "test"}
    moved = next(name for name, split in before.items() if split == "train")
    photos(tmp_path, "more.jpg")
    (tmp_path / "splits.csv").write_text(f"image,split\n{moved},test\nmore.jpg,val\n")
    after = splits(read_splits(tmp_path / "splits.csv"))
    assert after == {**before, moved: "test", "more.jpg": "val"}
