"""From cropped photos to a trained run, for every model."""

from dataclasses import asdict, replace
from importlib.metadata import version
from itertools import chain
from typing import Any

import numpy as np

from edge_tongue.data.cache.crops import Crops
from edge_tongue.data.example import Example
from edge_tongue.data.labels.tasks import label_indices
from edge_tongue.data.retakes import Retake
from edge_tongue.data.synthetic.dataset import is_synthetic
from edge_tongue.models.classifier import Classifier, Labelled
from edge_tongue.models.network import Network
from edge_tongue.runs.run import Run
from edge_tongue.training.data import TrainingData
from edge_tongue.training.loop import Trainer
from edge_tongue.training.recipes import RECIPES
from edge_tongue.training.supervised import Supervised


def fit_run(
    model: Classifier,
    examples: list[Example],
    data: TrainingData,
    trainer: Trainer,
    earlier: Run | None = None,
) -> Run:
    """A network goes on from the weights of an ``earlier`` run. Any other model is fitted anew."""
    if isinstance(model, Network):
        record = _fit_network(model, data, trainer, earlier)
    else:
        sets = [data.train]
        if model.config.camera == "any":
            sets.append(
                Crops(
                    data.train.examples,
                    data.train.preprocessing,
                    data.locator,
                    retake=Retake("phone"),
                )
            )
        used = [example for crops in sets for example in crops.examples]
        labels = label_indices(used, model.tasks)[:, 0]
        groups = np.array([data.groups[example.path] for example in used])
        photos = Labelled(list(chain(*sets)), labels, groups, model.tasks[0].classes)
        model, record = model.fit(photos, str(trainer.processes.device))
    record |= {"left_out": data.left_out, "version": version("edge-tongue")}
    if earlier:
        kept = {example.sha256 for example in examples}
        gone = (e for e in earlier.known_photos if e.sha256 not in kept and e.split != "test")
        record["earlier_photos"] = [{**asdict(e), "path": str(e.path)} for e in gone]
    return Run(
        model, data.train.preprocessing, data.locator, examples, record, is_synthetic(examples)
    )


def _fit_network(
    model: Network, data: TrainingData, trainer: Trainer, earlier: Run | None
) -> dict[str, Any]:
    recipe = RECIPES[model.config.recipe]
    if earlier:
        recipe = recipe.continued()
    objective = Supervised(model, data.train, data.val, recipe)
    if earlier:
        model.start_from(earlier.model)
    given = {n: getattr(model.config, n) for n in ("epochs", "batch_size", "learning_rate")}
    return trainer.fit(
        objective,
        replace(recipe.schedule(len(data.train)), **{n: v for n, v in given.items() if v}),
    )
