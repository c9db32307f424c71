"""The photo cache's folder: where it is, how its files are named, and what is removed from it.

============================== ==================================================================
FOLDER/source                  the path of one folder of the user's photos
FOLDER/NAME-CONTENT-RECIPE.npz what one recipe made of the photo of that name and content
in-use/ID/, in-use/ID.lock     a running command's lease: its list of entries, and unfinished files
============================== ==================================================================

The capitals are digests. An entry is a file of its own that is renamed into place, so readers need
no lock, a network drive will do, and removing an entry really removes its pixels.
"""

from __future__ import annotations

import atexit
import hashlib
import logging
import os
import shutil
import tempfile
import time
import uuid
import weakref
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from filelock import BaseFileLock, FileLock
from platformdirs import user_cache_path

from edge_tongue.runtime.errors import InputError

log = logging.getLogger(__name__)

PLACE, LIMIT = "EDGE_TONGUE_CACHE", "EDGE_TONGUE_CACHE_GB"
DEFAULT_GB = 32
KEPT_DAYS = 30

_SOURCE, _IN_USE, _LIST = "source", "in-use", "entries"
_DIGITS = 24
# Backup programs pass over a folder that holds this: https://bford.info/cachedir/
_TAG = "CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n"


def cache_folder() -> Path:
    """Made if need be. Always a folder of its own, since files are deleted from it."""
    chosen = os.environ.get(PLACE)
    parent = Path(chosen).expanduser() if chosen else user_cache_path("edge-tongue", False)
    root = parent.absolute() / "photo-cache"
    try:
        root.mkdir(0o700, parents=True, exist_ok=True)
        root.chmod(0o700)
    except OSError as error:
        if chosen:
            raise unwritable(root, error) from error
        return _temporary_folder(root)  # a service or a container may have no home to write to
    return root


def size_limit() -> float:
    """In bytes."""
    given = os.environ.get(LIMIT) or DEFAULT_GB
    with suppress(ValueError):
        if float(given) >= 0:
            return float(given) * 1e9
    raise InputError(f'{LIMIT} must be a number of gigabytes, not "{given}".')


def unwritable(root: Path, error: OSError) -> InputError:
    return InputError(
        f"Cannot write to the photo cache {root}: {error.strerror}. Make room, or set {PLACE} to "
        "another folder."
    )


def entry_name(photo: Path, content: str, recipe: str) -> str:
    """Relative to the cache's folder. ``content`` and ``recipe`` are digests in hexadecimal."""
    name = f"{_digest(photo.name)}-{content[:_DIGITS]}-{recipe[:_DIGITS]}.npz"
    return f"{_digest(photo.parent)}/{name}"


class Lease:
    """Keeps entries from every process's ``sweep`` until it is collected or its process ends."""

    def __init__(self, root: Path) -> None:
        self.root, self._folder = root, root / _IN_USE / uuid.uuid4().hex
        self._folder.parent.mkdir(0o700, exist_ok=True)
        lock = _lock(self._folder)
        lock.acquire()
        weakref.finalize(self, _end_lease, self._folder, lock)
        if not (root / _TAG[0]).exists():
            self._write(root / _TAG[0], _TAG[1].encode())

    def hold(self, entry: str) -> None:
        self._make_folders()
        with open(self._folder / _LIST, "a", opener=_owner_only) as file:
            file.write(f"{entry}\n")

    def put(self, entry: str, photo: Path, content: bytes) -> None:
        """Write an entry, whole or not at all."""
        target = self.root / entry
        if not target.with_name(_SOURCE).exists():
            self._write(target.with_name(_SOURCE), os.fsencode(photo.parent))
        self._write(target, content)

    def _write(self, target: Path, content: bytes) -> None:
        self._make_folders(target.parent)
        aside = self._folder / uuid.uuid4().hex
        try:
            with open(aside, "xb", opener=_owner_only) as file:
                file.write(content)
            aside.replace(target)
        finally:
            aside.unlink(missing_ok=True)

    def _make_folders(self, *more: Path) -> None:
        """Each time, as the user may delete the cache under a running command."""
        self.root.mkdir(0o700, parents=True, exist_ok=True)
        for folder in (self._folder.parent, self._folder, *more):
            folder.mkdir(0o700, exist_ok=True)


class _Entry(NamedTuple):
    used: float
    size: int
    name: str
    outdated: bool
    """Its photo is gone, or has been seen with other content since."""


def sweep(root: Path, limit: float) -> None:
    """Remove what came of deleted or replaced photos, what has long lain unused, and then the
    least recently used down to ``limit`` bytes. Whatever a running command uses stays."""
    folders = list(root.glob("[0-9a-f]" * _DIGITS))
    entries = sorted((entry for folder in folders for entry in _entries(folder)), reverse=True)
    held = set(_held(root))  # after the listing, so that it covers all that was written meanwhile
    oldest = time.time() - KEPT_DAYS * 86400
    size = sum(entry.size for entry in entries if entry.name in held)
    emptied = {folder.name for folder in folders} - {name[:_DIGITS] for name in held}
    for entry in entries:
        if entry.name in held:
            continue
        if entry.outdated or entry.used < oldest or size + entry.size > limit:
            with suppress(OSError):
                (root / entry.name).unlink()
        else:
            size += entry.size
            emptied.discard(entry.name[:_DIGITS])
    for name in emptied:
        with suppress(OSError):
            (root / name / _SOURCE).unlink(missing_ok=True)
            (root / name).rmdir()


def _entries(folder: Path) -> Iterator[_Entry]:
    """Any file may vanish under this, since other processes sweep too."""
    photos, found = set(), []
    with suppress(OSError, ValueError):
        source = os.fsdecode((folder / _SOURCE).read_bytes())
        photos = {_digest(photo.name) for photo in os.scandir(source) if photo.is_file()}
    with suppress(OSError):
        for file in os.scandir(folder):
            if file.name.endswith(".npz") and file.name.count("-") == 2:
                with suppress(OSError):
                    found.append((file.stat().st_mtime, file.stat().st_size, file.name))
    latest: dict[str, str] = {}
    for used, size, name in sorted(found, reverse=True):
        photo, content, _ = name.split("-")
        outdated = photo not in photos or latest.setdefault(photo, content) != content
        yield _Entry(used, size, f"{folder.name}/{name}", outdated)


def _held(root: Path) -> Iterator[str]:
    """The entries of living leases. Those of killed processes are cleared away."""
    for folder in list((root / _IN_USE).glob("*/")):
        lock = _lock(folder)
        try:
            lock.acquire(blocking=False)
        except OSError:  # filelock's Timeout is one
            with suppress(OSError):
                yield from (folder / _LIST).read_text().split()
        else:
            _end_lease(folder, lock)


def _lock(lease: Path) -> BaseFileLock:
    return FileLock(lease.with_suffix(".lock"), mode=0o600, thread_local=False)


def _end_lease(folder: Path, lock: BaseFileLock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()


@cache
def _temporary_folder(instead_of: Path) -> Path:
    log.warning("%s cannot be made, so nothing stays cached. Set %s.", instead_of, PLACE)
    folder = tempfile.mkdtemp(prefix="edge-tongue-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _digest(name: str | Path) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:_DIGITS]


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
