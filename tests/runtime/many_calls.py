"""``python many_calls.py BUNDLE CALLS`` prints how much one ``Predictor`` grew over the calls.

It is a process of its own, because the room left in pytest's heap would hide a leak.
"""

import gc
import io
import json
import sys
from collections import Counter

import numpy as np
from PIL import Image

from edge_tongue import Predictor
from edge_tongue.runtime.image.colour import DISPLAY_P3, SRGB_CURVE, rgb_profile
from edge_tongue.runtime.selftest import first_picture
from edge_tongue.runtime.tools.timing import proc_field

WARM_UP = 300


def photos(tongue):
    """Endless: arrays and images of ever new sizes, files, and what cannot be used."""
    rng, file = np.random.default_rng(0), io.BytesIO()
    small = Image.fromarray(tongue[::4, ::4])
    small.save(file, "JPEG", icc_profile=rgb_profile(DISPLAY_P3, SRGB_CURVE))
    jpeg = file.getvalue()
    yield tongue  # the largest first, so that every buffer has its final size
    while True:
        for height, width in rng.integers(1, 100, (2, 2)):
            yield tongue[200 : 200 + height, 270 : 270 + width]
        yield tongue[200:204, : rng.integers(1, 640)]
        yield small.crop((0, 0, *rng.integers(1, 60, 2).tolist()))
        yield from (jpeg, jpeg[:-50], rng.bytes(20), f"missing-{rng.integers(10**9)}.jpg")
        yield tongue[..., 0]


def memory():
    gc.collect()
    return np.array(
        [int(proc_field("self/status", "RssAnon").split()[0]), sys.getallocatedblocks()]
    )


if __name__ == "__main__":
    predictor = Predictor(sys.argv[1], threads=1)
    stream = photos(first_picture(predictor.bundle))

    def call(times):
        return Counter(predictor.predict(next(stream)).status for _ in range(times))

    call(WARM_UP)
    before = memory()
    statuses = call(int(sys.argv[2]))
    kilobytes, objects = (memory() - before).tolist()
    print(json.dumps({"kilobytes": kilobytes, "objects": objects, "statuses": statuses}))
