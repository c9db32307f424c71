from typing import Annotated

from typer import BadParameter, Option

from edge_tongue.cli import common

_CLASSIFIERS = "linear-svm or lda; or, not for export: knn, cart, gbdt, random-forest, kernel-svm."
_GRID = "Values to try for a setting, such as sigma=1,2,4. May be repeated."
_CONTIGUOUS = "Fit the threshold on folds in file order: for consecutive shots with no subjects."
_CLASS_WEIGHT = "Of every class but the largest. By default, all classes weigh the same."


def command(
    data: common.Data,
    out: common.RunOut,
    classifier: Annotated[str, Option(help=_CLASSIFIERS)] = "linear-svm",
    cost: Annotated[float | None, Option(help="The SVMs' C: 1.")] = None,
    class_weight: Annotated[float | None, Option(help=_CLASS_WEIGHT)] = None,
    nonlinear: Annotated[bool, Option(help="NT, the non-linear transform.")] = True,
    multiscale: Annotated[bool, Option(help="MFA, multiscale feature analysis.")] = True,
    dispersal: Annotated[bool, Option(help="HD, high dispersal.")] = True,
    normalization: Annotated[bool, Option(help="LRN, local response normalization.")] = True,
    maps: Annotated[int | None, Option(help="Filters in stage 1: 8.")] = None,
    bits: Annotated[int | None, Option(help="Filters in stage 2: 8.")] = None,
    patch: Annotated[int | None, Option(help="A filter's side: 5.")] = None,
    epsilon: Annotated[float | None, Option(help="Of NT: 1e-8.")] = None,
    a: Annotated[float | None, Option("--a", help="Of NT: 1.")] = None,
    sigma: Annotated[float | None, Option(help="Of HD: 2.238.")] = None,
    gamma: Annotated[float | None, Option(help="Of LRN: 2.")] = None,
    alpha: Annotated[float | None, Option(help="Of LRN: 1e-4.")] = None,
    beta: Annotated[float | None, Option(help="Of LRN: 0.75.")] = None,
    window: Annotated[int | None, Option(help="Of LRN: 5.")] = None,
    grid: Annotated[list[str] | None, Option(metavar="NAME=VALUES", help=_GRID)] = None,
    contiguous: Annotated[bool, Option("--contiguous", help=_CONTIGUOUS)] = False,
    locate: common.Locate = True,
    locator: common.Locator = None,
    image_column: common.ImageColumn = None,
    label_column: common.LabelColumn = None,
    subject_column: common.SubjectColumn = None,
    split_column: common.SplitColumn = None,
    encoding: common.Encoding = None,
    photos: common.Photos = None,
    seed: common.Seed = 0,
    device: common.Device = "auto",
    force: common.Force = False,
    json: common.Json = False,
) -> None:
    """Train CHDNet: PCA filters and a classical classifier, in seconds, for small data."""
    searched = _grid(grid or [])
    from edge_tongue import Columns, train_chdnet

    trained = train_chdnet(
        data,
        out,
        classifier=classifier,
        cost=cost,
        class_weight=class_weight,
        nonlinear=nonlinear,
        multiscale=multiscale,
        dispersal=dispersal,
        normalization=normalization,
        maps=maps,
        bits=bits,
        patch=patch,
        epsilon=epsilon,
        a=a,
        sigma=sigma,
        gamma=gamma,
        alpha=alpha,
        beta=beta,
        window=window,
        grid=searched,
        contiguous=contiguous,
        locate=locate,
        locator=locator,
        columns=Columns(image_column, label_column, subject_column, photos, split_column, encoding),
        seed=seed,
        device=device,
        force=force,
    )
    common.show(trained, json)


def _grid(options: list[str]) -> dict[str, list[str]]:
    grid: dict[str, list[str]] = {}
    for option in options:
        name, equals, values = option.partition("=")
        if not equals:
            raise BadParameter(f"write it as sigma=1,2,4, not {option}", param_hint="--grid")
        grid.setdefault(name.strip().replace("-", "_"), []).extend(values.split(","))
    return grid
