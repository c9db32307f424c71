"""The web bundle in Chromium, at the size of a phone. Screenshots go to --basetemp."""

import base64
import json
import os
import shutil
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

import edge_tongue
from edge_tongue.data.labels.constitutions import ATTRIBUTES, CLASSES, constitution
from edge_tongue.runtime.outcomes import NOTICE, Outcome
from tests.kits.expectations import (
    ODD_NAME,
    assert_is_a_benchmark,
    assert_read_as_python_does,
    assert_same_as_python,
    miscomputing,
)
from tests.kits.tools import absent, program

PHONE = {"viewport": {"width": 375, "height": 740}, "is_mobile": True, "has_touch": True}
PREDICT = """async (encoded) => {
    window.call ??= (await import("./model.js")).startModel();
    const file = new Blob([Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0))]);
    return call("predict", await createImageBitmap(file));
}"""


@dataclass
class Site:
    folder: object
    url: str = ""
    asked: list = field(default_factory=list)


@contextmanager
def serving(folder):
    """Under a path, as a project's pages are. ``folder`` may be changed meanwhile."""
    site = Site(folder)

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            site.asked.append(path)
            self.directory = str(site.folder)
            return super().translate_path(path.removeprefix("/app"))

        def log_message(self, *arguments):
            pass

        def handle(self):
            with suppress(ConnectionError):  # a browser may drop a download
                super().handle()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        site.url = f"http://127.0.0.1:{server.server_port}/app/"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()


@pytest.fixture(scope="module")
def browser(photo, tmp_path_factory):
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        absent("playwright, of the dev extra,")
    program("npm")
    film = tmp_path_factory.mktemp("camera") / "tongue.mjpeg"
    Image.open(photo).resize((480, 480)).save(film, "JPEG", quality=95)
    flags = [
        "--use-fake-device-for-media-stream=fps=5",
        f"--use-file-for-fake-video-capture={film}",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--disable-gpu",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=flags)


@pytest.fixture
def page(browser):
    """No test may end with an uncaught error, or with a request to another host."""
    with browser.new_context(**PHONE, locale="en-GB") as context:
        context.set_default_timeout(120_000)
        faults = []
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda r: "//127.0.0.1:" in r.url or faults.append(r.url))
        context.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        yield context.new_page()
    assert not faults


def visit(page, url):
    page.goto(url)
    page.get_by_text("Ready. Photos stay").wait_for()


def choose(page, file):
    """The label or the advice that the page then shows."""
    page.set_input_files("#file", file)
    return page.locator("#label:visible, #advice:visible").text_content()


def test_real_photos_get_pythons_answer(page, any_bundle, repacked, pictures):
    files = [pictures.folder / f"{index}.png" for index in range(len(pictures.arrays))]
    with serving(repacked(any_bundle, "web")) as site:
        visit(page, site.url)
        answers = [page.evaluate(PREDICT, base64.b64encode(f.read_bytes()).decode()) for f in files]
    assert_same_as_python(any_bundle, pictures, answers)


def test_saved_photos_get_pythons_answer(page, oddly_named, saved_photos):
    answers = []
    with serving(oddly_named.bundle) as site:
        visit(page, site.url)
        for file in saved_photos:
            shown = choose(page, file)
            x, y, width, height = (
                int(page.get_attribute("#box", name)) for name in ("x", "y", "width", "height")
            )
            ok, unreadable = page.is_visible("#label"), "cannot read" in shown
            status = "ok" if ok else "error" if unreadable else shown
            box = [x, y, x + width, y + height]
            answers.append(
                {"status": status, "label": shown if ok else None, "box": box, "message": shown}
            )
    assert_read_as_python_does(oddly_named.bundle, saved_photos, answers)


