"""When engines are built, kept, built again and refused."""

import logging

import pytest

import edge_tongue
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.backends import open_engine
from edge_tongue.runtime.engines.trt import builder, loader
from edge_tongue.runtime.errors import CheckFailed


@pytest.fixture
def load(jetson):
    return lambda precision="fp16": open_engine(Bundle(jetson), "classify", precision).close()


def test_each_graph_is_built_once_and_the_timings_carry_over(stand_in, jetson, photo):
    trt = stand_in()
    built = edge_tongue.build(jetson)
    assert list(built.seconds) == [
        *(f"classify {p}" for p in ("int8", "fp16", "fp32")),
        "track fp32",
        "search fp32",
        "locate fp32",
    ]
    assert [config.timings.count(b"timed") for _, config in trt.builds] == list(range(6))

    trt = stand_in()
    with edge_tongue.Predictor(jetson) as predictor:
        answer = predictor.predict(photo)
    assert (answer.status, answer.engine) == ("ok", "TensorRT 10.3.0 (stand-in)")
    assert set(edge_tongue.verify(jetson).engines.values()) == {answer.engine}
    assert not trt.builds


@pytest.mark.parametrize("change", ["version", "gpu", "flags"])
def test_a_stale_engine_is_never_loaded(stand_in, load, monkeypatch, caplog, change):
    stand_in("8.5")
    load()
    if change == "gpu":
        monkeypatch.setenv("STAND_IN_GPU", "another")
    if change == "flags":
        monkeypatch.setitem(builder._WEAK_FLAGS, "fp16", ("FP16",))
    trt = stand_in("8.6" if change == "version" else "8.5")
    load()
    assert len(trt.builds) == 1
    assert "of no use" not in caplog.text


@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:-3] + bytes([b[-3] ^ 1]) + b[-2:]],
    ids=["empty", "cut short", "one bit"],
)
def test_a_damaged_cache_is_made_again(stand_in, load, engine_cache, damage):
    trt = stand_in()
    load()
    for file in engine_cache.iterdir():
        file.write_bytes(damage(file.read_bytes()))
    load()
    load()
    assert [config.timings for _, config in trt.builds] == [b"", b""]


def test_what_tensorrt_itself_refuses_is_made_again(stand_in, load, monkeypatch):
    trt = stand_in()
    monkeypatch.setattr(loader.Entry, "read", lambda entry: b"whole, and from another TensorRT")
    load()
    assert [config.timings for _, config in trt.builds] == [b""]


def test_an_engine_that_fails_its_self_test_is_not_used_or_kept(stand_in, load, engine_cache):
    trt = stand_in()
    trt.broken.add("answers")
    with pytest.raises(CheckFailed, match=r"fp16\.onnx fails its self-test"):
        load()
    assert not engine_cache.exists() and not trt.driver.memory


def test_build_goes_on_past_an_engine_that_fails(stand_in, jetson):
    stand_in().broken.add("answers")
    with pytest.raises(CheckFailed, match=r"(?s)int8:.*fp16:.*Engines that passed: .*locate fp32"):
        edge_tongue.build(jetson)


def test_a_failed_build_gives_tensorrts_reason(stand_in, load, caplog):
    stand_in().broken.add("build")
    with pytest.raises(CheckFailed, match="could not build"):
        load()
    assert "no tactic fits" in caplog.text


def test_tensorrts_warnings_are_shown_and_its_chatter_is_not(stand_in, load, caplog):
    stand_in().broken.add("warning")
    load()
    shown = [record.message for record in caplog.records if record.levelno >= logging.WARNING]
    assert shown == ["TensorRT: weights were cut to FP16's range"]


@pytest.mark.parametrize(("version", "tactics"), [("8.5", 0b11000), ("10.3", 0b11111)])
def test_tensorrt_8_is_kept_from_loading_cudnn_and_cublas(stand_in, load, version, tactics):
    trt = stand_in(version)
    load()
    ((_, config),) = trt.builds
    assert config.tactics == tactics
    assert list(config.features.values()) == [True] * (version == "8.5")


def test_a_cache_that_cannot_be_written_costs_only_time(stand_in, load, tmp_path, caplog):
    (tmp_path / "cache").write_text("a file where the folder should be")
    stand_in()
    load()
    assert "XDG_CACHE_HOME" in caplog.text


@pytest.mark.parametrize(
    ("version", "precision", "network", "flags"),
    [
        ("8.5", "fp32", 1, set()),
        ("8.5", "fp16", 1, {"FP16", "PREFER_PRECISION_CONSTRAINTS"}),
        ("8.5", "int8", 1, {"INT8"}),
        ("10.3", "fp16", 2, set()),
        ("11.4", "int8", 1, set()),
    ],
)
def test_each_version_is_told_the_precision_in_its_own_way(
    stand_in, load, version, precision, network, flags
):
    trt = stand_in(version)
    load(precision)
    ((built, config),) = trt.builds
    assert built.flags == network
    assert {flag.name for flag in config.flags} == flags  # and so TF32 is off
    held = [x.name for x in built.layers if x.precision == x.output_type == trt.float32]
    assert held == (["mean"] if "FP16" in flags else [])
