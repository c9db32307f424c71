"""From cropped photos to a trained run, for every model."""

from dataclasses import replace
from typing import Any

import numpy as np

from edge_tongue.data.example import Example
from edge_tongue.data.labels.tasks import label_indices
from edge_tongue.data.synthetic.dataset import is_synthetic
from edge_tongue.models.classifier import Classifier, Labelled
from edge_tongue.models.network import Network
from edge_tongue.runs.run import Run
from edge_tongue.training.data import TrainingData
from edge_tongue.training.loop import Trainer
from edge_tongue.training.recipes import RECIPES
from edge_tongue.training.supervised import Supervised


def fit_run(
    model: Classifier, examples: list[Example], data: TrainingData, trainer: Trainer
) -> Run:
    if isinstance(model, Network):
        record = _fit_network(model, data, trainer)
    else:
        used = data.train.examples
        labels = label_indices(used, model.tasks)[:, 0]
        groups = np.array([data.groups[example.path] for example in used])
        photos = Labelled(list(data.train), labels, groups, model.tasks[0].classes)
        model, record = model.fit(photos, str(trainer.processes.device))
    record["left_out"] = data.left_out
    return Run(
        model, data.train.preprocessing, data.locator, examples, record, is_synthetic(examples)
    )


def _fit_network(model: Network, data: TrainingData, trainer: Trainer) -> dict[str, Any]:
    recipe = RECIPES[model.config.recipe]
    given = {
        name: getattr(model.config, name) for name in ("epochs", "batch_size", "learning_rate")
    }
    schedule = replace(recipe.schedule(len(data.train)), **{n: v for n, v in given.items() if v})
    return trainer.fit(Supervised(model, data.train, data.val, recipe), schedule)
