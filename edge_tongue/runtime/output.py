"""The one writer of every command's output.

An output is written whole or not at all, and never into a bundle, which gets published. It replaces
something only with ``force``, and then only what edge-tongue wrote. A ``private`` output holds a
photo or a photo's name, and only its owner can read it.
"""

from __future__ import annotations

import errno
import os
import shutil
import uuid
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Iterator, NamedTuple

from .errors import InputError
from .own_files import foreign_files, is_bundle, is_own_file
from .text import listing


class FolderKind(NamedTuple):
    marker: str
    """The file that every folder of this kind has."""
    patterns: tuple[str, ...] = ()
    """Globs for its files. Reports and a bundle's files are recognized without one."""
    private: bool = True


class Exists(InputError):
    """The destination is taken, and ``force`` was not given."""


def check_file(path: Path, force: bool) -> None:
    """Raise what ``write_file`` would. Call it before the long work."""
    _check_place(path)
    if not os.path.lexists(path):
        return
    if not is_own_file(path):
        raise InputError(
            f"{path} exists. edge-tongue did not write it as it is, and will not replace it. "
            "Give another name, or move it."
        )
    if not force:
        raise Exists(f"{path} exists. Give another name, or --force to replace it.")


def write_file(path: Path, content: bytes, *, force: bool, private: bool) -> None:
    check_file(path, force)
    _write(path, content, force, private)


def _write(path: Path, content: bytes, force: bool, private: bool) -> None:
    try:
        write_atomically(path, content, private=private, overwrite=force)
    except FileExistsError as error:
        raise Exists(f"{path} was written by another command meanwhile, and is kept.") from error
    except OSError as error:
        raise InputError(f"{path} was not written: {error.strerror}.") from error


def write_numbered(path: Path, content: bytes, *, private: bool) -> Path:
    """Write to the first of ``path``, ``STEM-2``, ``STEM-3``... that is free or has ``content``."""
    for number in count(1):
        file = path.with_name(f"{path.stem}-{number}{path.suffix}") if number > 1 else path
        if not os.path.lexists(file):
            _check_place(file)
            with suppress(Exists):
                _write(file, content, False, private)
        with suppress(OSError):
            if file.is_file() and file.read_bytes() == content:
                break
    return file


def write_atomically(path: Path, content: bytes, *, private: bool, overwrite: bool = True) -> None:
    """Write with no checks, as the caches do. If it fails, ``path`` stays as it was."""
    _make_folders(path.parent, private)
    temporary = _temporary_name(path)
    try:
        temporary.touch(0o600 if private else 0o666)
        temporary.write_bytes(content)
        if not overwrite:
            path.touch(exist_ok=False)  # claims the name, even against another process
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def write_folder(path: str | os.PathLike[str], kind: FolderKind, force: bool) -> Iterator[Path]:
    """Yield a hidden folder beside ``path``, which takes its place if the block succeeds.

    Enter this before the long work, so that a bad destination is refused at once.
    """
    target = Path(path).resolve()
    if target in (Path.cwd(), *Path.cwd().parents):
        raise InputError(f"{path} holds the current folder. Give --out a new folder.")
    if os.path.ismount(target):  # such as a container's volume, which no rename can replace
        raise InputError(f"{path} is a mount point. Give --out a new folder inside it.")
    _check_folder(Path(path), kind, force)
    temporary = _temporary_name(target)
    temporary.mkdir(0o700 if kind.private else 0o777, parents=True)
    try:
        yield temporary
        if kind.private:
            for file in temporary.rglob("*"):
                file.chmod(0o700 if file.is_dir() else 0o600)
    except BaseException as error:
        shutil.rmtree(temporary, ignore_errors=True)
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise InputError(
                f"{path} was not written: {error.strerror}. Free some space, and try again."
            ) from error
        raise
    old = _temporary_name(target, "replaced")
    try:
        _check_folder(Path(path), kind, force)  # it may have changed during the work
        if target.exists():
            target.rename(old)
        temporary.rename(target)
    except (InputError, OSError) as error:
        kept = temporary.rename(target.with_name(f"{target.name}-{uuid.uuid4().hex[:8]}"))
        why = f"cannot be replaced ({error.strerror})" if isinstance(error, OSError) else "changed"
        raise InputError(f"{path} {why}, so the result is in {kept}.") from error
    shutil.rmtree(old, ignore_errors=True)


def _check_place(path: Path) -> None:
    parents = path.resolve().parents
    if bundle := next(filter(is_bundle, parents), None):
        raise InputError(
            f"{path} is inside the bundle {bundle}, which may get published. Give a place outside."
        )
    nearest = next(parent for parent in parents if parent.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{path} cannot be written: {nearest} is not a writable folder.")


def _check_folder(path: Path, kind: FolderKind, force: bool) -> None:
    _check_place(path)
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    marker = path / kind.marker
    # Other programs write a run.json too.
    if not marker.is_file() or (
        marker.suffix == ".json" and b'"format_version"' not in marker.read_bytes()
    ):
        raise InputError(
            f"{path} exists. This command did not write it, and will not replace it. Give --out a "
            "new folder."
        )
    if not force:
        raise Exists(f"{path} exists. Give --out a new folder, or --force to replace it.")
    if foreign := foreign_files(path, (kind.marker, *kind.patterns)):
        raise InputError(
            f"{path} holds files that edge-tongue did not write, or that were changed since: "
            f"{listing(foreign)}. --force does not remove those. Move them, or give --out a new "
            "folder."
        )


def _make_folders(folder: Path, private: bool) -> None:
    if not folder.is_dir():
        _make_folders(folder.parent, private)
        folder.mkdir(0o700 if private else 0o777, exist_ok=True)


def _temporary_name(target: Path, state: str = "partial") -> Path:
    return target.with_name(f".{target.name[-50:]}.{state}-{uuid.uuid4().hex[:8]}")
