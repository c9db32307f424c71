import errno
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from edge_tongue import InputError
from edge_tongue.runtime.output import FolderKind, write_file, write_folder, write_numbered


def write(path, text, force=False, meanwhile=lambda: None):
    with write_folder(path, FolderKind("mark"), force) as folder:
        (folder / "mark").write_text(text)
        meanwhile()


def test_only_force_replaces(tmp_path):
    write(tmp_path / "a/b", "old")
    with pytest.raises(InputError, match="--force"):
        write(tmp_path / "a/b", "new")
    write(tmp_path / "a/b", "new", force=True)
    assert [p.read_text() for p in tmp_path.rglob("mark")] == ["new"]


def test_force_spares_a_folder_of_another_kind(tmp_path):
    (tmp_path / "thesis.tex").touch()
    for path in (tmp_path, tmp_path / "thesis.tex"):
        with pytest.raises(InputError, match="will not replace"):
            write(path, "new", force=True)
    assert [p.name for p in tmp_path.iterdir()] == ["thesis.tex"]


def test_force_spares_another_programs_manifest(tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "a web app"}')
    with (
        pytest.raises(InputError, match="will not replace"),
        write_folder(tmp_path, FolderKind("manifest.json"), True),
    ):
        pass


def test_an_interruption_leaves_the_old_one(tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    write(tmp_path / "a", "old")
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / "a", "new", True, interrupt)
    assert [p.read_text() for p in tmp_path.rglob("mark")] == ["old"]


def test_of_two_writers_neither_loses_its_work(tmp_path):
    with pytest.raises(InputError, match="the result is in"):
        write(tmp_path / "a", "slow", meanwhile=lambda: write(tmp_path / "a", "quick"))
    assert [p.read_text() for p in sorted(tmp_path.glob("a*/mark"))] == ["quick", "slow"]


def test_the_working_folder_is_not_swapped_from_under_the_shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="current folder"):
        write(".", "new")


def failing(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


def test_a_mount_point_is_refused_before_the_work(tmp_path, monkeypatch):
    monkeypatch.setattr(os.path, "ismount", lambda path: path == tmp_path)
    with pytest.raises(InputError, match="new folder inside it"):
        write(tmp_path, "new", meanwhile=pytest.fail)


def test_a_folder_that_will_not_give_way_says_why(tmp_path, monkeypatch):
    (tmp_path / "a").mkdir()
    monkeypatch.setattr(
        Path,
        "rename",
        lambda path, to, rename=Path.rename: (failing(errno.EBUSY) if path.name == "a" else rename)(
            path, to
        ),
    )
    with pytest.raises(InputError, match=r"busy.*the result is in"):
        write(tmp_path / "a", "new")


def test_a_full_disk_is_told_with_what_was_being_written(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"run was not written: No space"):
        write(tmp_path / "run", "new", meanwhile=failing(errno.ENOSPC))
    monkeypatch.setattr(Path, "write_bytes", failing(errno.ENOSPC))
    with pytest.raises(InputError, match=r"page\.html was not written: No space"):
        write_file(tmp_path / "page.html", b"new", force=False, private=False)
    assert not any(tmp_path.iterdir())


def test_a_file_that_is_added_during_the_work_is_kept(tmp_path):
    write(tmp_path / "a", "old")
    with pytest.raises(InputError, match="the result is in"):
        write(tmp_path / "a", "new", True, meanwhile=(tmp_path / "a/notes.txt").touch)
    assert (tmp_path / "a/notes.txt").exists()


def test_pages_written_at_once_to_one_name_are_all_kept(tmp_path):
    def add(text):
        return write_numbered(tmp_path / "a.b.html", text.encode(), private=False)

    (tmp_path / "a.b.html").mkdir()
    texts = [f"第 {number}" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        pages = list(pool.map(add, texts))
    assert [page.read_text("utf-8") for page in pages] == texts
    assert add(texts[5]) == pages[5]
    assert {page.name for page in pages} == {f"a.b-{number}.html" for number in range(2, 10)}
