"""Small tables of predictions and of labels."""

import numpy as np

from edge_tongue.runtime.predictions import Predictions
from edge_tongue.runtime.task import Task


def table(truth, probabilities, task=None, attributes=None):
    """Of one task, with the classes a, b, c... A row of NaN is a refused photo."""
    rows = np.array(probabilities, float)
    task = task or Task("label", list("abcdefghi"[: rows.shape[1]]))
    status = np.where(np.isnan(rows[:, 0]), "no_tongue", "ok")
    attributes = rows[:, :0] if attributes is None else attributes
    return Predictions(
        [task], status, np.array(truth, int)[:, None], rows, attributes, rows[:, :1] > 0.9
    )


def answering(truth, answers, classes):
    """An answer of -1 is a refusal."""
    return table(truth, np.vstack([np.eye(classes), np.full(classes, np.nan)])[answers])


def tasks(classes=9, attributes=15):
    """One task of that shape, for a model that is not trained."""
    names, matrix = list(map(str, range(max(classes, attributes)))), np.eye(classes, attributes)
    return [
        Task("label", names[:classes], names[:attributes], matrix.tolist() if attributes else [])
    ]


TASKS = {
    "body": {"Gentleness": "pale-red", "Damp-heat": "red", "Blood-stasis": "dark"},
    "coating": {"Gentleness": "other", "Damp-heat": "yellow", "Blood-stasis": "other"},
}


def two_task_table(drawn, file):
    """Labels the drawn photos for ``TASKS``. A quarter of the training rows lack each label."""
    rows = ["image,body,coating,split"]
    for number, photo in enumerate(sorted(drawn.glob("*/*/*.jpg"))):
        split, cells = photo.parts[-3], [of[photo.parent.name] for of in TASKS.values()]
        if split == "train" and number % 4 < 2:
            cells[number % 4] = ""
        rows.append(",".join([str(photo), *cells, split]))
    file.write_text("\n".join(rows))
    return file
