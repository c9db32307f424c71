"""A stand-in for OpenCV's capture, for tests only. A video file is an .npy of BGR frames."""

import numpy as np

cameras = {}
"""By number, an iterable of frames."""
open_captures = set()


class VideoCapture:
    def __init__(self, source):
        frames = np.load(source) if str(source).endswith(".npy") else cameras.get(source)
        self._frames = None if frames is None else iter(frames)
        open_captures.add(self)

    def isOpened(self):
        return self._frames is not None

    def read(self):
        frame = next(self._frames, None)
        return frame is not None, frame

    def release(self):
        open_captures.remove(self)
