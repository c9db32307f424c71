import re
import shutil

import pytest
from PIL import Image

import edge_tongue
from tests.report.reading import Page

AWKWARD = '<b>&"舌'


@pytest.fixture(scope="module")
def awkward(run_naming):
    """An export in which a class's name looks like markup."""
    folder = run_naming(AWKWARD)
    return edge_tongue.export(folder, target="mobile", out=folder / "bundle")


def test_the_report_is_whole_in_one_file_and_names_stay_text(awkward):
    page = Page(awkward.report)
    assert AWKWARD in page.text and "b" not in page.tags
    assert page.addresses and all(address.startswith("data:") for address in page.addresses)
    accuracy = awkward.parity["int8"].shipped.accuracy
    for words in ("synthetic demo", "parity unconfirmed", "no diagnosis", f"{accuracy}"):
        assert words in page.text
    assert not list(awkward.bundle.glob("report*"))


def test_explain_draws_a_page_for_each_photo_that_has_pixels(awkward, cli, photo, tmp_path):
    for name in ("in/x/a.b.jpg", "in/y/a.b.jpg"):
        (tmp_path / name).parent.mkdir(parents=True)
        shutil.copy(photo, tmp_path / name)
    Image.new("RGB", (200, 150), "navy").save(tmp_path / "in/sky.png")
    (tmp_path / "in/torn.jpg").write_bytes(b"torn")
    assert cli("predict", awkward.bundle, "in", "--explain", "out", cwd=tmp_path).returncode == 2

    pages = {p.relative_to(tmp_path / "out").as_posix(): Page(p) for p in tmp_path.rglob("*.html")}
    assert set(pages) == {"x/a.b.html", "y/a.b.html", "sky.html"}
    answered = pages["x/a.b.html"]
    assert f"the row of {AWKWARD}" in answered.text and "b" not in answered.tags
    assert re.search(r"yellow coating[01]\.\d\d1\s", answered.text)
    assert len(answered.addresses) == 2 and "Wavelet attention" in answered.text
    assert "No tongue was found" in pages["sky.html"].text
