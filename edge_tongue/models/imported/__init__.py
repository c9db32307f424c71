"""A classifier that was trained elsewhere, and comes as an ONNX file."""
