"""Draws what a model saw in a photo: ``predict --explain``."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path

from PIL import Image

from edge_tongue.api.locate import gather
from edge_tongue.api.predict import open_run
from edge_tongue.assets import model_folder
from edge_tongue.evaluation.occlusion import class_maps
from edge_tongue.models.locator.dataset import full_mask
from edge_tongue.report import plots
from edge_tongue.report.cutouts import file_names, overlay
from edge_tongue.report.pages import render
from edge_tongue.runs.search import is_run
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.backends import ONNXRUNTIME, open_engine, open_locator
from edge_tongue.runtime.engines.engine import Engine
from edge_tongue.runtime.errors import PhotoError
from edge_tongue.runtime.image.decode import Photo
from edge_tongue.runtime.output import check_file, write_file
from edge_tongue.runtime.pipeline import cut_out
from edge_tongue.runtime.predictor import Prediction


class Explainer:
    """Writes a page for a prediction. The page holds the photo, so keep it as you keep those.

    Args:
        bundle: A folder that ``export`` wrote, ``signs``, or a run.
    """

    def __init__(self, bundle: str | PathLike[str]) -> None:
        self._locator: Engine | None
        self._reference: Engine
        if is_run(bundle):
            self._manifest, stages, _ = open_run(bundle)
            self._locator, self._reference = stages.locator, stages.engine
        else:
            opened = Bundle(model_folder(bundle))
            self._manifest = opened.manifest
            self._locator = open_locator(opened, backend=ONNXRUNTIME)
            # Only the reference gives the attention masks, and INT8 would add noise to the maps.
            self._reference = open_engine(opened, "reference", backend=ONNXRUNTIME)

    def write(self, prediction: Prediction, page: str | PathLike[str], force: bool = False) -> bool:
        """Returns False, and writes nothing, if the prediction's file gives no pixels.

        Args:
            prediction: What ``Predictor.predict`` gave for a file.
            page: The .html file to write.
            force: Replace an earlier page.
        """
        manifest = self._manifest
        try:
            photo, located = cut_out(prediction.path or b"", manifest.preprocessing, self._locator)
        except PhotoError:
            return False
        picture = Image.fromarray(photo.pixels)
        mask = Image.new("L", picture.size)
        if located.mask is not None:
            mask = Image.fromarray(full_mask(Photo(photo.pixels, picture.size), located)).convert(
                "L"
            )

        maps, attention, task, row = {}, None, manifest.tasks[0], []
        if prediction.label is not None:
            crop = manifest.preprocessing.crop(photo.pixels, located)
            found = class_maps(self._reference, crop, manifest.tasks)
            maps = {name: (m, plots.class_map(crop, m.values)) for name, m in found.items()}
            masks = self._reference.run({"crop": crop[None]}).get("attention")
            attention = None if masks is None else plots.attention(crop, masks[0])
            if task.attributes not in ([], task.classes):
                row = task.matrix[task.classes.index(prediction.label)]
        html = render(
            "explain.html",
            note=manifest.note,
            prediction=prediction,
            name=Path(prediction.path or "").name,
            outline=plots.jpeg(overlay(picture, mask, located.box)),
            maps=maps,
            attention=attention,
            row=row,
        )
        write_file(Path(page), html.encode(errors="xmlcharrefreplace"), force=force, private=True)
        return True


def page_writer(
    bundle: Path, arguments: Sequence[Path], out: Path, force: bool
) -> tuple[list[Path], Callable[[Prediction], bool]]:
    """The photos, and a function that takes their predictions in order and writes each page."""
    photos, relative = gather(arguments, None)
    pages = [out / name.with_suffix(".html") for name in file_names(relative)]
    for page in pages:
        check_file(page, force)
    explainer, remaining = Explainer(bundle), iter(pages)
    return photos, lambda prediction: explainer.write(prediction, next(remaining), force)
