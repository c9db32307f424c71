"""The pages in a browser, on a phone's screen."""

import re

import pytest

from tests.kits.tools import absent, program
from tests.report.conftest import PAGES
from tests.report.reading import Page, content

_OFF_THE_SCREEN = """[...document.querySelectorAll("th, td, img, p, h1")]
    .filter((part) => part.getBoundingClientRect().right > innerWidth)
    .map((part) => part.textContent || part.alt)"""
_FIGURES = """[...document.querySelectorAll("img[src^='data:image/svg']")]
    .map((image) => [image.src, image.width / image.naturalWidth])"""


@pytest.fixture(scope="module")
def phone():
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        absent("playwright, of the dev extra,")
    with sync_playwright() as playwright:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-gpu"]
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=flags)
        yield browser.new_page(viewport={"width": 390, "height": 844})


@pytest.mark.parametrize(
    ("kind", "lang"), [*((kind, "zh") for kind in PAGES), ("export", "en"), ("evaluate", "en")]
)
def test_nothing_is_off_the_screen_and_the_plots_can_be_read(kind, lang, phone, page_of):
    phone.goto(page_of(kind, lang).as_uri())
    assert phone.evaluate(_OFF_THE_SCREEN) == []
    for address, scale in phone.evaluate(_FIGURES):
        points = re.findall(r"font(?:-size)?: ([\d.]+)px", content(address).decode())
        assert points or "<image" in content(address).decode()
        assert all(float(size) * 4 / 3 * scale >= 9 for size in points)


@pytest.mark.parametrize("name", ["confusion.csv", "roc.svg"])
def test_a_click_saves_the_file(name, phone, page_of):
    phone.goto(page_of("evaluate", "zh").as_uri())
    with phone.expect_download() as download:
        phone.click(f"a[download='{name}']")
    assert download.value.suggested_filename == name
    saved = download.value.path().read_bytes()
    assert saved == content(Page(page_of("evaluate", "zh")).downloads[name])
    assert "湿热质".encode() in saved
