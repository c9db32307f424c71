"""Gets the one release of onnxruntime-web that a web bundle carries.

The user's own npm fetches it, from whatever registry it is set up for, and it is then cached. No
byte is used before the package has matched the hash below, and none of it is run here.
"""

import base64
import hashlib
import io
import logging
import os
import shutil
import subprocess
import tarfile
from contextlib import suppress
from importlib import resources
from pathlib import Path
from tempfile import TemporaryDirectory

from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.output import write_atomically

log = logging.getLogger(__name__)

VERSION = "1.31.1"
PACKAGE = f"onnxruntime-web@{VERSION}"
ARCHIVE = f"onnxruntime-web-{VERSION}.tgz"
# What `npm view PACKAGE dist.integrity` prints.
_INTEGRITY = (
    "sha512-5GeH+bWQ+HxM10z7erGlsWqryrwMbSvm/1tkIsKTT48g"
    "0fI19VXVVC435t4t7VsPdSQeS7NmuZPXrQ73k82URw=="
)
SCRIPT, WASM = "ort.js", "ort-wasm-simd-threaded.wasm"
_MEMBERS = {
    "package/dist/ort.wasm.bundle.min.mjs": SCRIPT,
    f"package/dist/{WASM}": WASM,
}
LICENCES = ("LICENSE", "ThirdPartyNotices.txt")
_MOST_BYTES = 100_000_000
_TIMEOUT = 600  # seconds


def runtime_files(given: Path | None = None) -> dict[str, bytes]:
    """By name. ``given`` is the package's archive, for a machine with no npm or no network."""
    archive = _verified(given) if given else _cached(cache_folder() / ARCHIVE)
    with tarfile.open(fileobj=io.BytesIO(archive), mode="r|gz") as tar:
        files = {
            _MEMBERS[member.name]: content.read()
            for member in tar
            if member.name in _MEMBERS and (content := tar.extractfile(member))
        }
    # The npm package leaves these out. The Python package is built from the same source.
    licences = resources.files("onnxruntime")
    return files | {n: (licences / n).read_bytes() for n in LICENCES}


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "edge-tongue")


def integrity(content: bytes, algorithm: str = "sha512") -> str:
    """A hash as npm and browsers write it."""
    return f"{algorithm}-{base64.b64encode(hashlib.new(algorithm, content).digest()).decode()}"


def _cached(path: Path) -> bytes:
    with suppress(InputError):
        return _verified(path)
    archive = _fetched()
    with suppress(OSError):  # with no cache, the next export fetches it again
        write_atomically(path, archive, private=False)
    return archive


def _fetched() -> bytes:
    npm = shutil.which("npm")
    if not npm:
        raise _unavailable("npm is not installed")
    log.info("Fetching %s with npm, once.", PACKAGE)
    flags = ["--ignore-scripts", "--prefer-offline", "--fetch-retries=0", "--loglevel=error"]
    with TemporaryDirectory() as folder:
        command = [npm, "pack", PACKAGE, *flags]
        try:
            subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=_TIMEOUT)
        except subprocess.TimeoutExpired as error:
            raise _unavailable(f"npm did not finish in {_TIMEOUT} seconds") from error
        except subprocess.CalledProcessError as error:
            reason = error.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise _unavailable(f"npm could not fetch it ({reason})") from error
        return _verified(Path(folder, ARCHIVE))


def _verified(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            archive = file.read(_MOST_BYTES)
    except OSError as error:
        raise _unavailable(f"{path} cannot be read ({error.strerror})") from error
    if integrity(archive) != _INTEGRITY:
        raise _unavailable(f"{path} is another file, or a damaged copy")
    return archive


def _unavailable(reason: str) -> InputError:
    return InputError(
        f"A web bundle carries {PACKAGE}, and {reason}. On a machine with npm and a network, run "
        f"`npm pack {PACKAGE}`, then export with `--web-runtime {ARCHIVE}`."
    )
