"""Plots and pictures as ``data:`` addresses, so that a page is one file."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from typing import cast

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from edge_tongue.runtime.tools.benchmark import Timing

COLOURS = ("#6b7785", "#0f766e", "#b45309", "#6d28d9", "#be123c")
_TINT = (0, 230, 255)  # no tongue has this colour
_WEAK_MAP, _MAP_SIDE = 0.25, 352
_BANDS = ("LL: smooth", "LH: horizontal detail", "HL: vertical detail", "HH: diagonal detail")


def data_address(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def new_axes(width: float, height: float) -> Axes:
    """In inches, in the pages' style."""
    axes = Figure(figsize=(width, height), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_prop_cycle(color=COLOURS)
    return axes


def svg(axes: Axes) -> str:
    file = io.BytesIO()
    figure = cast(Figure, axes.figure)
    # With no date and no random identifiers, the same result gives the same page.
    with rc_context({"svg.hashsalt": "edge-tongue"}):
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return data_address(file.getvalue(), "image/svg+xml")


def latency(timings: Sequence[Timing]) -> str:
    """Every timed call as a dot, a row a model, with the median marked."""
    axes = new_axes(9, 0.9 + 0.5 * len(timings))
    spread = np.random.default_rng(0)
    for row, timing in enumerate(timings):
        samples = timing.latency_ms.samples
        axes.plot(samples, row + spread.uniform(-0.22, 0.22, len(samples)), ".", alpha=0.45)
        axes.vlines(timing.latency_ms.p50, row - 0.35, row + 0.35, color="black", zorder=3)
    axes.set_yticks(range(len(timings)), [t.name for t in timings], parse_math=False)
    axes.invert_yaxis()
    axes.set(xlim=(0, None), xlabel="milliseconds a call; the bar is the median")
    return svg(axes)


def jpeg(picture: Image.Image) -> str:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=90)
    return data_address(file.getvalue(), "image/jpeg")


def class_map(crop: np.ndarray, values: np.ndarray) -> str:
    """The crop, tinted where ``values`` (h, w) are highest. A weak map stays faint."""
    share = (values / max(values.max(), _WEAK_MAP)).astype(np.float32)
    size = (_MAP_SIDE, _MAP_SIDE)
    smooth = np.asarray(Image.fromarray(share).resize(size, Image.Resampling.BICUBIC)).clip(0, 1)
    picture = Image.fromarray(crop).resize(size, Image.Resampling.BICUBIC)
    picture.paste(_TINT, mask=Image.fromarray((150 * smooth).astype(np.uint8)))
    return jpeg(picture)


def attention(crop: np.ndarray, masks: np.ndarray) -> str:
    """The crop beside ``masks`` (4, h, w), all on one scale from 0 to 1."""
    figure = Figure(figsize=(10, 2.4), layout="constrained")
    first, *others = figure.subplots(1, 1 + len(_BANDS))
    first.imshow(crop)
    for axes, mask in zip(others, masks, strict=True):
        # The rim shows only the convolution's padding.
        image = axes.imshow(mask[1:-1, 1:-1], "magma", vmin=0, vmax=1, interpolation="bilinear")
    for axes, title in zip((first, *others), ("The crop", *_BANDS), strict=True):
        axes.set_title(title, fontsize=10)
        axes.set_axis_off()
    figure.colorbar(image, ax=others, shrink=0.8)
    return svg(first)
