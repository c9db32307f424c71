"""Remembers, in the photo cache, the arrays that a function makes of each photo."""

from __future__ import annotations

import hashlib
import io
import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from errno import EDQUOT, ENOSPC
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TypeVar
from zipfile import ZipFile

import numpy as np

from edge_tongue.progress import track
from edge_tongue.runtime.engine import Engine
from edge_tongue.runtime.errors import InputError, PhotoError
from edge_tongue.runtime.ort_engine import OrtEngine
from edge_tongue.runtime.parallel import ordered_map

from . import store

log = logging.getLogger(__name__)

Arrays = Mapping[str, np.ndarray]
Result = TypeVar("Result")

_SWEEP_SECONDS = 60
_swept: dict[Path, float] = {}


def code_digest(*modules: str) -> str:
    """Of ``modules`` in this package, and of the runtime, which decodes, locates and crops.

    Take it on import, so that it is of the code that runs even if that is upgraded meanwhile.
    """
    here = Path(__file__).parent
    files = [*sorted(here.with_name("runtime").glob("*.py")), *(here / f"{m}.py" for m in modules)]
    sources = [file.read_bytes() for file in files]
    return hashlib.sha256(b"".join(sources)).hexdigest()


class Shelf:
    """What ``make(photo, locator)`` gives, made only where the cache lacks it.

    ``recipe`` spells out all that the arrays depend on, beside the photo's bytes and the locator's
    graph. A failure is never remembered: its cause may be mended without a change to the photo.
    """

    def __init__(
        self, make: Callable[[Path, Engine | None], Arrays], recipe: str, locator: bytes | None
    ) -> None:
        self.contents: dict[Path, str] = {}
        """The SHA-256 of each file that ``stock`` could read."""
        self._make, self._graph = make, locator
        self._recipe = hashlib.sha256(f"{recipe} {_libraries()}".encode() + (locator or b""))
        self._engine: Engine | None = None
        self._opening = threading.Lock()
        self._root, self._limit = store.cache_folder(), store.size_limit()
        self._lease = self._with_room(lambda: store.Lease(self._root))
        _announce(self._root)

    def stock(
        self, photos: Sequence[Path], names: Sequence[str], description: str
    ) -> Iterator[list[np.ndarray] | PhotoError]:
        """For each photo, the arrays called ``names``. The others can then be ``read``."""

        def fetch(photo: Path) -> list[np.ndarray] | PhotoError:
            try:
                return self._fetch(photo, names)
            except PhotoError as error:
                return type(error)(str(error))  # the traceback would keep the pixels alive

        yield from track(ordered_map(fetch, photos), description, len(photos))
        if time.monotonic() > _swept.get(self._root, -np.inf) + _SWEEP_SECONDS:
            _swept[self._root] = time.monotonic()
            store.sweep(self._root, self._limit)

    def read(self, photo: Path, *names: str) -> list[np.ndarray]:
        """As they were when stocked, also if the entry has been lost or damaged since."""
        if arrays := self._load(photo, names):
            return arrays
        if _content(photo) != self.contents[photo] or not (made := self._made(photo)):
            raise InputError(
                f"{photo} was changed or removed, and so was its copy in {self._root}, while both "
                "were in use. Run the command again."
            )
        return [made[name] for name in names]

    def _fetch(self, photo: Path, names: Sequence[str]) -> list[np.ndarray]:
        # By content, since sizes and times can be kept when a photo is replaced.
        content = _content(photo)
        if content is None:
            self._make(photo, self._locator())  # the decoder words the fault
            raise PhotoError(f"{photo} cannot be read.")
        self.contents[photo] = content
        self._with_room(lambda: self._lease.hold(self._entry(photo)))
        if arrays := self._load(photo, names):
            with suppress(OSError):
                os.utime(self._root / self._entry(photo))
            return arrays
        if not (made := self._made(photo)):
            raise PhotoError(f"{photo} is still being written. Run the command again.")
        return [made[name] for name in names]

    def _load(self, photo: Path, names: Sequence[str]) -> list[np.ndarray] | None:
        try:
            with ZipFile(self._root / self._entry(photo)) as entry:
                members = [entry.read(f"{name}.npy") for name in names]  # checks each one's CRC
        except Exception:  # absent, or damaged by a power cut, which zipfile reports in many ways
            return None
        return [np.load(io.BytesIO(member)) for member in members]

    def _made(self, photo: Path) -> Arrays | None:
        """None if the photo changed meanwhile: the arrays may then be of either version."""
        arrays = self._make(photo, self._locator())
        if _content(photo) != self.contents[photo]:
            return None
        np.savez(packed := io.BytesIO(), **arrays)  # type: ignore[arg-type]
        self._with_room(lambda: self._lease.put(self._entry(photo), photo, packed.getvalue()))
        return arrays

    def _entry(self, photo: Path) -> str:
        return store.entry_name(photo, self.contents[photo], self._recipe.hexdigest())

    def _locator(self) -> Engine | None:
        with self._opening:
            if self._graph and not self._engine:
                self._engine = OrtEngine(self._graph, threads=1)
        return self._engine

    def _with_room(self, write: Callable[[], Result]) -> Result:
        """On a full disk, first give up all that no running command uses."""
        try:
            try:
                return write()
            except OSError as error:
                if error.errno in (ENOSPC, EDQUOT):
                    store.sweep(self._root, 0)
                return write()  # or else another process had just removed an empty folder
        except OSError as error:
            raise store.unwritable(self._root, error) from error


def _content(photo: Path) -> str | None:
    try:
        with photo.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


@cache
def _announce(root: Path) -> None:
    log.info("Crops of the photos are cached in %s, which you may delete at any time.", root)


@cache
def _libraries() -> list[str]:
    """Imported, as each has builds that are installed under other names."""
    return [import_module(name).__version__ for name in ("numpy", "PIL", "pi_heif", "onnxruntime")]
