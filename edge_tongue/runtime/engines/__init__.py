"""The inference back ends: ONNX Runtime and TensorRT."""
