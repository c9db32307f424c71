"""The page's answers, camera and languages, in Chromium on a small phone's screen."""

import json
import shutil

import pytest
from PIL import Image, ImageEnhance

import edge_tongue
from edge_tongue.data.labels.constitutions import ATTRIBUTES, CHINESE
from edge_tongue.runtime.outcomes import NOTICE, Outcome
from tests.kits.browsers import INSECURE_HOST
from tests.kits.expectations import (
    ODD_NAME,
    assert_is_a_benchmark,
    assert_read_as_python_does,
    assert_same,
    in_python,
)
from tests.kits.pages import choose, headlines, ready, visit
from tests.kits.server import serving

WALL = Image.new("RGB", (400, 300), (70, 110, 160))
SHOW = """async (name) => {
    window.fake ??= driver.fakeCamera(window);
    fake.picture = await createImageBitmap(await (await fetch(`/photos/${name}`)).blob());
}"""


@pytest.fixture
def site(page, page_bundle, photo, tmp_path):
    """The page, ready, with a fake camera that shows a wall. ``SHOW`` changes that."""
    tongue = Image.open(photo)
    pictures = {
        "wall": WALL,
        "tongue": tongue,
        "dark": ImageEnhance.Brightness(tongue).enhance(0.12),
    }
    for name, picture in pictures.items():
        picture.save(tmp_path / f"{name}.png")
    with serving(page_bundle) as site:
        site.others = {"photos": tmp_path}
        visit(page, site.url)
        page.evaluate(SHOW, "wall.png")
        yield site


def is_on_the_first_screen(page, selector):
    """Between the top and the buttons, with no scrolling."""
    limit = page.locator("#actions").bounding_box()["y"]
    boxes = [found.bounding_box() for found in page.locator(selector).all()]
    assert boxes and page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, 375]
    return all(box["y"] >= 0 and box["y"] + box["height"] <= limit for box in boxes)


def test_real_photos_get_pythons_answer(page, any_bundle, repacked, pictures):
    files = [pictures.folder / f"{index}.png" for index in range(len(pictures.arrays))]
    with serving(repacked(any_bundle, "web")) as site:
        visit(page, site.url)
        answers = [choose(page, file) for file in files]
    assert_same(answers, in_python(any_bundle, pictures.arrays))


def test_saved_photos_get_pythons_answer_for_every_task(page, site, page_bundle, saved_photos):
    answers = [choose(page, file) for file in saved_photos]
    assert_read_as_python_does(page_bundle, saved_photos, answers)
    assert {len(answer["tasks"]) for answer in answers} == {0, 2}


def test_an_answer_that_is_not_sure_has_no_class_as_its_headline(page, site, photo):
    choose(page, photo)
    assert page.locator(".task").all_inner_texts() == ["body", "coating"]
    assert headlines(page) == ["red", "Not sure"]
    assert page.inner_text(".unsure .likeliest").split()[::3] == ["yellow", "other"]
    assert page.is_visible("#unsure") and is_on_the_first_screen(page, ".answer")


def test_chinese_stays_and_covers_errors_and_only_the_runs_own_names(page, site, photo, tmp_path):
    page.get_by_text("中文").click()
    page.reload()
    page.get_by_text("已就绪。").wait_for()
    choose(page, photo)
    assert headlines(page) == ["red", "不确定"], "red is also the name of a built-in attribute"
    assert page.locator(".task").all_inner_texts() == ["舌色", "coating"]
    assert "暗" in page.locator("#probabilities .name").all_inner_texts()

    choose(page, tmp_path / "wall.png")
    assert page.inner_text("#advice") == Outcome.NO_TONGUE.advice["zh"]
    assert page.locator(".bars .name").count() == 0 and is_on_the_first_screen(page, "#advice")
    (tmp_path / "text.jpg").write_text("not a photo")
    choose(page, tmp_path / "text.jpg")
    assert "无法读取" in page.inner_text("#advice")
    page.get_by_text("English").click()
    assert "cannot read" in page.inner_text("#advice")

    words = page.evaluate(
        "(s) => import(URL.createObjectURL(new Blob([s], {type: 'text/javascript'})))"
        ".then(({TEXT}) => [TEXT.en, TEXT.zh].map(Object.keys))",
        (edge_tongue.assets.KITS / "web/page/text.js").read_text("utf-8"),
    )
    assert words[0] == words[1]


def test_chromiums_own_camera_takes_the_photo_by_itself(page, oddly_named):
    page.context.grant_permissions(["camera"])
    with serving(oddly_named.bundle) as site:
        visit(page, site.url)
        assert (page.inner_text("#notice"), page.inner_text("#note")) == (NOTICE, "synthetic demo")
        page.evaluate("void (video.onplaying = () => ([track] = video.srcObject.getTracks()))")
        page.get_by_text("Use the camera").click()
        assert headlines(page) == [ODD_NAME] and page.locator("b").count() == 0
    assert page.evaluate("track.readyState") == "ended"
    assert page.is_visible("#photo") and is_on_the_first_screen(page, ".answer")
    assert page.locator("#attributes .name").all_inner_texts() == list(ATTRIBUTES)
    page.get_by_text("中文").click()
    assert headlines(page) == [ODD_NAME]


