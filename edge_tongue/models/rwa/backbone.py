"""Makes the backbone that training starts from."""

import logging
from os import PathLike
from pathlib import Path

import timm
import torch
from huggingface_hub import try_to_load_from_cache
from torch import nn

from edge_tongue.runtime.errors import InputError

STAGES = (-4, -3, -2, -1)


def create_backbone(
    name: str, pretrained: bool, weights: str | PathLike[str] | None = None
) -> nn.Module:
    """A timm model's last four stages: from ``weights``, from timm's weights, or from scratch."""
    if not timm.is_model(name):
        raise InputError(f"timm has no model named {name}. See timm.list_models().")
    # timm warns of the classifier's weights, which a backbone is meant to leave behind.
    logging.getLogger("timm").setLevel(logging.ERROR)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)

    def create(**options: object) -> nn.Module:
        with torch.random.fork_rng([]):  # so that what was not loaded is equal in every copy
            return timm.create_model(name, features_only=True, out_indices=STAGES, **options)

    try:
        blank = create()
    except (RuntimeError, AssertionError, IndexError) as error:
        raise InputError(f"{name} cannot be used as a backbone of four stages: {error}") from error
    if len(set(blank.feature_info.reduction())) < len(STAGES):
        raise InputError(f"{name} has no four stages of falling resolution, which RWA needs.")

    if weights:
        if not Path(weights).is_file():
            raise InputError(f"The weights file {weights} does not exist.")
        foreign = InputError(f"{weights} does not hold timm weights for {name}.")
        try:
            loaded = create(pretrained=True, pretrained_cfg_overlay={"file": str(weights)})
        except Exception as error:  # each file format has its own
            raise foreign from error
        # For some families timm skips the names that it does not find, in silence.
        pairs = zip(blank.parameters(), loaded.parameters(), strict=True)
        if any(before.ndim > 1 and torch.equal(before, after) for before, after in pairs):
            raise foreign
        return loaded
    if not pretrained:
        return blank
    try:
        return create(pretrained=True, pretrained_cfg_overlay=_downloaded(name))
    except Exception as error:  # the hub client and each layer of the network have their own
        raise InputError(
            f"The pretrained weights of {name} could not be downloaded. On a connected machine, "
            f"fetch model.safetensors from https://huggingface.co/timm/{name} and give it with "
            "--weights FILE; or start from random weights with --from-scratch."
        ) from error


def _downloaded(name: str) -> dict[str, str]:
    """timm would ask the hub again for each fold, and the hub is often out of reach in China."""
    config = timm.get_pretrained_cfg(name)
    file = config.hf_hub_id and try_to_load_from_cache(config.hf_hub_id, "model.safetensors")
    return {"file": file} if isinstance(file, str) else {}


def fixed_size(name: str) -> int | None:
    """The one input size that a model such as Swin takes, or None if it takes any."""
    config = timm.get_pretrained_cfg(name)
    return config.input_size[-1] if config and config.fixed_input_size else None
