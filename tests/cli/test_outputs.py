"""No command loses a user's file, leaves half of one, or lets a photo out."""

import errno
import json
import os
import shutil
import stat
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import edge_tongue


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def full_disk(monkeypatch):
    """``full_disk(suffix)``: from then on, writing a file with that in its name fails halfway."""

    def fill(suffix):
        write = Path.write_bytes

        def half(path, content):
            if suffix not in path.name:
                return write(path, content)
            write(path, content[:10])
            raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(Path, "write_bytes", half)

    return fill


def test_force_keeps_photos_that_were_put_into_the_run(command, run_of, drawn, tmp_path):
    run = shutil.copytree(run_of("chdnet"), tmp_path / "proj")
    shutil.copytree(drawn, run / "photos")
    before = contents(run)
    done = command("train", "chdnet", run / "photos", "--out", run, "--force")
    assert (done.returncode, contents(run)) == (2, before)
    assert "photos/test/Blood-stasis" in done.stderr


@pytest.mark.parametrize("name", ["android/release.keystore", "android/build.gradle.kts"])
def test_force_keeps_what_was_added_to_a_bundle_or_edited(command, run_of, bundle, tmp_path, name):
    copy = shutil.copytree(bundle, tmp_path / "bundle")
    (copy / name).write_text("mine")
    done = command("export", run_of("rwa"), "--target", "mobile", "--out", copy, "--force")
    assert (done.returncode, (copy / name).read_text()) == (2, "mine")
    assert name in done.stderr


def test_force_replaces_a_run_with_its_reports(command, run_of, drawn, tmp_path):
    run = shutil.copytree(run_of("chdnet"), tmp_path / "run")
    report = edge_tongue.evaluate(run).report
    (run / ".DS_Store").touch()
    assert command("train", "chdnet", drawn, "--out", run, "--force").returncode == 0
    assert not report.exists()


def test_an_earlier_csv_is_replaced_only_with_force(command, bundle, drawn, photo, tmp_path):
    csv = tmp_path / "res.csv"
    command("predict", bundle, drawn / "test", "--csv", csv)
    before = csv.read_bytes()
    done = command("predict", bundle, "typo.jpg", "--csv", csv)
    assert (csv.read_bytes(), "--force" in done.stderr) == (before, True)
    assert command("predict", bundle, photo, "--csv", csv, "--force").returncode == 0
    assert len(csv.read_bytes().splitlines()) == 2

    csv.write_bytes(before.replace(b"\r\n", b",notes\r\n"))
    assert command("predict", bundle, photo, "--csv", csv, "--force").returncode == 2
    assert b"notes" in csv.read_bytes()


