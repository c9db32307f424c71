"""Puts the web page together, so that a browser can check every file of it before use.

============== ====================================================================================
``index.html`` holds the style, ``start.js``, and the hash of each part that this page needs
``packed/``    the parts, named by their content, so that an upload never changes one. A script is
               one part. The model and the runtime are compressed and cut into several, which gives
               progress, and lets a download go on where it stopped, with any static server
``files.json`` what a saved page must fetch to become this one. Pages of earlier exports read it,
               so its keys must stay
============== ====================================================================================
"""

import json
import lzma
from collections.abc import Mapping
from contextlib import suppress
from string import Template
from typing import Any

from edge_tongue.assets import KITS
from edge_tongue.compiler.target import files_of
from edge_tongue.compiler.targets.web_runtime import SCRIPT, WASM, cache_folder, integrity
from edge_tongue.runtime.bundle import checksum
from edge_tongue.runtime.output import write_atomically

_PART = 256 * 1024
_AS_THEY_ARE = ("README.md", "app.webmanifest", "icon.svg", "service-worker.js")
_TYPES = {
    "./": "text/html; charset=utf-8",
    "app.webmanifest": "application/manifest+json",
    "icon.svg": "image/svg+xml",
}


def fixed_files() -> dict[str, bytes]:
    """Those that are the same in every bundle."""
    return {name: (KITS / "web" / "page" / name).read_bytes() for name in _AS_THEY_ARE}


def page_files(model: Mapping[str, bytes], runtime: Mapping[str, bytes]) -> dict[str, bytes]:
    """``model`` holds the files that the JavaScript module reads. ``runtime`` is ONNX Runtime."""
    sources = files_of(KITS / "web" / "page") | files_of(KITS / "web" / "module", "js")
    sources[f"onnxruntime/{SCRIPT}"] = runtime[SCRIPT]
    written: dict[str, bytes] = {}
    parts: dict[str, dict[str, Any]] = {}

    def part(name: str, content: bytes) -> dict[str, Any]:
        # Some hosts rewrite scripts and pages, and none rewrites a .bin.
        url = f"packed/{name.rpartition('/')[2].replace('.', '_')}-{checksum(content)[:16]}.bin"
        written[url] = content
        parts[url] = {"url": url, "bytes": len(content), "integrity": integrity(content, "sha256")}
        return parts[url]

    def packed(name: str, content: bytes, small: bytes = b"") -> dict[str, Any]:
        small = small or compressed(content, floats=name.endswith(".onnx"))
        pieces = [part(name, small[at : at + _PART]) for at in range(0, len(small), _PART)]
        return {"size": len(content), "parts": pieces}

    modules = [n for n in sources if n.endswith(".js") and n not in (*_AS_THEY_ARE, "start.js")]
    listed: dict[str, Any] = {
        "scripts": {name: part(name, sources[name]) for name in modules},
        "packed": {
            "runtime": packed("runtime", runtime[WASM], _compressed_once(runtime[WASM])),
            **{name: packed(name, content) for name, content in model.items()},
        },
    }
    version = checksum(json.dumps(listed).encode() + b"".join(sources.values()))[:16]
    index = _index(sources, {"version": version, **listed})
    copies = {**sources, "./": index}
    pages = [
        {"url": url, "type": kind, "part": part("page", copies[url])["url"]}
        for url, kind in _TYPES.items()
    ]
    update = json.dumps({"version": version, "parts": list(parts.values()), "pages": pages})
    return written | {"index.html": index, "files.json": update.encode()}


def _index(sources: Mapping[str, bytes], files: Mapping[str, Any]) -> bytes:
    # A browser hashes inline text after it has made its line endings \n.
    html, style, script = (
        sources[name].decode().replace("\r\n", "\n")
        for name in ("index.html", "style.css", "start.js")
    )
    filled = Template(html).substitute(
        style=style,
        script=script,
        style_hash=integrity(style.encode(), "sha256"),
        script_hash=integrity(script.encode(), "sha256"),
        files=json.dumps(files),
    )
    return filled.encode()


def compressed(content: bytes, floats: bool = False) -> bytes:
    """In the .lzma format, which the page's ``lzma.js`` reads. ``floats`` suits 4-byte values."""
    context = {"lc": 0, "lp": 2, "pb": 2} if floats else {"lc": 3, "lp": 0, "pb": 0}
    return lzma.compress(content, lzma.FORMAT_ALONE, filters=[{"id": lzma.FILTER_LZMA1, **context}])


def _compressed_once(content: bytes) -> bytes:
    """The runtime takes seconds to compress, and is the same at every export."""
    path = cache_folder() / f"{checksum(content)[:16]}.lzma"
    with suppress(OSError, lzma.LZMAError):
        if lzma.decompress(small := path.read_bytes(), lzma.FORMAT_ALONE) == content:
            return small
    small = compressed(content)
    with suppress(OSError):
        write_atomically(path, small, private=False)
    return small
