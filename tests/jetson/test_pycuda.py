"""The engine's buffers, stream and context on a real GPU. It needs pycuda, but not TensorRT."""

import ctypes
import enum
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from edge_tongue.runtime.engines.trt.engine import TrtEngine
from edge_tongue.runtime.engines.trt.gpu import Gpu
from edge_tongue.runtime.errors import InputError

pytestmark = pytest.mark.gpu

SHAPE = (1, 1024, 1024, 3)  # large, so that a copy that was not waited for would show


class Echo:
    """A plan that copies its input to its output. Like TensorRT, it is given only raw handles."""

    num_io_tensors, device_memory_size_v2 = 2, 0

    def __init__(self):
        self.addresses = {}
        self.get_tensor_name = ["crop", "echo"].__getitem__
        self.get_tensor_shape = lambda name: SHAPE
        self.get_tensor_dtype = lambda name: SimpleNamespace(name="UINT8")
        self.get_tensor_mode = lambda name: name
        self.create_execution_context = lambda: self

    def set_tensor_address(self, name, address):
        self.addresses[name] = ctypes.c_void_p(address)
        return True

    def execute_async_v3(self, stream):
        ends, size = map(self.addresses.get, ["echo", "crop"]), ctypes.c_size_t(np.prod(SHAPE))
        driver = ctypes.CDLL("libcuda.so.1")
        return driver.cuMemcpyDtoDAsync_v2(*ends, size, ctypes.c_void_p(stream)) == 0


class EchoTensorRT:
    __version__ = "10.3"
    TensorIOMode = SimpleNamespace(INPUT="crop")

    class ILogger:
        Severity = enum.IntEnum("Severity", "INTERNAL_ERROR ERROR WARNING")

    def Runtime(self, logger):
        return SimpleNamespace(deserialize_cuda_engine=lambda plan: Echo())


@pytest.fixture(scope="module")
def gpu():
    cuda = pytest.importorskip("pycuda.driver")
    try:
        return Gpu(EchoTensorRT(), cuda)
    except cuda.Error as reason:
        pytest.skip(f"No GPU can be used: {reason}")


def test_threads_get_their_own_bytes_back(gpu):
    engine = TrtEngine(gpu, b"")
    crops = np.random.default_rng(0).integers(256, size=(24, *SHAPE), dtype=np.uint8)[..., ::-1]
    with ThreadPoolExecutor(4) as pool:
        echoes = list(pool.map(lambda crop: engine.run({"crop": crop})["echo"], crops))
    assert np.array_equal(echoes, crops)
    assert engine.gpu_ms() > 0


def test_closing_in_another_thread_frees_the_buffers(gpu):
    engine = TrtEngine(gpu, b"")
    address = engine._held.context.addresses["crop"].value
    with gpu.current():
        gpu.cuda.mem_get_address_range(address)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(engine.close).result()
    with pytest.raises(InputError, match="cuMemGetAddressRange"), gpu.current():
        gpu.cuda.mem_get_address_range(address)


def test_lack_of_memory_is_one_clear_error(gpu):
    with pytest.raises(InputError, match=r"out of memory.*close other programs"), gpu.current():
        gpu.cuda.mem_alloc(2 * gpu.cuda.mem_get_info()[1])
