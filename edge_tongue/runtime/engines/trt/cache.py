"""Keeps plans and timing caches between runs, outside the bundle, which may be read-only."""

from __future__ import annotations

import hashlib
import json
import logging
import os
from pathlib import Path

from ...output import write_atomically

log = logging.getLogger(__name__)

_DIGEST = hashlib.sha256().digest_size


def cache_folder() -> Path:
    # Not Path.home: it raises for a service's user that has no home.
    root = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(root, "edge-tongue", "engines")


class Entry:
    """One file, named by all that its content depends on, so that a stale one is never found.

    It starts with a SHA-256 of its key and content: TensorRT does not check a plan's weights, and
    a damaged plan may crash it.
    """

    def __init__(self, kind: str, *key: object) -> None:
        self._key = json.dumps(key).encode()
        self.path = cache_folder() / f"{hashlib.sha256(self._key).hexdigest()[:32]}.{kind}"

    def read(self) -> bytes:
        """Empty if there is none, or if it is damaged."""
        try:
            stored = self.path.read_bytes()
        except OSError:
            return b""
        content = stored[_DIGEST:]
        if stored[:_DIGEST] != self._seal(content):
            log.warning("%s is damaged, and will be made again.", self.path)
            return b""
        return content

    def write(self, content: bytes) -> None:
        """Whole or not at all. A cache that cannot be written costs time, and nothing else."""
        try:
            write_atomically(self.path, self._seal(content) + content, private=False)
        except OSError as error:
            log.warning(
                "%s cannot be written (%s), so the next run will build again. Set XDG_CACHE_HOME "
                "to a folder that can.",
                self.path,
                error.strerror,
            )

    def _seal(self, content: bytes) -> bytes:
        return hashlib.sha256(self._key + content).digest()
