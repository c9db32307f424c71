"""Runs one TensorRT plan: copy in, execute and copy back, all on one stream."""

from __future__ import annotations

import threading
import weakref
from contextlib import contextmanager
from typing import Any, Iterator, Mapping, NamedTuple

import numpy as np

from ...errors import CheckFailed
from .gpu import Gpu, logger

# Not trt.nptype: in 8.5 it uses np.bool, which NumPy 1.24 does not have.
_TYPES = {"FLOAT": np.float32, "HALF": np.float16, "INT32": np.int32, "UINT8": np.uint8}


class _Buffer(NamedTuple):
    host: np.ndarray
    """Pinned, as a copy must be if it is not to block."""
    device: Any


class TrtEngine:
    """An ``Engine``. Calls from several threads take turns, since they share its buffers."""

    def __init__(self, gpu: Gpu, plan: bytes) -> None:
        self.name = gpu.name
        self._gpu, self._lock = gpu, threading.Lock()
        with gpu.current():
            self._held = _Held(gpu, plan)
        # An engine that is never closed must still be freed before its CUDA context is.
        self._free = weakref.finalize(self, self._held.free, gpu)
        self.input_shapes = {name: b.host.shape for name, b in self._held.inputs.items()}
        self.memory_mb = round((len(plan) + self._held.working_bytes) / 1e6, 1)
        """Of the GPU's: the plan with its weights, the activations and the buffers."""

    def run(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        cuda = self._gpu.cuda
        with self._turn() as held:
            held.check(inputs)
            for name, (host, device) in held.inputs.items():
                np.copyto(host, inputs[name])  # in whatever order the caller's array is laid out
                cuda.memcpy_htod_async(device, host, held.stream)
            held.execute()
            for host, device in held.outputs.values():
                cuda.memcpy_dtoh_async(host, device, held.stream)
            held.stream.synchronize()
            return {name: np.array(buffer.host) for name, buffer in held.outputs.items()}

    def gpu_ms(self) -> float:
        """Compute the last ``run`` again, with no copies, and time it by the GPU's own clock."""
        with self._turn() as held:
            held.start.record(held.stream)
            held.execute()
            held.stop.record(held.stream)
            held.stream.synchronize()
            return float(held.stop.time_since(held.start))

    def close(self) -> None:
        with self._lock:
            self._free()

    @contextmanager
    def _turn(self) -> Iterator[_Held]:
        with self._lock:
            if not self._free.alive:
                raise ValueError("The engine is closed.")
            with self._gpu.current():
                yield self._held


class _Held:
    """All that an engine holds on the GPU. It is allocated here, once."""

    def __init__(self, gpu: Gpu, plan: bytes) -> None:
        trt, cuda = gpu.trt, gpu.cuda
        self.runtime = trt.Runtime(logger(trt))
        self.engine = engine = self.runtime.deserialize_cuda_engine(plan)
        self.context: Any = engine.create_execution_context() if engine is not None else None
        if self.context is None:
            raise CheckFailed(f"{gpu.name} cannot load the engine; its reason is above.")
        self.stream, self.start, self.stop = cuda.Stream(), cuda.Event(), cuda.Event()
        self.inputs: dict[str, _Buffer] = {}
        self.outputs: dict[str, _Buffer] = {}
        newer = hasattr(engine, "device_memory_size_v2")
        self.working_bytes = engine.device_memory_size_v2 if newer else engine.device_memory_size
        for name in map(engine.get_tensor_name, range(engine.num_io_tensors)):
            dtype = _TYPES[engine.get_tensor_dtype(name).name]
            host = cuda.pagelocked_empty(tuple(engine.get_tensor_shape(name)), dtype)
            buffer = _Buffer(host, cuda.mem_alloc(host.nbytes))
            is_input = engine.get_tensor_mode(name) == trt.TensorIOMode.INPUT
            (self.inputs if is_input else self.outputs)[name] = buffer
            self.working_bytes += host.nbytes
            if not self.context.set_tensor_address(name, int(buffer.device)):
                raise CheckFailed(f"{gpu.name} refuses the buffer of {name}.")

    def check(self, inputs: Mapping[str, np.ndarray]) -> None:
        """NumPy would broadcast or convert a wrong array, and the GPU would not know."""
        given = {name: (array.dtype.name, array.shape) for name, array in inputs.items()}
        wanted = {name: (b.host.dtype.name, b.host.shape) for name, b in self.inputs.items()}
        if given != wanted:
            raise ValueError(f"The engine takes {wanted}, not {given}.")

    def execute(self) -> None:
        if not self.context.execute_async_v3(self.stream.handle):
            raise CheckFailed("TensorRT could not run the engine; its reason is above.")

    def free(self, gpu: Gpu) -> None:
        with gpu.current():
            self.stream.synchronize()  # a call that was interrupted may have left work queued
            del self.context, self.engine, self.runtime  # each needs the next until it is gone
            for buffers in (self.inputs, self.outputs):
                while buffers:
                    buffers.popitem()[1].device.free()
            del self.start, self.stop, self.stream
