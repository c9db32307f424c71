"""Reads a bundle. No byte of it is used before it has matched its checksum."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path

from .errors import DamagedBundle, InputError
from .manifest import FORMAT_VERSION, Manifest, check_version

MANIFEST = "manifest.json"
MANIFEST_CHECKSUM = "manifest.sha256"


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def manifest_checksum(document: object) -> str:
    """Of the manifest's values, so that an editor's line endings or indentation do not count."""
    return checksum(json.dumps(document, sort_keys=True).encode())


class Bundle:
    """A bundle's folder, with its manifest read and checked."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        if not (self.folder / MANIFEST).is_file():
            raise InputError(
                f"{self.folder} is not a bundle: there is no {self.folder / MANIFEST}. "
                "Bundles are written by `edge-tongue export`."
            )
        try:
            document = json.loads(self._raw(MANIFEST))
            check_version(document, FORMAT_VERSION, f"The bundle {self.folder}")
            self.manifest = Manifest.from_dict(document)
        except (ValueError, KeyError, TypeError) as error:
            raise self._damaged(MANIFEST, f"cannot be understood ({error!r})") from error
        # Swapped class names would load without a fault, and give wrong answers.
        if self._raw(MANIFEST_CHECKSUM).strip() != manifest_checksum(document).encode():
            raise self._damaged(MANIFEST, f"does not match {MANIFEST_CHECKSUM}")

    @property
    def fingerprint(self) -> str:
        """Tells this export from any other."""
        return self._raw(MANIFEST_CHECKSUM).decode()[:16]

    def read(self, name: str) -> bytes:
        """A file that the manifest lists."""
        content = self._raw(name)
        if checksum(content) != self.manifest.checksums.get(name):
            raise self._damaged(name, "does not match its checksum")
        return content

    def is_intact(self, name: str) -> bool:
        try:
            self.read(name)
        except DamagedBundle:
            return False
        return True

    def _raw(self, name: str) -> bytes:
        path = self.folder / name
        if self.folder.resolve() not in path.resolve().parents:
            raise self._damaged(name, "lies outside the bundle")
        try:
            return path.read_bytes()
        except OSError as error:
            raise self._damaged(name, f"cannot be read ({error.strerror})") from error

    def _damaged(self, name: str, fault: str) -> DamagedBundle:
        return DamagedBundle(
            f"The bundle {self.folder} is damaged: {name} {fault}. Copy or export it again."
        )