def test_the_camera_gives_an_answer_in_both_languages(page, oddly_named, tmp_path):
    def look(name):
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
        page.screenshot(path=tmp_path / f"{name}.png", full_page=True)

    page.context.grant_permissions(["camera"])
    with serving(oddly_named.bundle) as site:
        visit(page, site.url)
        assert page.inner_text("#notice") == NOTICE
        assert page.inner_text("#note") == "synthetic demo"
        page.get_by_text("Use the camera").click()
        page.locator("#shutter").wait_for()
        assert page.is_visible("#guide")
        track = page.evaluate_handle("video.srcObject.getTracks()[0]")
        look("camera")
        page.click("#shutter")
        assert page.locator("#label:visible").text_content() == ODD_NAME
        assert track.evaluate("track => track.readyState") == "ended"
        assert page.locator("b").count() == 0
        assert page.locator("#probabilities .name").all_inner_texts()[0] == ODD_NAME
        assert page.locator("#attributes .name").all_inner_texts() == list(ATTRIBUTES)
        look("english")

        page.get_by_text("中文").click()
        assert "平和质" in page.locator("#probabilities .name").all_inner_texts()
        assert page.inner_text("#label") == ODD_NAME
        look("chinese")

        Image.new("RGB", (400, 300), (70, 110, 160)).save(tmp_path / "wall.png")
        assert choose(page, tmp_path / "wall.png") == Outcome.NO_TONGUE.advice["zh"]
        assert page.locator(".bars .name").count() == 0
        look("retake")

        text = page.evaluate("import('./text.js').then((m) => [m.TEXT, [...m.CHINESE_NAMES]])")
    words, names = text[0], dict(text[1])
    assert words["en"].keys() == words["zh"].keys()
    assert [constitution(names[name]) for name in CLASSES] == list(CLASSES)
    assert names.keys() >= set(ATTRIBUTES)


def test_the_page_times_the_model_and_the_report_takes_it(page, oddly_named, tmp_path):
    with serving(oddly_named.bundle) as site:
        visit(page, site.url)
        page.click("summary")
        page.click("#benchmark")
        printed = page.locator("#timing", has_text="latency_ms").text_content()
    assert_is_a_benchmark(oddly_named.bundle, json.loads(printed), runs=30)

    (tmp_path / "phone.json").write_text(printed)
    report = shutil.copy(oddly_named.report, tmp_path / "index.html")
    edge_tongue.report_benchmarks(report, [tmp_path / "phone.json"])
    with serving(tmp_path) as site:
        page.goto(site.url)
    shown = page.inner_text("body")
    assert json.loads(printed)["hardware"] in shown
    assert "None" not in shown
    assert ODD_NAME in shown
    assert page.locator("b").count() == 0


def test_after_one_visit_the_page_works_offline(page, oddly_named, photo):
    with serving(oddly_named.bundle) as site:
        visit(page, site.url)
        devtools = page.context.new_cdp_session(page)
        obstacles = devtools.send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert {obstacle["errorId"] for obstacle in obstacles} <= {"in-incognito"}
    assert site.asked.count("/app/model.onnx") == 1
    assert not [path for path in site.asked if "classifier" in path or not path.startswith("/app/")]
    devtools.send("Network.clearBrowserCache")
    for address in (site.url, f"{site.url}index.html?from=link"):
        visit(page, address)
        assert choose(page, photo) == ODD_NAME
    page.click("#camera")  # which the user has not allowed
    page.get_by_text("The camera did not start").wait_for()


def test_another_bundle_replaces_the_kept_one_only_when_whole(
    page, oddly_named, bundle, repacked, photo, tmp_path
):
    other = repacked(bundle, "web")
    half_uploaded = shutil.copytree(other, tmp_path / "half")
    shutil.copyfile(oddly_named.bundle / "model.json", half_uploaded / "model.json")
    update = """async () => {
        const { installing } = await (await navigator.serviceWorker.ready).update();
        while (installing && installing.state !== "redundant" && installing.state !== "activated") {
            await new Promise((resolve) => (installing.onstatechange = resolve));
        }
        return installing?.state;
    }"""
    with serving(oddly_named.bundle) as site:
        visit(page, site.url)
        assert choose(page, photo) == ODD_NAME
        site.folder = half_uploaded
        (half_uploaded / "offline-files.js").touch()
        assert page.evaluate(update) == "redundant"

        site.folder = other
        for file in other.rglob("*"):
            os.utime(file, (1e9, 1e9))  # whatever the files' dates say
        loads = []
        page.on("load", loads.append)
        page.reload()
        while len(loads) < 2:  # the second is the page's own doing
            page.wait_for_event("load")
        page.get_by_text("Ready. Photos stay").wait_for()
        assert choose(page, photo) == "Damp-heat"
        assert len(page.evaluate("caches.keys()")) == 1


def test_a_runtime_that_miscomputes_gives_no_answer(page, oddly_named, photo, tmp_path):
    folder = miscomputing(oddly_named.bundle, shutil.copytree(oddly_named.bundle, tmp_path / "web"))
    with serving(folder) as site:
        page.goto(site.url)
        assert "The self-test failed" in choose(page, photo)
        assert not page.is_visible("#label")
