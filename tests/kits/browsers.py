"""Starts browsers on the page. The benchmarks use these too."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.kits.server import serving
from tests.kits.tools import HERE, absent, program

PHONE = {"viewport": {"width": 375, "height": 553}, "is_mobile": True, "has_touch": True}
INSECURE_HOST = "page.test"
"""A name for this machine that, unlike its address, a browser does not trust."""
_FLAGS = [
    f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-gpu",
    "--no-proxy-server",
]
_FIREFOX = {"network.dns.disabled": True, "network.proxy.type": 0, "intl.accept_languages": "en"}
_TIME_LIMIT = 600  # seconds


@contextmanager
def chromium(film=None):
    """``film`` is an .mjpeg or .y4m file for its camera."""
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        absent("playwright, of the dev extra,")
    camera = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={film}"]
    with sync_playwright() as playwright:
        flags = _FLAGS + camera * bool(film)
        yield playwright.chromium.launch(executable_path=program("chromium"), args=flags)


def in_browser(name, bundle, files, live=None):
    """What the page shows for each file, and for a camera that sees the file ``live``."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as made, serving(bundle) as site:
        folder = Path(made)
        names = {file: f"{n}{file.suffix}" for n, file in enumerate({*files, live} - {None})}
        for file, link in names.items():
            (folder / link).symlink_to(file.resolve())
        listed = {"files": [names[file] for file in files], "live": names.get(live)}
        (folder / "list.json").write_text(json.dumps(listed))
        site.others = {"photos": folder, "drivers": HERE / "drivers"}
        url = site.url.replace("/app/", "/drivers/harness.html")
        environment = {"PATH": os.environ["PATH"], "HOME": made, "LANG": "C.UTF-8"}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = [*_command(name, folder), url]
        with subprocess.Popen(command, env=environment, start_new_session=True, **quiet) as browser:
            try:
                result = json.loads(site.posted.get(timeout=_TIME_LIMIT))
            finally:
                os.killpg(browser.pid, signal.SIGTERM)
    assert "error" not in result, result
    return result


def _command(name, folder):
    if name == "Chromium":
        own = ["--headless", "--no-first-run", f"--user-data-dir={folder}/profile", *_FLAGS]
        return [program("chromium"), *own, *["--no-sandbox"] * (os.geteuid() == 0)]
    if name == "Firefox":
        lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in _FIREFOX.items())
        (folder / "user.js").write_text("".join(lines))
        return [program("firefox-esr"), "--headless", "--no-remote", "--profile", folder]
    found = sorted(Path("/usr/lib").glob("*/webkit2gtk-4.*/MiniBrowser")) or absent("WebKitGTK")
    return [program("xvfb-run"), "--auto-servernum", found[0]]
