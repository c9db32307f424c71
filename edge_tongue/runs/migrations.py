"""Brings what earlier releases stored up to the current run format. The files stay as they are.

Format 1 (0.1.0) is format 2 (0.2.0) with no students and no photo hashes. Format 3 adds tasks,
the camera mode, calibration and checksums, and keeps all of a model's options in its config.
"""

from typing import Any

from torch import Tensor

from edge_tongue.runtime.task import DEFAULT_TASK

FORMAT_VERSION = 3
_ZEROS = bytes(1 << 14)  # no trained tensor has so many in a row


def migrate_description(old: dict[str, Any]) -> dict[str, Any]:
    if old["format_version"] == FORMAT_VERSION:
        return old
    matrix, training = old["matrix"], old["training"]
    task = {"name": DEFAULT_TASK, "matrix": matrix.pop("rows"), **matrix}

    def migrated(part: dict[str, Any]) -> dict[str, Any]:
        config = {k: v for k, v in part["config"].items() if k not in ("classes", "attributes")}
        config |= {
            "locate": part["preprocessing"]["locate"],
            "seed": training["seed"],
            "camera": "fixed",
        }
        if old["model"] == "chdnet":
            config |= {"grid": training["grid"], "contiguous": training["contiguous"]}
        else:
            config |= {
                "size": part["preprocessing"]["size"],
                "attribute_head": bool(task["matrix"]),
            }
            if not config.get("widths"):  # a student's record is of its distillation
                settings = ("recipe", "batch_size", "learning_rate")
                config |= {name: training[name] for name in settings if "views" not in training}
                config["from_scratch"] = not training.get("pretrained", True)
                config["epochs"] = None if "views" in training else len(training["history"])
        return part | {"config": config}

    teacher = {"teacher": migrated(old["teacher"])} if "teacher" in old else {}
    return migrated(old) | teacher | {"tasks": [task]}


def migrate_weights(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """One temperature became one for each task."""
    return {name: t.reshape(-1) if name == "temperature" else t for name, t in weights.items()}


def migrate_example(row: dict[str, Any]) -> dict[str, Any]:
    return {"labels": {DEFAULT_TASK: row.pop("label")}, **row}


def has_zeroed_part(weights: bytes) -> bool:
    """The only damage that can be found in a run with no checksums: an interrupted copy's."""
    # A classifier that stores its training photos' features and labels has long rows of zeros.
    return _ZEROS in weights and b"stored_labels" not in weights
