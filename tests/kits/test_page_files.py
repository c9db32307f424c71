"""How the page gets its files: first visits, bad connections, uploads, updates and offline use."""

import json
import re
import shutil
import threading
from collections import Counter

import numpy as np
import pytest

from edge_tongue.assets import KITS
from edge_tongue.compiler.targets import app_files, web_page
from edge_tongue.compiler.targets.web_runtime import runtime_files
from edge_tongue.runtime.bundle import Bundle
from tests.kits.expectations import ODD_NAME, moved_vectors
from tests.kits.pages import choose, headlines, ready, saved, visit
from tests.kits.server import serving
from tests.kits.tools import call, program

# Resolves when the page has finished with the bundle that it found at this visit.
CHECKED = """async () => {
    const name = `edge-tongue ${location.href}`;
    await new Promise((resolve) => setTimeout(resolve));
    await navigator.locks.request(name, () => {});
}"""


def parts_of(bundle, name):
    listed = json.loads((bundle / "files.json").read_bytes())["parts"]
    return [f"/app/{part['url']}" for part in listed if f"/{name}-" in part["url"]]


def half_of(*paths):
    """A file that is half uploaded: it arrives with no error."""
    return lambda path, content: content[: len(content) // 2] if path in paths else content


def fails_to_load(page):
    page.locator("#retry").wait_for()
    assert all(text.strip() for text in page.locator("button:visible").all_inner_texts())
    assert page.locator(".answer").count() == 0 and not page.is_visible("#choose")
    return page.inner_text("#advice")


def test_one_small_visit_makes_the_page_work_offline(page, page_bundle, photo):
    with serving(page_bundle) as site:
        visit(page, site.url)
        saved(page)
        devtools = page.context.new_cdp_session(page)
        obstacles = devtools.send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert {obstacle["errorId"] for obstacle in obstacles} <= {"in-incognito"}
    assert sum(site.sent) <= 7e6  # this model is about as large as a compressed one
    assert {n for path, n in Counter(site.asked).items() if "/packed/" in path} == {1}
    uploaded = re.search(r"rsync -a (.*) HOST", (page_bundle / "README.md").read_text("utf-8"))[1]
    assert {path.split("/")[2] or "index.html" for path in site.asked} <= set(uploaded.split())

    devtools.send("Network.clearBrowserCache")
    visit(page, f"{site.url}index.html?from=link")
    choose(page, photo)
    assert headlines(page) == ["red", "Not sure"]

    page.evaluate("caches.keys().then((names) => caches.delete(names[0]))")
    page.click("summary")
    page.get_by_text("not saved for use offline").wait_for()


def test_a_download_shows_progress_and_goes_on_where_it_was_cut(page, page_bundle):
    last, released = parts_of(page_bundle, "stream_onnx")[-1], threading.Event()

    def held_and_cut(path, content):
        return content if path != last or not released.wait() else None

    with serving(page_bundle) as site:
        site.change = held_and_cut
        try:
            page.goto(site.url)
            page.locator("#status", has_text=re.compile(r"[1-9]\.\d of \d\.\d MB")).wait_for()
            assert 0 < page.evaluate("progress.position") < 1
        finally:
            released.set()
        assert "The download stopped" in fails_to_load(page)
        page.get_by_text("中文").click()
        assert not re.search("[A-Za-z]", page.inner_text("#advice"))

        page.context.new_cdp_session(page).send("Network.clearBrowserCache")
        site.change, site.asked = half_of(), []
        page.click("#retry")
        page.get_by_text("已就绪。").wait_for()
    assert [path for path in site.asked if re.search("stream_onnx|runtime", path)] == [last]


@pytest.mark.parametrize("name", ["worker_js", "runtime"])
def test_a_first_visit_during_an_upload_runs_nothing_and_recovers(page, page_bundle, name):
    with serving(page_bundle) as site:
        site.change = half_of(parts_of(page_bundle, name)[0])
        page.goto(site.url)
        assert "ry again" in fails_to_load(page)
        site.change = half_of()
        page.click("#retry")
        ready(page)


def test_a_first_visit_never_mixes_two_models(page, page_bundle, oddly_named, photo):
    """The new class names are there already, and in place of the new model is the old one."""
    new, old = (parts_of(bundle, "stream_onnx") for bundle in (page_bundle, oddly_named.bundle))
    old_content = {
        ours: (oddly_named.bundle / theirs.removeprefix("/app/")).read_bytes()
        for ours, theirs in zip(new, old, strict=False)
    }
    with serving(page_bundle) as site:
        site.change = old_content.get
        page.goto(site.url)
        assert "middle of an update" in fails_to_load(page)
        site.folder, site.change = oddly_named.bundle, half_of()  # the upload is undone
        page.click("#retry")
        ready(page)
    choose(page, photo)
    assert headlines(page) == [ODD_NAME]


def test_another_bundle_replaces_the_saved_one_only_when_whole(
    page, page_bundle, oddly_named, photo
):
    def reload_and_answer():
        with page.expect_response(re.compile("files.json")):
            page.reload()
        ready(page)
        page.evaluate(CHECKED)
        choose(page, photo)
        return headlines(page)

    with serving(oddly_named.bundle) as site:
        visit(page, site.url)
        saved(page)
        site.folder, site.asked = page_bundle, []
        new_page = json.loads((page_bundle / "files.json").read_bytes())["pages"][0]["part"]
        site.change = half_of(f"/app/{new_page}", "/app/", "/app/service-worker.js")
        assert reload_and_answer() == [ODD_NAME] and not page.is_visible("#update")
        update = (
            "navigator.serviceWorker.ready.then((r) => r.update()).then(() => '', (e) => e.name)"
        )
        assert page.evaluate(update) == "TypeError", "half a service worker is not installed"

        site.change, loads = half_of(), []
        page.on("load", loads.append)
        page.reload()
        while len(loads) < 2:  # the second is the page's own doing
            page.wait_for_event("load")
        ready(page)
        choose(page, photo)
        assert headlines(page) == ["red", "Not sure"]
    assert not [path for path in site.asked if "runtime" in path], "it has not changed"
    kept = "caches.keys().then(([name]) => caches.open(name)).then((cache) => cache.keys())"
    urls = page.evaluate(f"{kept}.then((requests) => requests.map(({{ url }}) => url))")
    assert sum("/stream_onnx-" in url for url in urls) == len(parts_of(page_bundle, "stream_onnx"))


def test_an_update_does_not_reload_under_the_file_picker(page, page_bundle, oddly_named, photo):
    picking = threading.Event()
    with serving(oddly_named.bundle) as site:
        visit(page, site.url)
        saved(page)
        site.folder = page_bundle
        site.change = lambda path, content: ("files.json" in path and picking.wait(), content)[1]
        try:
            page.reload()
            with page.expect_file_chooser() as picker:
                page.click("#choose")
        finally:
            picking.set()
        page.locator("#update").wait_for()
        picker.value.set_files(photo)
        assert headlines(page) == [ODD_NAME]
        page.click("#update")
        page.locator("#update").wait_for(state="hidden")
        ready(page)
        assert len(choose(page, photo)["tasks"]) == 2


def test_a_runtime_that_miscomputes_gives_no_answer(page, page_bundle, tmp_path):
    folder = shutil.copytree(page_bundle, tmp_path / "web")
    vectors = json.dumps(moved_vectors(page_bundle, wrong=(0.2, 0.2, 0.2))).encode()
    model = app_files.needed(Bundle(folder)) | {"selftest/cases.json": vectors}
    for name, content in web_page.page_files(model, runtime_files()).items():
        (folder / name).write_bytes(content)
    with serving(folder) as site:
        page.goto(site.url)
        assert "The self-test failed" in fails_to_load(page)
    page.get_by_text("中文").click()
    assert page.inner_text("#advice").startswith("自检未通过")


def test_the_pages_decoder_reads_what_export_compresses(tmp_path):
    rng = np.random.default_rng(0)
    noise = rng.bytes(70_000)
    contents = [b"", b"a", b"a" * 100_000, noise + b"x" + noise, (KITS / "mobile.md").read_bytes()]
    contents.append(rng.standard_normal(20_000, np.float32).round(2).tobytes())
    cases = [(content, floats) for content in contents for floats in (False, True)]
    for number, (content, floats) in enumerate(cases):
        (tmp_path / f"{number}-{len(content)}").write_bytes(web_page.compressed(content, floats))
    shutil.copy(KITS / "web/page/lzma.js", tmp_path / "lzma.mjs")
    (tmp_path / "all.mjs").write_text(
        'import fs from "node:fs"; import { unlzma } from "./lzma.mjs";\n'
        "for (const file of process.argv.slice(2))\n"
        '  fs.writeFileSync(file, unlzma(fs.readFileSync(file), Number(file.split("-").pop())));'
    )
    files = [tmp_path / f"{number}-{len(content)}" for number, (content, _) in enumerate(cases)]
    call(program("node"), tmp_path / "all.mjs", *files)
    assert [file.read_bytes() for file in files] == [content for content, _ in cases]
