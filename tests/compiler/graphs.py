import numpy as np
import onnx
from onnx import numpy_helper


def graph(body, opset=17, x="float[1,4,6,6]", **constants):
    """From ONNX's text form. It takes ``x`` and gives ``y``."""
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["" : {opset}]> g ({x} x) => (float y) {{ {body} }}'
    )
    model.graph.initializer.extend(
        numpy_helper.from_array(np.asarray(v), k) for k, v in constants.items()
    )
    model.graph.output[0].ClearField("type")
    return onnx.shape_inference.infer_shapes(model, data_prop=True)
