"""A stand-in for the TensorRT version in STAND_IN_TENSORRT, for tests only. ONNX Runtime computes.

It notes every member that is read, set or called, for test_bindings.py to look up in NVIDIA's own
bindings. A plan is the graph behind the version that built it.
"""

import enum
import os
import sys

import compute
import numpy as np
from pycuda import driver

__version__ = os.environ["STAND_IN_TENSORRT"] + ".0"
_MAJOR = int(__version__.partition(".")[0])

uses = set()
"""(class, member, how): ``how`` is "get", "set", or the type names of a call's arguments."""
builds = []
"""The network and the config of each."""
broken = set()
"""What is to go wrong: "build", "warning", "execute", or "answers"."""
unbuildable_graphs = set()
"""The graphs, as bytes, whose builds alone fail."""
wrong_graphs = set()
"""The graphs, as bytes, whose engines alone give wrong answers."""

DataType = enum.IntEnum("DataType", "FLOAT HALF UINT8")
float32 = DataType.FLOAT
TensorIOMode = enum.IntEnum("TensorIOMode", "INPUT OUTPUT")
MemoryPoolType = enum.IntEnum("MemoryPoolType", "WORKSPACE")
BuilderFlag = enum.IntEnum(
    "BuilderFlag", "TF32" if _MAJOR > 10 else "TF32 FP16 INT8 PREFER_PRECISION_CONSTRAINTS"
)
if _MAJOR == 8:
    TacticSource = enum.IntEnum(
        "TacticSource", "CUBLAS CUBLAS_LT CUDNN EDGE_MASK_CONVOLUTIONS JIT_CONVOLUTIONS", start=0
    )
    PreviewFeature = enum.IntEnum("PreviewFeature", "DISABLE_EXTERNAL_TACTIC_SOURCES_FOR_CORE_0805")
_KINDS = {8: "EXPLICIT_BATCH", 10: "EXPLICIT_BATCH STRONGLY_TYPED", 11: "STRONGLY_TYPED"}
NetworkDefinitionCreationFlag = enum.IntEnum(
    "NetworkDefinitionCreationFlag", _KINDS[_MAJOR], start=0
)


def _note(instance, member, how):
    if "edge_tongue" in sys._getframe(2).f_code.co_filename:
        kind = next(c for c in type(instance).__mro__ if c.__module__ == __name__)
        uses.add((kind.__name__, member, how))


def _kinds(arguments):
    kinds = (
        next((c for c in type(a).__mro__ if c.__module__ == __name__), type(a)) for a in arguments
    )
    return tuple(kind.__name__ for kind in kinds)


class _Noted:
    def __new__(cls, *arguments):
        instance = super().__new__(cls)
        _note(instance, "__init__", _kinds(arguments))
        return instance

    def __getattribute__(self, name):
        value = super().__getattribute__(name)
        if name.startswith("_"):
            return value
        if not callable(value):
            _note(self, name, "get")
            return value

        def noted(*arguments):
            _note(self, name, _kinds(arguments))
            return value(*arguments)

        return noted

    def __setattr__(self, name, value):
        _note(self, name, "set")
        super().__setattr__(name, value)


class ILogger(_Noted):
    Severity = enum.IntEnum("Severity", "INTERNAL_ERROR ERROR WARNING INFO VERBOSE", start=0)


class ITensor(_Noted):
    def __init__(self, dtype):
        self.dtype = dtype


class ILayer(_Noted):
    num_inputs = num_outputs = 1
    precision = output_type = None

    def __init__(self, name, reads, writes):
        self.name, self._ends = name, (ITensor(reads), ITensor(writes))

    def get_input(self, index):
        return self._ends[0]

    def get_output(self, index):
        return self._ends[1]

    def set_output_type(self, index, dtype):
        self.output_type = dtype


class INetworkDefinition(_Noted):
    def __init__(self, flags):
        self.flags, self.num_layers = flags, 3
        self.layers = [
            ILayer("pixels", DataType.UINT8, float32),
            ILayer("fp16/conv", float32, float32),
            ILayer("mean", float32, float32),
        ]

    def get_layer(self, index):
        return self.layers[index]


class ParserError(_Noted):
    def desc(self):
        return "not an ONNX model"


class OnnxParser(_Noted):
    num_errors = 1

    def __init__(self, network, logger):
        self._network = network

    def parse(self, model):
        self._network.graph = model
        return model.startswith(b"\x08")

    def get_error(self, index):
        return ParserError()


