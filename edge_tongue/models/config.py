"""The settings that models share. A model's own config adds to them, and is saved in its runs.

The command's options and the Python function's arguments are made from a config's fields. So that
``--help`` is quick, no config module imports PyTorch.
"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from edge_tongue.options import COUNT, POSITIVE, Rule, between, checked, one_of, option, options_of
from edge_tongue.runtime.errors import InputError

CAMERA_HELP = "any, or fixed for a booth with its own light, which keeps colour as it is."
_MAY_CHANGE = {"camera", "seed", "epochs", "batch_size", "learning_rate"}
_SIZE = Rule(COUNT.convert, range(64, 1025, 32).__contains__, "a multiple of 32 from 64 to 1024")


@dataclass(frozen=True)
class Config:
    locate: bool = option(True, "Crop to the tongue. Turn it off for images that are cut out.")
    camera: str = option("any", CAMERA_HELP, one_of(["any", "fixed"]))
    seed: int = option(0, "Seeds the split and the training.", between(0, 2**32 - 1))

    on_black: ClassVar[bool] = False
    """Whether everything in the crop but the tongue is made black."""
    several_tasks: ClassVar[bool] = True

    @classmethod
    def of(cls, **values: Any) -> Self:
        """From a user's options, each checked. None stands for the default."""
        options = options_of(cls)
        if unknown := values.keys() - options.keys():
            raise InputError(
                f"There is no setting {min(unknown)}. There are: {', '.join(options)}."
            )
        return cls(**{n: checked(options[n], v) for n, v in values.items() if v is not None})

    def continued(self, **values: Any) -> Self:
        """For going on from a run with this config, with the options that the user changed."""
        given = self.of(**values)
        changed = {n: getattr(given, n) for n, value in values.items() if value is not None}
        if fixed := [n for n in changed if n not in _MAY_CHANGE and changed[n] != getattr(self, n)]:
            option = fixed[0].replace("_", "-")
            raise InputError(f"--from keeps the earlier run's model. Leave out --{option}.")
        anew = {
            name: getattr(given, name)
            for name in ("epochs", "learning_rate")
            if hasattr(self, name)
        }
        return replace(self, **anew | changed)

    @property
    def crop_size(self) -> int:
        raise NotImplementedError

    @property
    def has_attributes(self) -> bool:
        return False

    def check_photos(self, count: int) -> None:
        """Raise ``InputError`` if the model cannot be trained on so many photos."""


@dataclass(frozen=True)
class NetworkConfig(Config):
    """Of a model that is trained by gradient descent."""

    camera: str = option(
        None,
        f"{CAMERA_HELP} By default any, but fixed for --recipe paper.",
        one_of(["any", "fixed"]),
        type=str | None,
    )
    size: int = option(224, "The side of the crop in pixels, a multiple of 32.", _SIZE)
    recipe: str = option(
        "default", "default, or paper (300 epochs from scratch).", one_of(["default", "paper"])
    )
    epochs: int | None = option(None, "By default, the recipe's.", COUNT)
    batch_size: int | None = option(None, "By default, the recipe's.", COUNT)
    learning_rate: float | None = option(None, "By default, the recipe's.", POSITIVE)

    def __post_init__(self) -> None:
        if not self.camera:
            object.__setattr__(self, "camera", "fixed" if self.recipe == "paper" else "any")

    @property
    def crop_size(self) -> int:
        return self.size
