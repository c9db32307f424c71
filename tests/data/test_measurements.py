import csv
import json
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage.color import rgb2lab

import edge_tongue
from edge_tongue.data.measurements import measure, to_lab
from edge_tongue.data.synthetic.tongue import draw_tongue

BODY, COATING, SKIN = (200, 100, 110), (215, 200, 190), (150, 120, 60)
BOX = (50, 40, 250, 300)
Y, X = np.mgrid[:340, :340] + 0.5
ACROSS, DOWN = (X - 150) / 100, (Y - 40) / 260
MASK = ACROSS**2 + (2 * DOWN - 1) ** 2 < 1


def measured(*patches):
    """Of an oval tongue with those (region, colour) pairs painted on it."""
    pixels = np.where(MASK[..., None], BODY, SKIN).astype(np.uint8)
    for region, colour in patches:
        pixels[region & MASK] = colour
    return measure(pixels, BOX, MASK.astype(np.float32), (0, 0, 340, 340))


def delta_e(found, colour):
    return np.linalg.norm(astuple(found) - rgb2lab(np.array(colour, np.uint8)))


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_cielab_is_scikit_images(colour):
    pixel = np.array(colour, np.uint8)
    np.testing.assert_allclose(to_lab(pixel), rgb2lab(pixel), atol=0.02)


def test_each_region_has_its_own_colour():
    colours = {"root": (190, 120, 100), "tip": (210, 80, 90), "middle": (205, 125, 135)}
    middle = abs(ACROSS) < 0.6 * np.sqrt(np.clip(1 - (2 * DOWN - 1) ** 2, 0, 1))
    found = measured(
        (middle, colours["middle"]), (DOWN < 0.3, colours["root"]), (DOWN > 0.8, colours["tip"])
    )
    for region, colour in (colours | {"sides": BODY}).items():
        assert delta_e(found.colours[region], colour) < 1, region
    assert found.length_to_width == 1.3


def test_highlights_and_the_shadowed_root_are_left_out():
    glints = (X % 40 < 7) & (Y % 40 < 7)
    found = measured((glints, (250, 235, 235)), (DOWN < 0.15, (70, 30, 35)))
    assert all(delta_e(colour, BODY) < 1 for colour in found.colours.values())
    assert found.coating_share < 0.02


@pytest.mark.parametrize("radius", [0.3, 0.5, 0.8])
def test_the_share_of_coating(radius):
    found = measured((radius**2 > ACROSS**2 + (2 * DOWN - 1) ** 2, COATING))
    assert found.coating_share == pytest.approx(radius**2, abs=0.02)


def test_locate_measures_a_drawn_tongue_and_writes_a_table(command, tmp_path):
    pixels, mask = draw_tongue(["red"], np.random.default_rng(0), (480, 480))
    Image.fromarray(pixels).save(tmp_path / "tongue.png")
    Image.new("RGB", (200, 200), "navy").save(tmp_path / "wall.png")
    box = Image.fromarray(mask).getbbox()
    known = measure(pixels, box, (mask > 0).astype(np.float32), (0, 0, 480, 480))
    (location,) = edge_tongue.locate(tmp_path / "tongue.png")
    for region, colour in location.measurements.colours.items():
        assert np.linalg.norm(np.subtract(astuple(colour), astuple(known.colours[region]))) < 1

    table = tmp_path / "tongues.csv"
    done = command("locate", tmp_path, "--csv", table, "--json")
    printed, refused = map(json.loads, done.stdout.splitlines())
    tongue, wall = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert float(tongue["a:tip"]) == printed["measurements"]["colours"]["tip"]["a"]
    assert (wall["status"], wall["L:whole"], refused["measurements"]) == ("no_tongue", "", None)
    assert command("locate", tmp_path, "--csv", table).returncode == 2
    assert command("locate", tmp_path, "--csv", table, "--force").returncode == 0