class ITimingCache(_Noted):
    def __init__(self, content):
        self.content = content

    def serialize(self):
        return memoryview(self.content + b"timed;")


class IBuilderConfig(_Noted):
    def __init__(self):
        self.flags, self.tactics, self.features = {BuilderFlag.TF32}, 0b11111, {}

    def get_tactic_sources(self):
        return self.tactics

    def set_tactic_sources(self, tactic_sources):
        self.tactics = tactic_sources

    def set_preview_feature(self, feature, enable):
        self.features[feature.name] = enable

    def set_memory_pool_limit(self, pool, pool_size):
        self.limit = pool, pool_size

    def set_flag(self, flag):
        self.flags.add(flag)

    def clear_flag(self, flag):
        self.flags.discard(flag)

    def create_timing_cache(self, serialized):
        return None if serialized.replace(b"timed;", b"") else ITimingCache(serialized)

    def set_timing_cache(self, cache, ignore_mismatch):
        self.timings = cache.content
        return True


class Builder(_Noted):
    def __init__(self, logger):
        driver.need_context()
        self._logger = logger

    def create_network(self, flags):
        return INetworkDefinition(flags)

    def create_builder_config(self):
        return IBuilderConfig()

    def build_serialized_network(self, network, config):
        driver.need_context()
        builds.append((network, config))
        self._logger.log(ILogger.Severity.INFO, "timing a tactic")
        if "warning" in broken:
            self._logger.log(ILogger.Severity.WARNING, "weights were cut to FP16's range")
        if "build" in broken or network.graph in unbuildable_graphs:
            self._logger.log(ILogger.Severity.ERROR, "no tactic fits")
            return None
        return memoryview(__version__.encode() + network.graph)


class Runtime(_Noted, driver.Resource):
    def __init__(self, logger):
        super().__init__()

    def deserialize_cuda_engine(self, plan):
        ours, graph = plan.startswith(__version__.encode()), plan[len(__version__) :]
        loaded = ours and compute.call("load", graph)
        return ICudaEngine(*loaded, graph in wrong_graphs) if loaded else None


class ICudaEngine(_Noted, driver.Resource):
    def __init__(self, handle, inputs, outputs, is_wrong):
        super().__init__()
        self._is_wrong = is_wrong
        self.handle, self.inputs, self.outputs = handle, inputs, outputs
        self._tensors = {**outputs, **inputs}  # TensorRT promises no order
        self.num_io_tensors = len(self._tensors)
        setattr(self, "device_memory_size" + "_v2" * (_MAJOR > 8), 5_000_000)

    def get_tensor_name(self, index):
        return list(self._tensors)[index]

    def get_tensor_dtype(self, name):
        return {"float32": DataType.FLOAT, "uint8": DataType.UINT8}[self._tensors[name][0]]

    def get_tensor_shape(self, name):
        return list(self._tensors[name][1])

    def get_tensor_mode(self, name):
        return TensorIOMode.INPUT if name in self.inputs else TensorIOMode.OUTPUT

    def create_execution_context(self):
        return IExecutionContext(self)


class IExecutionContext(_Noted, driver.Resource):
    def __init__(self, engine):
        super().__init__()
        self._engine, self._addresses = engine, {}

    def set_tensor_address(self, name, memory):
        dtype, shape = self._engine._tensors[name]
        size = np.dtype(dtype).itemsize * np.prod(shape)
        assert driver.memory[memory].bytes.size == size, f"the sizes differ for {name}"
        self._addresses[name] = memory
        return True

    def execute_async_v3(self, stream_handle):
        driver.need_context()
        if "execute" in broken or self._addresses.keys() != self._engine._tensors.keys():
            return False
        driver.streams[stream_handle].queue.append(self._compute)
        return True

    def _compute(self):
        engine = self._engine
        buffers = {name: driver.memory[address] for name, address in self._addresses.items()}
        for name, (dtype, _) in engine.inputs.items():
            assert buffers[name].dtype is not None, f"{name} has not been copied in"
            assert buffers[name].dtype == dtype, f"the types differ for {name}"
        inputs = {name: buffers[name].bytes.tobytes() for name in engine.inputs}
        results = compute.call("run", engine.handle, inputs)
        for (name, (dtype, _)), result in zip(engine.outputs.items(), results):
            values = np.frombuffer(result, dtype)
            wrong = name == "probabilities" and ("answers" in broken or engine._is_wrong)
            buffers[name].bytes[:] = (np.roll(values, 1) if wrong else values).view(np.uint8)
            buffers[name].dtype = np.dtype(dtype)
