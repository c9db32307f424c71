import errno
import os
import shutil
import subprocess
import sys
import time
import tracemalloc
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from edge_tongue.assets import LOCATOR
from edge_tongue.data.cache import crops as cache
from edge_tongue.data.cache import store
from edge_tongue.data.cache.crops import Crops
from edge_tongue.data.example import Example
from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.pipeline import Preprocessing

pytestmark = pytest.mark.usefixtures("cold_cache")

WHOLE = Preprocessing(32, locate=False)
ON_BLACK = Preprocessing(32, on_black=True)


def paint(path, colour):
    Image.new("RGB", (40, 40), colour).save(path)


@pytest.fixture
def examples(tmp_path):
    """Four flat colours, in files of one size."""
    for number in range(4):
        paint(tmp_path / f"{number}.bmp", (200, 10 * number, 90))
    return [Example(tmp_path / f"{number}.bmp", {"label": "a"}) for number in range(4)]


@pytest.fixture
def decoded(monkeypatch):
    """The photos that have been decoded."""
    paths, cut_out = [], cache.cut_out
    monkeypatch.setattr(cache, "cut_out", lambda p, *rest: paths.append(p) or cut_out(p, *rest))
    return paths


def greens(crops):
    return [crop[0, 0, 1] for crop in crops]


def entries(root):
    return sorted(root.glob("*/*.npz"))


def test_a_warm_cache_gives_the_same_and_opens_nothing(photo, examples, decoded, monkeypatch):
    Image.new("L", (40, 40)).save(examples[1].path)
    examples = [Example(photo, {"label": "a"}), *examples[:2]]

    def everything():
        crops = Crops(examples, ON_BLACK, LOCATOR.read_bytes(), regions=True)
        region = crops.region(0)[0]
        return crops[0].tobytes(), region.tobytes(), crops.examples, crops.refused

    cold = everything()
    assert [refusal.status for refusal in cold[3]] == ["no_tongue", "poor_quality"]
    monkeypatch.delattr(store, "OrtEngine")
    assert everything() == cold
    assert Crops(examples, ON_BLACK, LOCATOR.read_bytes())[0].tobytes() == cold[0]
    assert len(decoded) == 3


def test_regions_can_be_asked_for_later(examples):
    Crops(examples, WHOLE, None)
    crop = Crops(examples, WHOLE, None, regions=True).region(2)[0]
    assert (crop == (200, 20, 90)).all()


def test_a_photo_replaced_with_its_size_and_time_kept_is_noticed(examples, decoded, cold_cache):
    Crops(examples, WHOLE, None)
    path, before = examples[1].path, examples[1].path.stat()
    paint(path, (200, 77, 90))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert greens(Crops(examples, WHOLE, None)) == [0, 77, 20, 30]
    assert decoded[4:] == [path]


def test_other_preprocessing_locators_and_versions_are_noticed(photo, decoded, monkeypatch):
    examples, graph = [Example(photo, {"label": "a"})], LOCATOR.read_bytes()
    Crops(examples, ON_BLACK, graph)
    Crops(examples, Preprocessing(32, margin=5), graph)
    Crops(examples, ON_BLACK, graph + b"\x28\x02")  # sets the graph's model_version
    monkeypatch.setattr(store, "VERSION", store.VERSION + 1)
    Crops(examples, ON_BLACK, graph)
    assert len(decoded) == 4


def test_a_moved_photo_is_not_decoded_again(examples, decoded):
    Crops(examples, WHOLE, None)
    moved = examples[1].path.rename(examples[1].path.with_stem("moved"))
    assert (greens(Crops([Example(moved)], WHOLE, None)), len(decoded)) == ([10], 4)


def test_a_photo_that_changes_while_it_is_read_is_not_remembered(examples, cold_cache, monkeypatch):
    cut_out = cache.cut_out
    monkeypatch.setattr(cache, "cut_out", lambda p, *rest: paint(p, "red") or cut_out(p, *rest))
    assert "changed while it was in use" in Crops(examples[:1], WHOLE, None).refused[0].message
    assert not entries(cold_cache)


def test_missing_and_damaged_photos_are_named(examples):
    examples[0].path.unlink()
    examples[1].path.write_bytes(b"not a photo")
    missing, damaged = cache.unreadable(Crops(examples, WHOLE, None))
    assert "0.bmp does not exist" in missing and "1.bmp is not a photo" in damaged


def test_damaged_entries_are_made_again(examples, cold_cache):
    Crops(examples, WHOLE, None)
    empty, short, flipped, _ = entries(cold_cache)
    empty.write_bytes(b"")
    short.write_bytes(short.read_bytes()[:-100])
    flipped.write_bytes(flipped.read_bytes().replace(b"\x5a\xc8", b"\x00\xc8"))
    pixels = np.array(list(Crops(examples, WHOLE, None)))
    assert (pixels == np.array([(200, 10 * n, 90) for n in range(4)])[:, None, None]).all()


