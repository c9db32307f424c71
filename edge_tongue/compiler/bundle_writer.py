"""Writes a bundle's files. Nothing of the training photos reaches this module."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import onnx

from edge_tongue.compiler.target import Packer, Stages, Target
from edge_tongue.compiler.vectors import self_test_files
from edge_tongue.runtime.bundle import (
    MANIFEST,
    MANIFEST_CHECKSUM,
    Bundle,
    checksum,
    manifest_checksum,
)
from edge_tongue.runtime.manifest import Graph, Manifest
from edge_tongue.runtime.output import FolderKind

BUNDLE_FOLDER = FolderKind(MANIFEST_CHECKSUM, private=False)
REFERENCE = Graph("reference/classifier.onnx", "reference", "fp32")


def write_bundle(
    folder: Path, target: Target, manifest: Manifest, stages: Stages, pack: Packer
) -> Manifest:
    """Fill ``folder``, and return ``manifest`` with its graphs and checksums filled in."""
    graphs = {REFERENCE: stages.reference, **dict(target.graphs(stages, manifest))}
    for graph in graphs.values():
        onnx.checker.check_model(graph)
    manifest = replace(manifest, graphs=list(graphs))
    files = {graph.file: model.SerializeToString() for graph, model in graphs.items()}
    files |= target.kit(manifest)
    files["README.md"] += _summary(manifest).encode()
    manifest = add_files(folder, manifest, files)
    # The vectors' answers come from the bundle itself, read back as any user would read it.
    manifest = add_files(folder, manifest, self_test_files(folder, target.tolerance))
    return add_files(folder, manifest, pack(Bundle(folder)))


def _summary(manifest: Manifest) -> str:
    """The section that ends the bundle's README."""
    return "\n## This model\n\n" + "".join(f"- {line}\n" for line in manifest.summary)


def add_files(folder: Path, manifest: Manifest, files: Mapping[str, bytes]) -> Manifest:
    """Write ``files``, and the manifest with their checksums added."""
    checksums = dict(manifest.checksums)
    large = {digest: name for name, digest in checksums.items() if name.endswith(".onnx")}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        checksums[name] = checksum(content)
        try:  # a kit's copy of the model takes no more room, where the disk has hard links
            (folder / name).hardlink_to(folder / large[checksums[name]])
        except KeyError, OSError:
            (folder / name).write_bytes(content)
    manifest = replace(manifest, checksums=checksums)
    text = manifest.to_json()
    (folder / MANIFEST).write_text(text, encoding="utf-8")
    (folder / MANIFEST_CHECKSUM).write_text(manifest_checksum(json.loads(text)) + "\n")
    return manifest
