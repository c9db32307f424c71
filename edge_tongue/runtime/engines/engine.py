"""The one contract that every inference back end meets."""

from __future__ import annotations

from typing import Mapping, Protocol

import numpy as np


class Engine(Protocol):
    """One loaded graph. Safe to call from many threads."""

    @property
    def name(self) -> str:
        """The library, its version and the device, as shown beside every answer and timing."""

    @property
    def input_shapes(self) -> Mapping[str, tuple[int, ...]]:
        """By input name. A free dimension is -1."""

    def run(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Every output by name, in arrays that the caller owns."""

    def close(self) -> None:
        """Free what the graph holds."""
