import errno
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from edge_tongue.report.page_files import add_page, replace_page


def test_pages_written_at_once_to_one_name_are_all_kept(tmp_path):
    (tmp_path / "a.b.html").mkdir()
    texts = [f"第 {number}" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        pages = list(pool.map(lambda text: add_page(tmp_path / "a.b.html", text), texts))
    assert [page.read_text("utf-8") for page in pages] == texts
    assert add_page(tmp_path / "a.b.html", texts[5]) == pages[5]
    assert {page.name for page in pages} == {f"a.b-{number}.html" for number in range(2, 10)}


@pytest.mark.parametrize("write", [add_page, replace_page])
def test_a_full_disk_leaves_things_as_they_were(write, tmp_path, monkeypatch):
    def half(path, content):
        path.write_text("ha")
        raise OSError(errno.ENOSPC, "No space left on device")

    (page := tmp_path / "page.html").write_text("earlier")
    monkeypatch.setattr(Path, "write_bytes", half)
    with pytest.raises(OSError, match="No space"):
        write(page, "later")
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(page, "earlier")]
