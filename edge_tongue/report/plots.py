"""What all plots share, and those of latency and of one photo. Each is the text of an SVG file.

Text stays text, so the viewer's fonts draw it and Matplotlib needs no Chinese one. Matplotlib then
measures Chinese only roughly, so no layout may depend on the width of a label.
"""

import base64
import io
import re
import warnings
from collections.abc import Sequence
from typing import cast

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from edge_tongue.report.language import gettext as _
from edge_tongue.report.language import language_tag
from edge_tongue.runtime.tools.benchmark import Timing

COLOURS = ("#6b7785", "#0f766e", "#b45309", "#6d28d9", "#be123c")
WIDTH = 4.2
"""Inches. The text of a wider plot is too small to read on a phone."""
_TINT = (0, 230, 255)  # no tongue has this colour
_WEAK_MAP, _MAP_SIDE = 0.25, 352
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def data_address(content: bytes, media_type: str) -> str:
    """A ``data:`` address, so that a page is one file."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def svg_address(drawing: str) -> str:
    # The language selects the forms of Chinese characters.
    tagged = str(drawing).strip().replace("<svg ", f'<svg xml:lang="{language_tag()}" ', 1)
    return data_address(_NOT_XML.sub("\ufffd", tagged).encode(), "image/svg+xml")


def text_width(text: str) -> int:
    """An upper estimate in pixels, for a font of 12 pixels."""
    return sum(8 if letter.isascii() and letter not in "MWmw" else 12 for letter in text)


def new_axes(height: float, width: float = WIDTH) -> Axes:
    """In inches, in the pages' style."""
    axes = Figure(figsize=(width, height), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_prop_cycle(color=COLOURS)
    return axes


def legend(axes: Axes) -> None:
    """In one column, under the plot. The labels may be users' text."""
    box = axes.figure.legend(loc="outside lower left", frameon=False)
    for label in box.get_texts():
        label.set_parse_math(False)


def svg(axes: Axes) -> str:
    file, figure = io.StringIO(), cast(Figure, axes.figure)
    # With no date and no random identifiers, the same result gives the same page.
    with (
        rc_context({"svg.hashsalt": "edge-tongue", "svg.fonttype": "none"}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()


def timing_name(timing: Timing) -> str:
    precision = timing.precision.upper()
    if timing.role == "reference":
        return _("{precision} reference", precision=precision)
    if timing.role == "classify":
        return _("{precision} classifier", precision=precision)
    if size := re.match(r"(\d+)x(\d+) pixels to answer", timing.name):
        return _(
            "{precision} whole pipeline, {size} px",
            precision=precision,
            size="×".join(size.groups()),
        )
    return timing.name


def latency(timings: Sequence[Timing]) -> str:
    """A row for each model, with a dot for each timed call and a bar at the median."""
    axes = new_axes(0.6 + 0.6 * len(timings))
    spread = np.random.default_rng(0)
    for row, timing in enumerate(timings):
        samples = timing.latency_ms.samples
        axes.plot(samples, row + spread.uniform(-0.15, 0.15, len(samples)), ".", alpha=0.45)
        axes.vlines(timing.latency_ms.p50, row - 0.22, row + 0.22, color="black", zorder=3)
        place = axes.get_yaxis_transform()
        axes.text(
            0.02,
            row - 0.32,
            timing_name(timing),
            transform=place,
            parse_math=False,
            in_layout=False,
        )
    axes.set(xlim=(0, None), ylim=(len(timings) - 0.6, -0.7), yticks=[])
    axes.set_xlabel(_("Latency of each call (ms); the bar is the median"))
    return svg(axes)


def jpeg(picture: Image.Image) -> str:
    """As a ``data:`` address."""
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
    sides = f'width="{_MAP_SIDE}" height="{_MAP_SIDE}"'
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'{sides} viewBox="0 0 {_MAP_SIDE} {_MAP_SIDE}">'
        f'<image {sides} xlink:href="{jpeg(picture)}"/></svg>'
    )


def attention(masks: np.ndarray) -> str:
    """``masks`` (4, h, w), all on one scale from 0 to 1."""
    figure = Figure(figsize=(WIDTH, 4), layout="constrained")
    grid = figure.subplots(2, 2)
    bands = (
        _("LL: low frequency"),
        _("LH: horizontal detail"),
        _("HL: vertical detail"),
        _("HH: diagonal detail"),
    )
    for axes, mask, band in zip(grid.flat, masks, bands, strict=True):
        # The border shows only the convolution's padding.
        image = axes.imshow(mask[1:-1, 1:-1], "magma", vmin=0, vmax=1, interpolation="none")
        axes.set_title(band, fontsize=10)
        axes.set_axis_off()
    figure.colorbar(image, ax=grid, shrink=0.8, label=_("Attention weight"))
    return svg(axes)
