"""Finds and measures the tongue in photos."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from os import PathLike
from pathlib import Path

from edge_tongue.data.measurements import REGIONS, Measurements, measure
from edge_tongue.models.locator.dataset import full_mask
from edge_tongue.models.locator.file import read_locator
from edge_tongue.report.cutouts import KINDS, file_names, save_cutouts
from edge_tongue.runtime.engines.engine import Engine
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.errors import GreyscalePhoto, InputError, PhotoError
from edge_tongue.runtime.image.decode import decode
from edge_tongue.runtime.image.files import find_photos
from edge_tongue.runtime.image.resample import Box
from edge_tongue.runtime.outcomes import Outcome
from edge_tongue.runtime.output import check_file, write_file
from edge_tongue.runtime.own_files import LOCATION_COLUMNS
from edge_tongue.runtime.parallel import ordered_map
from edge_tongue.runtime.pipeline import Preprocessing, cut_out
from edge_tongue.runtime.tools.display import csv_bytes

_MEASURED = [
    *(f"{axis}:{region}" for region in REGIONS for axis in "Lab"),
    *("coating_share", "length_to_width"),
]


@dataclass(frozen=True)
class Location:
    path: str
    status: str
    """``ok``, ``no_tongue``, ``poor_quality`` or ``error``."""
    box: Box | None = None
    """x0, y0, x1, y1 in the upright photo's pixels; None if no tongue was found."""
    message: str = ""
    saved_as: str | None = None
    """The photo's file in each of ``masks/``, ``crops/`` and ``overlays/``, if it has one."""
    measurements: Measurements | None = None
    """None unless the status is ``ok``."""

    def __str__(self) -> str:
        return f"{self.path}: {self.status}: {self.message or self.box}"


def locate(
    photos: str | PathLike[str] | Sequence[str | PathLike[str]],
    out: str | PathLike[str] | None = None,
    *,
    csv: str | PathLike[str] | None = None,
    locator: str | PathLike[str] | None = None,
    force: bool = False,
    each: Callable[[Location], None] = lambda location: None,
) -> list[Location]:
    """Find the tongue in photos, and measure its colour, coating and shape.

    Args:
        photos: Photos, or folders of them.
        out: A folder for a mask, a crop and an overlay of each photo that has a tongue.
        csv: A file for a table of the boxes and measurements.
        locator: Your own locator, from ``train_locator``.
        force: Replace what an earlier call wrote to ``out`` or ``csv``.
        each: Is called with each result as it comes.
    """
    folder = None if out is None else Path(out)
    paths, relative = gather([photos] if isinstance(photos, str | PathLike) else photos, folder)
    names = file_names(relative) if folder else relative
    engine = OrtEngine(read_locator(locator), threads=1)
    if csv:
        check_file(Path(csv), force)
    if folder:
        _check_targets([folder / kind / name for name in names for kind in KINDS], paths, force)

    locations = []
    jobs = zip(paths, names, strict=True)
    for location in ordered_map(lambda job: _locate_one(engine, *job, folder, force), jobs):
        each(location)
        locations.append(location)
    if csv:
        rows: list[Sequence[object]] = [[*LOCATION_COLUMNS, *_MEASURED], *map(_row, locations)]
        write_file(Path(csv), csv_bytes(rows), force=force, private=True)
    return locations


def _row(location: Location) -> list[object]:
    cells: list[object] = [location.path, location.status, location.message]
    cells += location.box or [None] * 4
    if not (found := location.measurements):
        return cells + [None] * len(_MEASURED)
    for colour in found.colours.values():
        cells += astuple(colour) if colour else [None] * 3
    return [*cells, found.coating_share, found.length_to_width]


def gather(
    arguments: Sequence[str | PathLike[str]], out: Path | None
) -> tuple[list[Path], list[Path]]:
    """Every photo, and its path below the folder that was named."""
    paths, relative = [], []
    outputs = [(out / kind).resolve() for kind in KINDS] if out else []
    for argument in map(Path, arguments):
        # An earlier call's pictures are no photos of the folder that they were written into.
        inner = [folder for folder in outputs if argument.resolve() in folder.parents]
        for path in find_photos([argument]):
            if not any(path.resolve().is_relative_to(folder) for folder in inner):
                paths.append(path)
                relative.append(Path(path.name) if path == argument else path.relative_to(argument))
    return paths, relative


def _check_targets(targets: list[Path], photos: list[Path], force: bool) -> None:
    inputs = {photo.resolve() for photo in photos}
    for target in targets:
        if target.resolve() in inputs:
            raise InputError(f"{target} is one of the photos. Give --out another folder.")
        check_file(target, force)


def _locate_one(engine: Engine, path: Path, name: Path, out: Path | None, force: bool) -> Location:
    try:
        photo, located = cut_out(path, Preprocessing(), engine)
        status, advice = located.outcome.status, located.outcome.advice["en"]
        if located.tongue is None:
            for kind in KINDS if out and force else ():  # or it would seem to have been found
                Path(out or "", kind, name).unlink(missing_ok=True)
            return Location(str(path), status, message=advice)
        box = photo.at_full_scale(located.box)
        if out:
            pixels = decode(path).pixels if photo.reduction > 1 else photo.pixels
            save_cutouts(pixels, full_mask(photo, located), box, out, name, force)
    except GreyscalePhoto:
        return Location(str(path), Outcome.GREYSCALE.status, None, Outcome.GREYSCALE.advice["en"])
    except PhotoError as error:
        return Location(str(path), "error", message=str(error))
    measured = None
    if located.outcome == Outcome.OK and located.mask is not None:
        measured = measure(photo.pixels, located.box, located.mask, located.window)
    return Location(str(path), status, box, advice, name.as_posix() if out else None, measured)
