"""The photo cache: arrays that were computed from a photo, in a file named by the photo's content.

An entry is renamed into place whole, and one that is missing or damaged is computed again. So
processes need no lock, and the folder may be deleted at any time.
"""

import atexit
import hashlib
import io
import logging
import math
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from errno import EDQUOT, ENOSPC
from functools import cache, cached_property
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from platformdirs import user_cache_path

from edge_tongue.progress import track
from edge_tongue.runtime.engines.engine import Engine
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.errors import InputError, PhotoError
from edge_tongue.runtime.output import write_atomically
from edge_tongue.runtime.parallel import ordered_map

log = logging.getLogger(__name__)

VERSION = 1
"""Raise it with any change to decoding, locating or cropping that changes an entry."""
PLACE, LIMIT = "EDGE_TONGUE_CACHE", "EDGE_TONGUE_CACHE_GB"
DEFAULT_GB, KEPT_DAYS = 32, 30
# Backup programs skip a folder that holds this file: https://bford.info/cachedir/
_TAG, _SIGNATURE = "CACHEDIR.TAG", b"Signature: 8a477f597d28d172789f06886806bc55\n"
_STARTED = time.time()

Arrays = Mapping[str, np.ndarray]


class PhotoCache:
    """Stores ``compute(photo, locator)``. A failure is never stored.

    ``settings`` must state all that the arrays depend on, other than the photo and the locator.
    """

    def __init__(
        self, compute: Callable[[Path, Engine | None], Arrays], settings: str, locator: bytes | None
    ) -> None:
        self.contents: dict[Path, str] = {}
        """The SHA-256 of each file that ``fill`` could read."""
        self._compute, self._graph, self._root = compute, locator, cache_folder()
        self.key = hashlib.sha256(f"{VERSION} {settings}".encode() + (locator or b"")).hexdigest()
        _open(self._root, size_limit())

    def fill(
        self, photos: Sequence[Path], names: Sequence[str], description: str
    ) -> Iterator[list[np.ndarray] | PhotoError]:
        """For each photo, the arrays called ``names``. The others can then be ``read``."""

        def fetch(photo: Path) -> list[np.ndarray] | PhotoError:
            try:
                if not (content := _content(photo)):
                    self._compute(photo, self._locator)  # the decoder's error names the cause
                    raise PhotoError(f"{photo} cannot be read.")
                self.contents[photo] = content
                with suppress(OSError):
                    os.utime(self._entry(photo))
                return self.read(photo, *names)
            except PhotoError as error:
                return type(error)(str(error))  # the traceback would keep the pixels in memory

        return track(ordered_map(fetch, photos), description, len(photos))

    def read(self, photo: Path, *names: str) -> list[np.ndarray]:
        # A damaged entry fails its CRC, or makes zipfile raise one of many types.
        with suppress(Exception), ZipFile(self._entry(photo)) as entry:
            return [np.load(io.BytesIO(entry.read(f"{name}.npy"))) for name in names]
        arrays = self._compute(photo, self._locator)
        if _content(photo) != self.contents[photo]:
            raise PhotoError(f"{photo} changed while it was in use. Run the command again.")
        np.savez(packed := io.BytesIO(), **arrays)  # type: ignore[arg-type]
        try:
            self._write(self._entry(photo), packed.getvalue())
        except OSError as error:
            raise _unwritable(self._root, error) from error
        return [arrays[name] for name in names]

    def _write(self, entry: Path, content: bytes) -> None:
        try:
            write_atomically(entry, content, private=True)
        except OSError as error:
            if error.errno in (ENOSPC, EDQUOT):
                evict(self._root, 0)
            write_atomically(entry, content, private=True)

    def _entry(self, photo: Path) -> Path:
        content = self.contents[photo]
        return self._root / content[:2] / f"{content[2:32]}-{self.key[:16]}.npz"

    @cached_property
    def _locator(self) -> Engine | None:
        return OrtEngine(self._graph, threads=1) if self._graph else None


def cache_folder() -> Path:
    """Created if need be. It is always a folder of its own, since files are deleted from it."""
    chosen = os.environ.get(PLACE)
    parent = Path(chosen).expanduser() if chosen else user_cache_path("edge-tongue", False)
    root = parent.absolute() / "photo-cache"
    try:
        if not (root / _TAG).exists():
            write_atomically(root / _TAG, _SIGNATURE, private=True)
        root.chmod(0o700)
    except OSError as error:
        if chosen:
            raise _unwritable(root, error) from error
        return _temporary_folder(root)  # a service or a container may have no home to write to
    return root


def size_limit() -> float:
    """In bytes."""
    given = os.environ.get(LIMIT) or DEFAULT_GB
    with suppress(ValueError):
        if float(given) >= 0:
            return float(given) * 1e9
    raise InputError(f'{LIMIT} must be a number of gigabytes, not "{given}".')


def evict(root: Path, limit: float, in_use_since: float = _STARTED) -> None:
    """Remove the entries that were unused for long, and the least recently used past ``limit``."""
    entries = []
    for file in root.glob("*/*"):
        with suppress(OSError):  # another process may have removed it
            entries.append((file.stat().st_mtime, file.stat().st_size, file))
    total, oldest = 0, time.time() - KEPT_DAYS * 86400
    for used, size, file in sorted(entries, reverse=True):
        total += size
        if used < in_use_since and (total > limit or used < oldest):
            with suppress(OSError):
                file.unlink()


@cache
def _open(root: Path, limit: float) -> None:
    log.info("Crops of the photos are cached in %s, which you may delete at any time.", root)
    atexit.register(evict, root, limit, math.inf)


def _content(photo: Path) -> str | None:
    """Hashed every time, since a size and a date can be kept when a photo is replaced."""
    with suppress(OSError), photo.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _unwritable(root: Path, error: OSError) -> InputError:
    return InputError(
        f"Cannot write to the photo cache {root}: {error.strerror}. Free some space, or set "
        f"{PLACE} to another folder."
    )


@cache
def _temporary_folder(instead_of: Path) -> Path:
    log.warning("%s cannot be created, so nothing stays cached. Set %s.", instead_of, PLACE)
    folder = tempfile.mkdtemp(prefix="edge-tongue-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
