"""The ways to make candidates of one precision. A target picks among them by name."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import onnx

from edge_tongue.quantization.candidate import Candidate
from edge_tongue.quantization.half_compute import half_compute_candidates
from edge_tongue.quantization.half_weights import half_weight_candidates
from edge_tongue.quantization.int8 import int8_candidates
from edge_tongue.quantization.recipe import Recipe

Method = Callable[[onnx.ModelProto, Sequence[np.ndarray], Recipe], Iterable[Candidate]]
"""From the FP32 classify stage and calibration crops to candidates, fastest first."""

METHODS: dict[str, Method] = {
    "int8": int8_candidates,
    "half_compute": half_compute_candidates,
    "half_weights": half_weight_candidates,
    "unchanged": lambda fp32, crops, recipe: [Candidate("fp32", fp32)],
}
