"""The TensorRT back end. NVIDIA's libraries are imported by ``gpu.open_gpu``, and not before."""
