"""The engine's sequence of calls, on the stand-in device."""

import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.backends import open_engine
from edge_tongue.runtime.engines.trt import engine as engine_module
from edge_tongue.runtime.errors import CheckFailed, InputError


@pytest.fixture
def trt(stand_in):
    return stand_in()


@pytest.fixture
def opened(trt, jetson):
    return lambda backend="tensorrt": open_engine(Bundle(jetson), "classify", "fp32", 1, backend)


def crops(engine, count):
    """Flat colours, which a model tells apart better than noise."""
    colours = np.random.default_rng(0).integers(0, 256, (count, 3), np.uint8)
    return [{"crop": np.full(engine.input_shapes["crop"], colour)} for colour in colours]


def test_threads_get_their_own_answers_from_buffers_allocated_once(trt, opened):
    engine, reference = opened(), opened("onnxruntime")
    allocated = dict(trt.driver.counts)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(engine.run, crops(engine, 24)))
    for inputs, answer in zip(crops(engine, 24), answers, strict=True):
        for name, expected in reference.run(inputs).items():
            np.testing.assert_allclose(answer[name], expected, atol=1e-5)
    assert trt.driver.counts == allocated
    assert allocated["Stream"] == 1


def test_a_bgr_frame_reversed_in_place_is_read_as_rgb(opened):
    engine = opened()
    view = crops(engine, 1)[0]["crop"][..., ::-1]
    assert not view.flags.c_contiguous
    got, expected = (engine.run({"crop": crop})["attributes"] for crop in (view, view.copy()))
    np.testing.assert_array_equal(got, expected)


@pytest.mark.parametrize(
    "spoil",
    [lambda x: {"crop": x[:, :1]}, lambda x: {"crop": x / 255}, lambda x: {"image": x}],
    ids=["size", "type", "name"],
)
def test_a_wrong_input_is_refused(opened, spoil):
    engine = opened()
    with pytest.raises(ValueError, match="The engine takes"):
        engine.run(spoil(crops(engine, 1)[0]["crop"]))


def test_close_frees_everything_from_any_thread(trt, opened):
    engine = opened()
    answer = engine.run(crops(engine, 1)[0])
    assert trt.driver.alive
    with ThreadPoolExecutor(1) as pool:
        pool.submit(engine.close).result()
    assert not trt.driver.memory and not trt.driver.alive
    assert answer["probabilities"].sum() == pytest.approx(1)
    engine.close()
    with pytest.raises(ValueError, match="closed"):
        engine.run(crops(engine, 1)[0])


def test_an_engine_that_is_dropped_is_freed(trt, opened):
    opened()
    gc.collect()
    assert trt.driver.counts["DeviceAllocation"] and not trt.driver.memory


def test_a_failed_launch_is_an_error_and_not_the_last_answer(trt, opened):
    engine = opened()
    trt.broken.add("execute")
    with pytest.raises(CheckFailed, match="could not run"):
        engine.run(crops(engine, 1)[0])


def test_lack_of_memory_is_one_clear_error(opened, monkeypatch):
    monkeypatch.setenv("STAND_IN_MEMORY", "full")
    with pytest.raises(InputError, match=r"out of memory.*close other programs"):
        opened()


def _too_small(cuda, patch):
    allocate = cuda.mem_alloc
    patch.setattr(cuda, "mem_alloc", lambda size: allocate(size // 2))


def _copied_back_first(cuda, patch):
    copy = cuda.memcpy_dtoh_async

    def jump_the_queue(host, device, stream):
        copy(host, device, stream)
        stream.queue.insert(0, stream.queue.pop())

    patch.setattr(cuda, "memcpy_dtoh_async", jump_the_queue)


@pytest.mark.parametrize(
    ("fault", "caught"),
    [
        (_too_small, "sizes differ"),
        (lambda cuda, p: p.setitem(engine_module._TYPES, "FLOAT", np.int32), "types differ"),
        (_copied_back_first, "nan"),
        (lambda cuda, p: p.setattr(cuda, "memcpy_htod_async", lambda *a: None), "not been copied"),
        (lambda cuda, p: p.setattr(cuda.Stream, "synchronize", lambda self: None), "nan"),
        (lambda cuda, p: p.setattr(cuda, "pagelocked_empty", np.empty), "not pinned"),
        (lambda cuda, p: p.setattr(cuda.Context, "push", lambda self: None), "no context"),
    ],
    ids=["size", "type", "order", "no copy", "no synchronize", "not pinned", "no context"],
)
def test_the_stand_in_catches_a_faulty_sequence(trt, opened, monkeypatch, fault, caught):
    fault(trt.driver, monkeypatch)
    with pytest.raises((AssertionError, CheckFailed), match=caught):
        opened()
