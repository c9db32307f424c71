"""Runs, bundles and pages are written whole or not at all."""

from __future__ import annotations

import errno
import os
import shutil
import uuid
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from .errors import InputError


@contextmanager
def written_whole(path: str | os.PathLike[str], force: bool, marker: str) -> Iterator[Path]:
    """Yield a hidden folder beside ``path``, which takes its place if the block ends well.

    Enter this before the long work, so that a bad destination is refused at once. ``marker`` is
    the file by which a folder of the same kind is known: ``force`` replaces nothing else.
    """
    target = Path(path).resolve()
    if target in (Path.cwd(), *Path.cwd().parents):
        raise InputError(f"{path} holds the current folder. Give --out a new folder.")
    if os.path.ismount(target):  # such as a container's volume, which no rename can replace
        raise InputError(f"{path} is a mount point. Give --out a new folder inside it.")
    _check_free(path, target, force, marker)
    staging = _beside(target, "partial")
    staging.mkdir(parents=True)
    try:
        yield staging
    except BaseException as error:
        shutil.rmtree(staging, ignore_errors=True)
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise InputError(
                f"{path} was not written: {error.strerror}. Make room, and give the same command."
            ) from error
        raise

    old = _beside(target, "replaced")
    try:
        _check_free(path, target, force, marker)  # another command may have finished first
        if (target / marker).exists() and force:
            target.rename(old)
        elif target.exists():
            target.rmdir()
        staging.rename(target)
    except (InputError, OSError) as error:
        kept = staging.rename(target.with_name(f"{target.name}-{uuid.uuid4().hex[:8]}"))
        why = "was taken meanwhile"
        if isinstance(error, OSError):
            why = f"cannot be replaced ({error.strerror})"
        raise InputError(f"{path} {why}, so the result is in {kept}.") from error
    shutil.rmtree(old, ignore_errors=True)


def write_whole(file: Path, content: bytes, mode: int = 0o666) -> None:
    """Replace ``file`` at once. If that fails, as on a full disk, it stays as it was."""
    aside = _beside(file, "partial")
    try:
        aside.touch(mode)
        aside.write_bytes(content)
        aside.replace(file)
    except OSError as error:  # it names no file, or the one aside
        raise OSError(error.errno, error.strerror, str(file)) from error
    finally:
        aside.unlink(missing_ok=True)


def _beside(target: Path, state: str) -> Path:
    return target.with_name(f".{target.name}.{state}-{uuid.uuid4().hex[:8]}")


def _check_free(path: object, target: Path, force: bool, marker: str) -> None:
    if not target.exists() or (target.is_dir() and not any(target.iterdir())):
        return
    mark = target / marker
    # Other programs write a manifest.json or a run.json too.
    if not mark.is_file() or (
        mark.suffix == ".json" and b'"format_version"' not in mark.read_bytes()
    ):
        raise InputError(
            f"{path} exists. This command did not write it, and will not replace it. Give --out a "
            "new folder."
        )
    if not force:
        raise InputError(f"{path} exists. Give --out a new folder, or --force to replace it.")
