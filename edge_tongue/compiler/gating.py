"""From a run to the classify graphs that a target would ship: the fastest that pass the gate."""

from __future__ import annotations

import onnx
import torch

from edge_tongue.compiler.onnx_export import to_onnx, with_outputs
from edge_tongue.compiler.target import Target
from edge_tongue.models.classifier import Classifier
from edge_tongue.quantization.candidate import Candidate
from edge_tongue.quantization.methods import METHODS
from edge_tongue.quantization.photos import GatePhotos
from edge_tongue.quantization.recipe import Recipe
from edge_tongue.quantization.search import Trial, explain_failure, first_to_pass
from edge_tongue.runtime.errors import CheckFailed


def float_graphs(
    model: Classifier, size: int, target: Target
) -> tuple[onnx.ModelProto, onnx.ModelProto]:
    """The classify stage in FP32, and the reference, which has all of the model's outputs."""
    crop = torch.zeros(1, size, size, 3, dtype=torch.uint8)
    reference = target.lower(to_onnx(model, {"crop": crop}))
    return with_outputs(reference, {"probabilities", "attributes"}), reference


def through_the_gate(
    fp32: onnx.ModelProto, target: Target, precision: str, photos: GatePhotos, recipe: Recipe
) -> tuple[dict[str, Candidate], list[Trial]]:
    """The candidates to ship, by precision with the default first, and every trial."""
    passed: dict[str, Candidate] = {}
    trials: list[Trial] = []
    must_be_faster = precision == "auto" and not target.keeps_all
    for name in target.auto if precision == "auto" else [precision]:
        candidates = METHODS[target.methods[name]](fp32, photos.calibration, recipe)
        winner, tried = first_to_pass(candidates, photos.val, recipe.gate, must_be_faster)
        trials += tried
        if winner:
            passed[name] = winner
            if not target.keeps_all:
                break
    if not passed:
        hint = "" if precision == "auto" else " --precision auto falls back to one that passes."
        raise CheckFailed(f"{explain_failure(tried)}\nNo bundle was written.{hint}")
    return passed, trials
