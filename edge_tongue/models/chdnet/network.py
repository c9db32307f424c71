"""CHDNet: the extractor, and a classifier whose threshold is folded into its probabilities."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from edge_tongue.models.chdnet.classifiers import CLASSIFIERS, Choice, class_scores, fit_estimator
from edge_tongue.models.chdnet.features import Constants, Extractor
from edge_tongue.models.classifier import Classifier


@dataclass(frozen=True)
class CHDNetConfig(Choice, Constants):
    classes: int = 2
    stored_photos: int = 0
    """How many photos' features a classifier that is not linear keeps."""


class CHDNet(Classifier):
    """A linear classifier is ``head`` itself. For any other, ``head`` calibrates its scores.

    scikit-learn can save those others only as pickles. So their training features are saved
    instead, and they are fitted again, with the same seed, when they are first used.
    """

    Config = CHDNetConfig
    config: CHDNetConfig
    stored_features: Tensor
    stored_labels: Tensor

    def __init__(self, config: CHDNetConfig) -> None:
        super().__init__()
        self.config = config
        self.linear = CLASSIFIERS[config.classifier].linear
        self.extractor = Extractor(config)
        width = self.extractor.width
        self.head = nn.Linear(width if self.linear else config.classes, config.classes)
        if not self.linear:
            self.register_buffer("stored_features", torch.zeros(config.stored_photos, width))
            self.register_buffer("stored_labels", torch.zeros(config.stored_photos).long())
        self.requires_grad_(False)

    @cached_property
    def estimator(self) -> Any:
        features, labels = self.stored_features.cpu(), self.stored_labels.cpu()
        return fit_estimator(self.config, features.numpy(), labels.numpy())

    def forward(self, crop: Tensor) -> dict[str, Tensor]:
        x = self.extractor(crop)
        if not self.linear:
            x = torch.from_numpy(class_scores(self.estimator, x.cpu().numpy())).to(x)
        return {"probabilities": self.head(x).softmax(1)}

    def why_not_exportable(self) -> str | None:
        if self.linear:
            return None
        offered = " or ".join(name for name, kind in CLASSIFIERS.items() if kind.linear)
        return (
            f"its classifier, {self.config.classifier}, runs only in scikit-learn. "
            f"Train with --classifier {offered}"
        )