def test_the_csv_is_whole_when_the_pipe_closes(bundle, drawn, tmp_path):
    csv = tmp_path / "res.csv"
    arguments = [sys.executable, "-m", "edge_tongue", "predict", bundle, drawn, "--json"]
    with subprocess.Popen([*arguments, "--csv", csv], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
    assert len(csv.read_bytes().splitlines()) == 1 + len(list(drawn.rglob("*.jpg")))


def test_of_two_commands_at_once_one_writes_the_whole_csv(bundle, drawn, tmp_path):
    csv = tmp_path / "res.csv"
    arguments = [sys.executable, "-m", "edge_tongue", "predict", bundle, "--csv", csv]
    folders = [drawn / "train", drawn / "val"]
    processes = [subprocess.Popen([*arguments, f], stdout=subprocess.DEVNULL) for f in folders]
    statuses = [process.wait() for process in processes]
    assert sorted(statuses) == [0, 2]
    photos = sorted(map(str, folders[statuses.index(0)].rglob("*.jpg")))
    assert [line.split(",")[0] for line in csv.read_text().splitlines()[1:]] == photos


def test_a_full_disk_leaves_no_part_of_a_file(command, full_disk, bundle, photo, tmp_path):
    full_disk(".csv"), full_disk(".png")
    for arguments in (
        ("predict", bundle, photo, "--csv", tmp_path / "res.csv"),
        ("locate", photo, "--out", tmp_path / "cut"),
    ):
        done = command(*arguments)
        assert (done.returncode, contents(tmp_path)) == (2, {})
        assert "No space" in done.stderr


def test_a_full_disk_under_the_report_keeps_the_figures(command, full_disk, run_of, tmp_path):
    full_disk(".html")
    done = command("evaluate", run_of("chdnet"), "--report", tmp_path / "page.html", "--json")
    assert (done.returncode, json.loads(done.stdout)["photos"]) == (2, 18)
    assert "No space" in done.stderr


def test_explain_replaces_no_page(command, bundle, photo, tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    (site / "index.html").write_text("<!doctype html>mine")
    index = shutil.copy(photo, tmp_path / "index.jpg")
    for force in ([], ["--force"]):
        assert command("predict", bundle, index, "--explain", site, *force).returncode == 2
    assert (site / "index.html").read_text() == "<!doctype html>mine"


def test_a_second_patients_page_needs_force(command, bundle, drawn, tmp_path):
    first, second = sorted(drawn.glob("test/*/*-000.jpg"))[:2]
    command("predict", bundle, first, "--explain", tmp_path)
    before = contents(tmp_path)
    assert command("predict", bundle, second, "--explain", tmp_path).returncode == 2
    assert contents(tmp_path) == before
    assert command("predict", bundle, second, "--explain", tmp_path, "--force").returncode == 0
    assert contents(tmp_path) != before


@pytest.mark.parametrize("linked", [False, True])
def test_nothing_is_written_into_a_bundle(command, bundle, drawn, photo, tmp_path, linked):
    place = copy = shutil.copytree(bundle, tmp_path / "bundle")
    if linked:
        (place := tmp_path / "link").symlink_to(copy / "js")
    before = contents(copy)
    for arguments in (
        ("predict", copy, photo, "--explain", place / "pages"),
        ("predict", copy, photo, "--csv", place / "res.csv"),
        ("locate", photo, "--out", place),
        ("train", "chdnet", drawn, "--out", place / "run"),
    ):
        done = command(*arguments)
        assert (done.returncode, "inside the bundle" in done.stderr) == (2, True)
    assert contents(copy) == before


def test_verify_names_other_files_and_fails_a_web_bundle(command, export_of, photo, tmp_path):
    for target, status in (("mobile", 0), ("web", 1)):
        copy = shutil.copytree(export_of("rwa", target).bundle, tmp_path / target)
        (copy / ".nojekyll").touch()
        assert command("verify", copy).returncode == 0
        shutil.copy(photo, copy / "js" / "patient.jpg")
        done = command("verify", copy)
        assert (done.returncode, "js/patient.jpg" in done.stdout + done.stderr) == (status, True)


def test_what_holds_a_photo_or_its_name_is_private(command, bundle, run_of, photo, tmp_path):
    command("predict", bundle, photo, "--csv", tmp_path / "a.csv", "--explain", tmp_path / "pages")
    command("locate", photo, "--out", tmp_path / "cut")
    written = [*tmp_path.rglob("*"), run_of("chdnet"), run_of("chdnet") / "data.json"]
    assert len(written) == 12
    assert [path for path in written if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_a_read_only_run_exports(command, run_of, tmp_path, monkeypatch):
    run = shutil.copytree(run_of("chdnet"), tmp_path / "run")
    touch = Path.touch

    def refuse(path, *arguments, **options):  # permissions would not stop root
        if path.parent == run:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
        touch(path, *arguments, **options)

    monkeypatch.setattr(Path, "touch", refuse)
    monkeypatch.chdir(tmp_path)
    done = command("export", run, "--target", "mobile", "--precision", "fp32", "--json")
    assert done.returncode == 0
    assert Path(json.loads(done.stdout)["report"]).resolve() == tmp_path / "run-report-mobile.html"


def test_json_prints_chinese_as_it_is(cli, bundle, photo, tmp_path):
    named = shutil.copy(photo, tmp_path / "舌é.jpg")
    done = cli("predict", bundle, named, "--json", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "舌é" in done.stdout
    assert json.loads(done.stdout)["path"] == str(named)


def test_the_version_is_printed(command):
    assert command("--version").stdout == f"edge-tongue {version('edge-tongue')}\n"
