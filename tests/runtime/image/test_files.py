import pytest

from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.image.files import find_photos


def test_photos_come_in_natural_order_without_junk(tmp_path):
    photos = ["2.JPG", "10.heic", "sub/舌.png"]
    junk = [".DS_Store", "._2.JPG", "Thumbs.db", "a.txt", "__MACOSX/a.jpg", ".cache/a.jpg"]
    for name in photos + junk:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    assert find_photos([tmp_path]) == [tmp_path / name for name in photos]


def test_a_named_file_is_kept_even_if_missing(tmp_path):
    assert find_photos([str(tmp_path / "gone.txt")]) == [tmp_path / "gone.txt"]


def test_a_folder_with_no_photos_is_named(tmp_path):
    with pytest.raises(InputError, match=f"{tmp_path.name} holds no photos"):
        find_photos([tmp_path])
