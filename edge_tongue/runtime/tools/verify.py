"""Checks that a bundle is whole, and that this machine computes what export did."""

from __future__ import annotations

import os
from contextlib import closing
from dataclasses import dataclass

from ..bundle import MANIFEST, MANIFEST_CHECKSUM, Bundle
from ..engines.backends import AUTO, open_pipeline, pick_backend
from ..errors import CheckFailed, DamagedBundle
from ..outcomes import labelled
from ..own_files import files_in
from ..selftest import self_test
from ..text import listing


@dataclass(frozen=True)
class Verified:
    files: int
    vectors: int
    engines: dict[str, str]
    """By precision, the engine that passed the self-test."""
    summary: list[str]
    """The parity gate's verdicts, and the camera mode."""
    other_files: list[str]
    """Files in the folder that are not the bundle's."""
    note: str

    def __str__(self) -> str:
        lines = [
            f"{self.files} files match their checksums. {self.vectors} self-test vectors pass: "
            f"{_listed(self.engines)}.{labelled(self.note)}",
            *self.summary,
        ]
        if self.other_files:
            lines.append(f"These files are not the bundle's: {listing(self.other_files)}.")
        return "\n".join(lines)


def _listed(engines: dict[str, str]) -> str:
    return "; ".join(f"{p.upper()} in {name}" for p, name in engines.items()) or "none"


def verify(bundle: str | os.PathLike[str], engine: str = AUTO) -> Verified:
    """Raises ``CheckFailed``, naming the file or vector, if the bundle is not to be trusted.

    Every precision is tested first, so that the message can say which of them work.
    """
    try:
        opened = Bundle(bundle)
        manifest = opened.manifest
        for name in manifest.checksums:
            opened.read(name)
    except DamagedBundle as error:
        raise CheckFailed(str(error)) from error
    others = _other_files(opened)
    engines, faults, backend = {}, [], pick_backend(opened, engine)
    for precision in manifest.precisions:
        try:
            with closing(open_pipeline(opened, precision, backend=backend)) as pipeline:
                vectors = self_test(opened, pipeline, precision)
                engines[precision] = pipeline.engine.name
        except CheckFailed as error:
            faults.append(f"{precision.upper()}: {error}")
    if faults:
        raise CheckFailed("\n".join([*faults, f"Precisions that pass: {_listed(engines)}."]))
    return Verified(
        len(manifest.checksums), vectors, engines, manifest.summary, others, manifest.note
    )


def _other_files(bundle: Bundle) -> list[str]:
    """Raises for a web bundle, whose whole folder gets published."""
    own = {MANIFEST, MANIFEST_CHECKSUM, *bundle.manifest.checksums}
    paths = (path.relative_to(bundle.folder) for path in files_in(bundle.folder))
    others = [path for path in paths if path.as_posix() not in own]
    # A host's own settings, such as CNAME and .git/, have no suffix or are hidden.
    served = [path for path in others if path.suffix and not path.parts[0].startswith(".")]
    if served and bundle.manifest.target == "web":
        raise CheckFailed(
            f"{bundle.folder} holds files that are not the bundle's, and that would be published "
            f"with it: {listing(served)}. Move them out."
        )
    return [path.as_posix() for path in others]
