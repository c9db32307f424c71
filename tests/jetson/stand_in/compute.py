"""The stand-in's arithmetic: ONNX Runtime, here or in the Python that STAND_IN_PYTHON names.

The second lets the product run in a Python that has only what a board has. Plain bytes and lists
cross between the two, since their NumPys cannot read each other's pickles.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from functools import lru_cache

import numpy as np

_TYPES = {"tensor(float)": "float32", "tensor(uint8)": "uint8"}
_sessions = []
_turn = threading.Lock()


def load(graph):
    """A handle, and by name each input's and each output's type and shape. None if unreadable."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    # Q/DQ is computed as written, and so not by the kernels that gave the expected answers.
    options.add_session_config_entry("session.disable_quant_qdq", "1")
    try:
        session = onnxruntime.InferenceSession(graph, options)
    except Exception:
        return None
    _sessions.append(session)
    sides = session.get_inputs(), session.get_outputs()
    return len(_sessions) - 1, *({t.name: (_TYPES[t.type], t.shape) for t in s} for s in sides)


def run(handle, inputs):
    session = _sessions[handle]
    feed = {
        t.name: np.frombuffer(inputs[t.name], _TYPES[t.type]).reshape(t.shape)
        for t in session.get_inputs()
    }
    return [output.tobytes() for output in session.run(None, feed)]


def call(name, *arguments):
    if "STAND_IN_PYTHON" not in os.environ:
        return globals()[name](*arguments)
    with _turn:
        _send((name, arguments), _worker().stdin)
        return pickle.load(_worker().stdout)


@lru_cache(maxsize=None)
def _worker():
    command = [os.environ["STAND_IN_PYTHON"], "-I", __file__]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(worker.communicate)
    return worker


def _send(message, pipe):
    pickle.dump(message, pipe, protocol=4)
    pipe.flush()


if __name__ == "__main__":
    while sys.stdin.buffer.peek(1):
        function, arguments = pickle.load(sys.stdin.buffer)
        _send(globals()[function](*arguments), sys.stdout.buffer)
