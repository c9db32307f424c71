"""Small tables of predictions."""

import numpy as np

from edge_tongue.runtime.predictions import Predictions
from edge_tongue.runtime.task import Task


def table(truth, probabilities, task=None, attributes=None):
    """Of one task, with the classes a, b, c... A row of NaN is a refused photo."""
    rows = np.array(probabilities, float)
    task = task or Task("label", list("abcdefghi"[: rows.shape[1]]))
    status = np.where(np.isnan(rows[:, 0]), "no_tongue", "ok")
    attributes = rows[:, :0] if attributes is None else attributes
    return Predictions([task], status, np.array(truth, int)[:, None], rows, attributes)


def answering(truth, answers, classes):
    """An answer of -1 is a refusal."""
    return table(truth, np.vstack([np.eye(classes), np.full(classes, np.nan)])[answers])


def tasks(classes=9, attributes=15):
    """One task of that shape, for a model that is not trained."""
    names, matrix = list(map(str, range(max(classes, attributes)))), np.eye(classes, attributes)
    return [
        Task("label", names[:classes], names[:attributes], matrix.tolist() if attributes else [])
    ]
