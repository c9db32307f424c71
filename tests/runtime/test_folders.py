import errno
import os
from pathlib import Path

import pytest

from edge_tongue import InputError
from edge_tongue.runtime.folders import write_whole, written_whole


def write(path, text, force=False, meanwhile=lambda: None):
    with written_whole(path, force, "mark") as folder:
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
        written_whole(tmp_path, True, "manifest.json"),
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
    monkeypatch.setattr(Path, "rmdir", failing(errno.EBUSY))
    with pytest.raises(InputError, match=r"busy.*the result is in"):
        write(tmp_path / "a", "new")


def test_a_full_disk_is_told_with_what_was_being_written(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"run was not written: No space.*same command"):
        write(tmp_path / "run", "new", meanwhile=failing(errno.ENOSPC))
    monkeypatch.setattr(Path, "write_bytes", failing(errno.ENOSPC))
    with pytest.raises(OSError, match=r"No space.*page\.html'"):
        write_whole(tmp_path / "page.html", b"new")
    assert not any(tmp_path.iterdir())
