"""Draws what a model saw in a photo: ``predict --explain``."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path

from PIL import Image

from edge_tongue.api.locate import gather
from edge_tongue.api.predict import open_run
from edge_tongue.assets import model_folder
from edge_tongue.evaluation.occlusion import class_maps
from edge_tongue.models.locator.dataset import full_mask
from edge_tongue.report.cutouts import file_names, overlay
from edge_tongue.report.identity import bundle_identity, run_identity
from edge_tongue.report.language import check_language
from edge_tongue.report.pages import render
from edge_tongue.runs.search import is_run
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.engines.backends import ONNXRUNTIME, open_engine, open_locator
from edge_tongue.runtime.engines.engine import Engine
from edge_tongue.runtime.errors import PhotoError
from edge_tongue.runtime.image.decode import Photo
from edge_tongue.runtime.outcomes import labelled
from edge_tongue.runtime.output import check_file, write_file
from edge_tongue.runtime.pipeline import cut_out
from edge_tongue.runtime.predictor import Prediction


class Explainer:
    """Writes a page for a prediction. The page holds the photo, so keep it as you keep those.

    Args:
        bundle: A folder that ``export`` wrote, ``signs``, or a run.
        lang: The language of the pages: ``en`` or ``zh``.
    """

    def __init__(self, bundle: str | PathLike[str], *, lang: str = "en") -> None:
        check_language(lang)
        self._lang = lang
        self._locator: Engine | None
        self._reference: Engine
        if is_run(bundle):
            from edge_tongue.runs.folder import load_run  # only a run needs PyTorch

            self._about = run_identity(load_run(Path(bundle)), bundle)
            self._manifest, stages, _ = open_run(bundle)
            self._locator, self._reference = stages.locator, stages.engine
        else:
            opened = Bundle(model_folder(bundle))
            self._manifest, self._about = opened.manifest, bundle_identity(opened.manifest, bundle)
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

        crop, maps, attention = None, {}, None
        if prediction.label is not None:
            crop = manifest.preprocessing.crop(photo.pixels, located)
            maps = class_maps(self._reference, crop, manifest.tasks)
            attention = self._reference.run({"crop": crop[None]}).get("attention")
        html = render(
            "explain.html",
            self._lang,
            self._about,
            prediction=prediction,
            name=Path(prediction.path or "").name,
            advice=prediction.message.removesuffix(labelled(manifest.note)),
            outline=overlay(picture, mask, located.box),
            located=manifest.preprocessing.locate,
            first_task=manifest.tasks[0],
            crop=crop,
            maps=maps,
            attention=attention,
        )
        write_file(Path(page), html.encode(errors="xmlcharrefreplace"), force=force, private=True)
        return True


def page_writer(
    bundle: Path, arguments: Sequence[Path], out: Path, force: bool, lang: str = "en"
) -> tuple[list[Path], Callable[[Prediction], bool]]:
    """The photos, and a function that takes their predictions in order and writes each page."""
    check_language(lang)
    photos, relative = gather(arguments, None)
    pages = [out / name.with_suffix(".html") for name in file_names(relative)]
    for page in pages:
        check_file(page, force)
    explainer, remaining = Explainer(bundle, lang=lang), iter(pages)
    return photos, lambda prediction: explainer.write(prediction, next(remaining), force)
