"""The settings that models share. A model's own config adds to them, and is saved in its runs.

The command's options and the Python function's arguments are made from a config's fields. So that
``--help`` is quick, no config module imports PyTorch.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from edge_tongue.options import COUNT, POSITIVE, Rule, between, checked, one_of, option, options_of
from edge_tongue.runtime.errors import InputError

_SIZE = Rule(COUNT.convert, range(64, 1025, 32).__contains__, "a multiple of 32 from 64 to 1024")


@dataclass(frozen=True)
class Config:
    locate: bool = option(True, "Crop to the tongue. Turn it off for images that are cut out.")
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

    size: int = option(224, "The side of the crop in pixels, a multiple of 32.", _SIZE)
    recipe: str = option(
        "default", "default, or paper (300 epochs from scratch).", one_of(["default", "paper"])
    )
    epochs: int | None = option(None, "By default, the recipe's.", COUNT)
    batch_size: int | None = option(None, "By default, the recipe's.", COUNT)
    learning_rate: float | None = option(None, "By default, the recipe's.", POSITIVE)

    @property
    def crop_size(self) -> int:
        return self.size
