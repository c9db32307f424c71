"""Small pictures of whole photos, for a contact sheet."""

import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from edge_tongue.data.cache.store import Arrays, PhotoCache
from edge_tongue.runtime.engines.engine import Engine
from edge_tongue.runtime.errors import GreyscalePhoto
from edge_tongue.runtime.image.decode import decode

_SIDE = 160


def thumbnails(photos: Iterable[Path]) -> dict[Path, bytes]:
    """A JPEG of each photo that the decoder takes."""
    paths = list(dict.fromkeys(photos))
    cached = PhotoCache(_shrunk, "thumbnails", None).fill(paths, ["jpeg"], "Making the page")
    return {
        path: arrays[0].tobytes()
        for arrays, path in zip(cached, paths, strict=True)
        if isinstance(arrays, list) and arrays[0].size
    }


def _shrunk(path: Path, _: Engine | None) -> Arrays:
    try:
        picture = Image.fromarray(decode(path, _SIDE).pixels)
    except GreyscalePhoto:
        return {"jpeg": np.zeros(0, np.uint8)}
    picture.thumbnail((_SIDE, _SIDE))
    picture.save(jpeg := io.BytesIO(), "JPEG")
    return {"jpeg": np.frombuffer(jpeg.getvalue(), np.uint8)}
