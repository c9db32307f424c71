"""CHDNet: the extractor, and a classifier whose threshold is folded into its probabilities."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from edge_tongue.models.chdnet.classifiers import (
    class_scores,
    fit_estimator,
    linear_map,
)
from edge_tongue.models.chdnet.config import CHDNetConfig
from edge_tongue.models.chdnet.features import Extractor
from edge_tongue.models.chdnet.fit import (
    extract,
    held_out_scores,
    inner_folds,
    learn_extractor,
    search_grid,
)
from edge_tongue.models.chdnet.kinds import CLASSIFIERS
from edge_tongue.models.chdnet.threshold import calibrate
from edge_tongue.models.classifier import Classifier, Labelled
from edge_tongue.runtime.task import Task


class CHDNet(Classifier):
    """A linear classifier is ``head`` itself. For any other, ``head`` calibrates its scores.

    scikit-learn can save those others only as pickles. So their training features are saved
    instead, and they are fitted again, with the same seed, when they are first used.
    """

    config: CHDNetConfig
    stored_features: Tensor
    stored_labels: Tensor

    def __init__(self, config: CHDNetConfig, tasks: Sequence[Task]) -> None:
        super().__init__(config, tasks)
        classes = len(tasks[0].classes)
        self.linear = CLASSIFIERS[config.classifier].linear
        self.extractor = Extractor(config)
        width = self.extractor.width
        self.head = nn.Linear(width if self.linear else classes, classes)
        if not self.linear:
            self.register_buffer("stored_features", torch.zeros(config.stored_photos, width))
            self.register_buffer("stored_labels", torch.zeros(config.stored_photos).long())
        self.requires_grad_(False)

    def fit(self, photos: Labelled, device: str) -> tuple[CHDNet, dict[str, Any]]:
        """The filters, the grid's choice and the threshold all come from ``photos`` alone."""
        folds, labels = inner_folds(self.config, photos), photos.labels
        chosen, trials = search_grid(self.config, photos, folds, device)
        config = replace(self.config, **chosen, stored_photos=0 if self.linear else len(labels))
        model = CHDNet(config, self.tasks).eval()
        extractor = learn_extractor(config, photos, device)
        model.extractor.load_state_dict(extractor.state_dict())
        features = extract(extractor, photos.crops, CLASSIFIERS[config.classifier].sparse)
        platt = calibrate(held_out_scores(config, features, labels, folds), labels)
        if self.linear:
            weight, bias = linear_map(fit_estimator(config, features, labels))
        else:
            weight, bias = np.eye(len(photos.classes)), np.zeros(len(photos.classes))
            model.stored_features, model.stored_labels = map(torch.from_numpy, (features, labels))
        model.head.weight.copy_(torch.from_numpy(platt.slope * weight))
        model.head.bias.copy_(torch.from_numpy(platt.slope * bias + platt.offsets))
        return model, {"chosen": chosen, "trials": trials, "scikit_learn": version("scikit-learn")}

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