def test_the_live_view_draws_the_outline_and_gives_advice(page, site, page_bundle, tmp_path):
    page.click("summary")
    page.uncheck("#automatic")
    page.click("#camera")
    page.locator("#shutter:enabled").wait_for()
    assert page.is_visible("#guide") and "fill the outline" in page.inner_text("#hint")

    page.evaluate(SHOW, "dark.png")
    page.get_by_text(Outcome.TOO_DARK.advice["en"]).wait_for()
    page.evaluate(SHOW, "tongue.png")
    page.get_by_text("Take the photo now").wait_for()
    drawn = page.evaluate(
        "(({x, y, width: w, height: h}) => [x, y, x + w, y + h])(outline.getBBox())"
    )
    frame = Image.open(tmp_path / "tongue.png").resize((640, 480))
    assert drawn == pytest.approx(list(in_python(page_bundle, [frame])[0]["box"]), abs=20)
    assert not page.is_visible("#guide") and not page.is_visible("#photo")

    page.evaluate(SHOW, "wall.png")
    page.locator("#guide").wait_for()
    assert page.get_attribute("#outline", "d") == ""
    page.check("#automatic")
    page.evaluate(SHOW, "tongue.png")
    assert headlines(page) == ["red", "Not sure"]


def test_a_double_tap_on_the_shutter_keeps_the_photo(page, site):
    page.click("#camera")
    page.locator("#shutter:enabled").wait_for()
    place = page.locator("#shutter").bounding_box()
    page.clock.install(time=0)
    page.clock.pause_at(1000)  # so the second tap is at once, however slow this machine is
    for _ in range(2):
        page.touchscreen.tap(place["x"] + 20, place["y"] + 20)
    page.clock.resume()
    page.get_by_text("No tongue was found").wait_for()
    assert page.is_visible("#photo") and page.evaluate("fake.tracks.length") == 1
    page.click("#camera")
    page.locator("#shutter:enabled").wait_for()


def test_the_camera_can_be_switched_and_closed_and_may_fail(page, site):
    def live_cameras():
        page.locator("#shutter:enabled").wait_for()
        tracks = "fake.tracks.filter((track) => track.readyState === 'live')"
        return page.evaluate(f"{tracks}.map((track) => track.getSettings().deviceId)")

    page.click("#camera")
    assert live_cameras() == ["front"]
    page.evaluate("fake.faults.back = 'NotReadableError'")
    page.click("#flip")
    page.get_by_text("The other camera did not start").wait_for()
    assert live_cameras() == ["front"]
    page.evaluate("fake.faults = {}")
    page.click("#flip")
    assert live_cameras() == ["back"] and page.locator(".mirrored").count() == 0

    page.get_by_text("Close the camera").click()
    assert page.evaluate("fake.tracks.every((track) => track.readyState === 'ended')")
    ready(page)
    page.click("#camera")
    live_cameras()
    page.evaluate("fake.tracks.at(-1).dispatchEvent(new Event('ended'))")
    page.get_by_text("The camera has stopped").wait_for()

    for fault, advice in [
        ("NotFoundError", "No camera was found"),
        ("NotReadableError", "Close other apps"),
        ("NotAllowedError", "Allow it in the browser's settings"),
    ]:
        page.evaluate("(fault) => (fake.faults = { front: fault, back: fault })", fault)
        page.click("#camera")
        page.get_by_text(advice).wait_for()
        assert ("settings" in page.inner_text("#advice")) == (fault == "NotAllowedError")
        assert is_on_the_first_screen(page, "#advice") and not page.is_visible("#hint")


def test_on_plain_http_photos_work_and_the_advice_is_https(page, page_bundle, photo):
    with serving(page_bundle) as site:
        visit(page, site.url.replace("127.0.0.1", INSECURE_HOST))
    page.click("#camera")
    assert "https" in page.inner_text("#advice") and "settings" not in page.inner_text("#advice")
    assert choose(page, photo)["tasks"][0]["label"] == "red"
    page.click("summary")
    assert "not saved for use offline" in page.inner_text("#about")


def test_the_page_times_the_model_and_the_report_takes_it(page, oddly_named, tmp_path):
    with serving(oddly_named.bundle) as site:
        visit(page, site.url)
        page.click("summary")
        page.click("#benchmark")
        with page.expect_download() as download:
            page.click("#timingFile")
    document = json.loads((file := download.value.path()).read_bytes())
    assert_is_a_benchmark(oddly_named.bundle, document, runs=30)
    assert page.inner_text("#timing").startswith("A photo takes") and "{" not in page.inner_text(
        "body"
    )

    report = shutil.copy(oddly_named.report, tmp_path / "index.html")
    edge_tongue.report_benchmarks(report, [file])
    with serving(tmp_path) as site:
        page.goto(site.url)
    shown = page.inner_text("body")
    assert document["hardware"] in shown
    assert "None" not in shown
    assert ODD_NAME in shown
    assert page.locator("b").count() == 0


def test_the_constitutions_have_their_chinese_names(bundle, released):
    names = json.loads((bundle / "model.json").read_bytes())["chinese"]
    assert names["Gentleness"] == CHINESE["Gentleness"] == "平和质"
    earlier = edge_tongue.Predictor(released(2) / "run").manifest
    assert set(earlier.classes) <= earlier.chinese.keys()
