from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from edge_tongue.cli import common


def command(
    model: Annotated[Path, Argument(help="A bundle or a run.", show_default=False)],
    photos: Annotated[list[Path], Argument(metavar="PHOTO_OR_FOLDER...")],
    csv: Annotated[Path | None, Option(help="Also write the answers to this file.")] = None,
    explain: Annotated[Path | None, Option(help="Draw a page for each photo here.")] = None,
    lang: Annotated[str, Option(help="The language of those pages: en or zh.")] = "en",
    threads: Annotated[int | None, Option(min=1, help="By default, every core.")] = None,
    precision: Annotated[str | None, Option(help="Another that the bundle has.")] = None,
    engine: common.Engine = "auto",
    force: common.Force = False,
    json: common.Json = False,
) -> None:
    """Answer for photos, a line each."""
    from edge_tongue import Predictor
    from edge_tongue.runtime.image.files import find_photos
    from edge_tongue.runtime.tools.predict import predict_files, threads_for

    if explain:
        from edge_tongue.api.explain import page_writer

        found, each = page_writer(model, photos, explain, force, lang)
    else:
        found, each = find_photos(photos), None
    with Predictor(model, threads_for(found, threads), precision, engine) as predictor:
        raise Exit(
            predict_files(
                predictor, found, as_json=json, csv=csv, cores=threads, force=force, each=each
            )
        )
