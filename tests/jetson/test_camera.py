"""``run.py camera``, with a stand-in for OpenCV."""

import importlib
import itertools
import json
import sys
import threading

import numpy as np
import pytest

from edge_tongue.runtime.image.decode import decode
from edge_tongue.runtime.outcomes import Outcome
from edge_tongue.runtime.predictor import FramePrediction, TaskAnswer
from edge_tongue.runtime.tools import commands
from edge_tongue.runtime.tools.camera import frame_line, frames_of


@pytest.fixture
def cv2(stand_in):
    stand_in()
    module = importlib.import_module("cv2")
    yield module
    assert not module.open_captures


def test_a_line_is_printed_when_the_advice_or_the_answer_changes(
    cv2, jetson, photo, tmp_path, capsys
):
    tongue = decode(photo).pixels[..., ::-1]
    wall = np.broadcast_to(np.uint8([160, 110, 70]), tongue.shape)
    np.save(tmp_path / "film.npy", [wall] * 2 + [tongue] * 5 + [wall])
    assert commands.run(jetson, ["camera", str(tmp_path / "film.npy")]) == 0
    first, waiting, answer, last = capsys.readouterr().out.splitlines()
    assert first == last == f"{Outcome.NO_TONGUE.advice['en']} [synthetic demo]"
    assert waiting == "Hold still. [synthetic demo]"
    assert "Damp-heat" in answer


def test_every_task_is_shown_and_an_unsure_one_names_no_single_class():
    tasks = {
        "body": TaskAnswer("red", {"red": 0.9, "dark": 0.1}, True),
        "coating": TaskAnswer("white", {"white": 0.6, "yellow": 0.4}, False),
    }
    line = frame_line(FramePrediction(None, "ok", tasks=tasks, steady=True))
    assert line == "body: red (90%); coating: not sure (white 60%, yellow 40%)"


def test_frames_that_arrive_while_the_model_is_busy_are_dropped(cv2):
    busy, arrived, finished = (threading.Event() for _ in range(3))

    def camera():
        yield 0
        busy.wait()
        yield from range(1, 6)
        arrived.set()
        finished.wait()

    cv2.cameras[0] = camera()
    frames = frames_of("0")
    assert next(frames) == 0
    busy.set()
    arrived.wait()
    assert next(frames) == 5
    finished.set()
    frames.close()


def test_it_stops_after_the_frames_asked_for(cv2, jetson, photo, capsys):
    cv2.cameras[1] = itertools.repeat(decode(photo).pixels[..., ::-1].copy())
    assert commands.run(jetson, ["camera", "1", "--frames", "3", "--json"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [json.loads(line)["steady"] for line in lines] == [False, False, True]


def test_each_fault_names_its_fix(cv2, jetson, capsys):
    def error():
        assert commands.run(jetson, ["camera"]) == 2
        return capsys.readouterr().err

    assert "camera 0 cannot be opened" in error()
    cv2.cameras[0] = []
    assert "stopped giving frames" in error()
    sys.modules["cv2"] = None
    assert "apt install python3-opencv" in error()
