"""A run whose weights or photos have changed is never scored or exported as if they had not."""

import shutil

import pytest

import edge_tongue
from edge_tongue import InputError


def zero_half(file):
    content = file.read_bytes()
    file.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))


@pytest.mark.parametrize("stored", [False, True])
def test_zeroed_weights_are_refused(run_of, released, tmp_path, stored):
    run = released(2) / "run" if stored else shutil.copytree(run_of("rwa"), tmp_path / "run")
    zero_half(run / "model.safetensors")
    with pytest.raises(InputError, match=r"damaged: model\.safetensors"):
        edge_tongue.export(run, target="mobile", out=tmp_path / "bundle")


@pytest.mark.parametrize("content", ["[]", "{}", "[1]", "null"])
def test_a_list_of_no_photos_is_damage(released, content):
    run = released(2) / "run"
    (run / "data.json").write_text(content)
    with pytest.raises(InputError, match=r"damaged: data\.json"):
        edge_tongue.evaluate(run)


def test_swapped_test_photos_are_named(command, drawn, tmp_path):
    data = shutil.copytree(drawn, tmp_path / "data")
    run = edge_tongue.train_chdnet(data, tmp_path / "run").run
    first, second = sorted(data.glob("test/*/*-000.jpg"))[:2]
    first.rename(tmp_path / "aside"), second.rename(first), (tmp_path / "aside").rename(second)
    done = command("evaluate", run, "--no-report")
    assert done.returncode == 2
    assert f"{first} is no longer the photo" in done.stderr