def test_the_cache_may_be_deleted_while_in_use(examples, cold_cache):
    crops = Crops(examples, WHOLE, None)
    shutil.rmtree(cold_cache)
    paint(examples[3].path, "red")
    assert [crops[index][0, 0, 1] for index in range(3)] == [0, 10, 20]
    with pytest.raises(InputError, match=r"3\.bmp changed"):
        crops[3]


def test_only_its_owner_can_read_it_and_is_told_where_it_is(examples, cold_cache, caplog):
    caplog.set_level("INFO", "edge_tongue")
    crops = Crops(examples, WHOLE, None)
    assert len(entries(cold_cache)) == len(crops)
    assert not any(path.stat().st_mode & 0o077 for path in [cold_cache, *cold_cache.rglob("*")])
    assert str(cold_cache) in caplog.text


def test_the_long_unused_go_and_then_the_least_recently_used(examples, cold_cache):
    Crops(examples, WHOLE, None)
    found = entries(cold_cache)
    for entry, days in zip(found, [1, 2, 3, store.KEPT_DAYS + 1], strict=True):
        os.utime(entry, (time.time() - days * 86400,) * 2)
    store.evict(cold_cache, 1e9)
    assert entries(cold_cache) == found[:3]
    store.evict(cold_cache, limit=2.5 * found[0].stat().st_size)
    assert entries(cold_cache) == found[:2]


def test_a_full_disk_costs_idle_entries_and_then_is_named(examples, cold_cache, monkeypatch):
    replace = Path.replace

    def room_for_two(aside, target):
        if len(entries(cold_cache)) >= 2:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return replace(aside, target)

    monkeypatch.setattr(Path, "replace", room_for_two)
    Crops(examples[:2], WHOLE, None)
    for entry in entries(cold_cache):
        os.utime(entry, (store._STARTED - 1,) * 2)
    crops = Crops(examples[2:], WHOLE, None)
    with pytest.raises(InputError, match=r"No space left.*EDGE_TONGUE_CACHE"):
        Crops(examples, WHOLE, None)
    assert greens(crops) == [20, 30]


def test_a_home_that_cannot_be_written_is_no_obstacle_but_a_bad_setting_is(examples, monkeypatch):
    monkeypatch.setenv("EDGE_TONGUE_CACHE", str(examples[0].path))
    with pytest.raises(InputError, match="Cannot write to the photo cache"):
        Crops(examples, WHOLE, None)
    monkeypatch.delenv("EDGE_TONGUE_CACHE")
    monkeypatch.setattr(store, "user_cache_path", lambda *_: examples[0].path)
    assert len(Crops(examples, WHOLE, None)) == 4
    monkeypatch.setenv("EDGE_TONGUE_CACHE_GB", "lots")
    with pytest.raises(InputError, match="EDGE_TONGUE_CACHE_GB"):
        Crops(examples, WHOLE, None)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_pixels_descriptors_or_mappings_are_held(examples, cold_cache):
    descriptors = len(list(Path("/proc/self/fd").iterdir()))
    tracemalloc.start()
    crops = Crops(examples * 50, Preprocessing(224, locate=False), None)
    assert len(greens(crops)) == 200
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 10 * crops[0].nbytes
    assert len(list(Path("/proc/self/fd").iterdir())) <= descriptors + 1
    assert str(cold_cache) not in Path("/proc/self/maps").read_text()


WORKER = """
import os, sys
from pathlib import Path
from edge_tongue.data.cache.crops import Crops, Example, Preprocessing
if sys.argv[2] == "dies":
    Path.replace = lambda *_: os.kill(os.getpid(), 9)
examples = [Example(path, {"label": "a"}) for path in sorted(Path(sys.argv[1]).glob("*.bmp"))]
print(*(crop[0, 0, 1] for crop in Crops(examples, Preprocessing(32, locate=False), None)))
"""


def test_processes_share_it_and_a_killed_one_does_no_harm(examples, tmp_path, cold_cache):
    Crops(examples[:1], WHOLE, None)
    with ExitStack() as stack:
        commands = ([sys.executable, "-c", WORKER, tmp_path, fate] for fate in ("dies", "", ""))
        killed = subprocess.run(next(commands))
        ranks = [stack.enter_context(subprocess.Popen(c, stdout=subprocess.PIPE)) for c in commands]
        assert [rank.stdout.read() for rank in ranks] == [b"0 10 20 30\n"] * 2
    assert killed.returncode == -9
    assert len(entries(cold_cache)) == 4
