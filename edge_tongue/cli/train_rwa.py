import os
from pathlib import Path
from typing import Annotated

from typer import Option

from edge_tongue.cli import common


def command(
    data: common.Data,
    out: common.RunOut,
    attributes: Annotated[Path | None, Option(help="A class-by-attribute table.")] = None,
    recipe: Annotated[str, Option(help="default, or paper (300 epochs from scratch).")] = "default",
    epochs: Annotated[int | None, Option(help="By default, the recipe's.")] = None,
    batch_size: Annotated[int | None, Option(help="By default, the recipe's.")] = None,
    learning_rate: Annotated[float | None, Option(help="By default, the recipe's.")] = None,
    size: Annotated[int, Option(help="The crop's side, a multiple of 32.")] = 224,
    backbone: Annotated[str, Option(help="A timm model with four stages.")] = "resnet18.tv_in1k",
    weights: Annotated[Path | None, Option(help="The backbone's weights, for offline use.")] = None,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Start from random weights.")
    ] = False,
    wavelet: Annotated[str, Option(help="A discrete wavelet of PyWavelets.")] = "haar",
    wavelet_attention: bool = True,
    reshape_fusion: bool = True,
    attribute_head: bool = True,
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
    """Train RWA, for the nine constitutions or any other classes."""
    from edge_tongue import Columns, train_rwa

    trained = train_rwa(
        data,
        out,
        attributes=attributes,
        columns=Columns(image_column, label_column, subject_column, photos, split_column, encoding),
        recipe=recipe,
        epochs=epochs,
        batch_size=batch_size,
        learning_rate=learning_rate,
        size=size,
        backbone=backbone,
        weights=weights,
        from_scratch=from_scratch,
        wavelet=wavelet,
        wavelet_attention=wavelet_attention,
        reshape_fusion=reshape_fusion,
        attribute_head=attribute_head,
        locate=locate,
        locator=locator,
        seed=seed,
        device=device,
        force=force,
    )
    if os.environ.get("RANK", "0") == "0":  # under torchrun, one process speaks for all
        common.show(trained, json)
