"""What the ONNX parser of each TensorRT version honours.

From docs/operators.md and the importers of github.com/onnx/onnx-tensorrt. The lists hold what a
static image model may need, so control flow, random numbers and outputs whose size depends on the
data are left out even where TensorRT has them. The attribute limits matter most: for some of them
8.x reports nothing, and computes something else.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from onnx import TensorProto


@dataclass(frozen=True)
class Parser:
    opset: int
    operators: Mapping[str, frozenset[int]]
    """With the types that each may compute on."""
    attributes: Mapping[str, Mapping[str, Collection[object]]]
    """By operator and attribute, the only values that are honoured. A list must hold only such."""


_FLOATS = frozenset({TensorProto.FLOAT, TensorProto.FLOAT16})
_MASKS = frozenset({TensorProto.BOOL})
_NUMBERS = _FLOATS | {TensorProto.INT32, TensorProto.INT64}  # 8.x narrows int64 to int32
_ANY = _NUMBERS | _MASKS


def _on(types: frozenset[int], names: str) -> dict[str, frozenset[int]]:
    return dict.fromkeys(names.split(), types)


_V8_5 = Parser(
    opset=17,
    operators={
        **_on(
            _FLOATS,
            """ArgMax ArgMin AveragePool BatchNormalization Ceil Celu Clip Conv ConvTranspose Cos
            CumSum Elu Erf Exp Floor Gemm GlobalAveragePool GlobalMaxPool HardSigmoid HardSwish
            InstanceNormalization LRN LeakyRelu Log LogSoftmax LpNormalization MatMul MaxPool PRelu
            Pow QuantizeLinear Reciprocal ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax
            ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare Relu Resize Round Selu Sigmoid
            Sin Softmax Softplus Softsign Sqrt Tanh TopK""",
        ),
        **_on(
            _NUMBERS,
            """Abs Add DepthToSpace Div Equal Greater GreaterOrEqual Less LessOrEqual Max Mean Min
            Mul Neg Pad ScatterElements ScatterND Sign SpaceToDepth Sub Sum""",
        ),
        **_on(
            _ANY,
            """Concat Constant ConstantOfShape Expand Flatten Gather GatherElements GatherND
            Identity Reshape Shape Slice Split Squeeze Tile Transpose Unsqueeze Where""",
        ),
        **_on(_MASKS, "And Not Or Xor"),
        "Cast": _ANY | {TensorProto.UINT8},
        "DequantizeLinear": frozenset({TensorProto.INT8}),
    },
    attributes={
        "LRN": {"size": range(1, 16, 2)},
        "MaxPool": {"dilations": [1], "storage_order": [0]},
        "Pad": {"mode": ["constant", "edge", "reflect"]},
        "ReduceSum": {"noop_with_empty_axes": [0]},
        "Resize": {
            "mode": ["nearest", "linear"],
            "coordinate_transformation_mode": [
                *("half_pixel", "pytorch_half_pixel", "asymmetric", "align_corners")
            ],
            "antialias": [0],
            "exclude_outside": [0],
        },
        "ScatterElements": {"reduction": ["none"]},
        "ScatterND": {"reduction": ["none"]},
    },
)
_V8_6 = replace(_V8_5, operators={**_V8_5.operators, **_on(_FLOATS, "LayerNormalization")})
_V10 = replace(_V8_6, opset=20, operators={**_V8_6.operators, **_on(_FLOATS, "Gelu Mish")})

PARSERS = {"8.5": _V8_5, "8.6": _V8_6, "10.3": _V10, "11": replace(_V10, opset=24)}

CONSTANT_INPUTS = {
    "CumSum": [1],
    "DequantizeLinear": [1, 2],
    "Pad": [1],
    "QuantizeLinear": [1, 2],
    "ReduceSum": [1],
    "Slice": [3],
    "Squeeze": [1],
    "TopK": [1],
    "Unsqueeze": [1],
}
"""By operator, the inputs that must be known when the engine is built."""
