"""Makes the built-in model from a compressed run, and measures it.

python -m benchmarks.signs make RUN
python -m benchmarks.signs measure TONGUEXPERT PHONE_PHOTOS
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from benchmarks.results import percent, save
from benchmarks.retakes import answers, held_out
from edge_tongue import Predictor
from edge_tongue.assets import BUILT_IN, WEIGHTS
from edge_tongue.compiler import built_in
from edge_tongue.compiler.gating import gate_run
from edge_tongue.compiler.targets import TARGETS
from edge_tongue.data.labels.tasks import label_indices
from edge_tongue.data.retakes import Retake
from edge_tongue.evaluation.answering import BundleModel
from edge_tongue.evaluation.results import evaluate_tasks
from edge_tongue.evaluation.retakes import changed_answers
from edge_tongue.models.locator.file import read_locator
from edge_tongue.quantization.recipe import load_recipe
from edge_tongue.runs.folder import load_run
from edge_tongue.runs.run import Run
from edge_tongue.runtime.image.files import find_photos
from edge_tongue.runtime.task import class_slices
from edge_tongue.training.calibration import calibrated

CHINESE = {
    "fissure": "裂纹",
    "toothmark": "齿痕",
    "body": "舌色",
    "coating": "苔色",
    "none": "无",
    "light": "浅",
    "severe": "重",
    "regular": "淡红",
    "dark": "暗",
    "white": "白",
    "light_yellow": "淡黄",
    "yellow": "黄",
}
BALANCE = {"fissure": 1.25, "toothmark": 1.0, "body": 0.75, "coating": 0.5}
"""How much of each class's log frequency is taken from its logit. Chosen on retakes of val."""


def balanced(run: Run) -> Run:
    """Logit adjustment (Menon et al. 2021, arXiv 2007.07314), so that rare classes are found."""
    labels, model = label_indices(run.split("train"), run.tasks), run.model
    parts = zip(run.tasks, labels.T, class_slices(run.tasks), model.temperature, strict=True)
    for task, truth, classes, scale in parts:
        prior = torch.from_numpy(np.bincount(truth)).float().log()
        model.head.bias.data[classes] -= BALANCE[task.name] * scale * (prior - prior.mean())
    return calibrated(run)


def make(folder: Path) -> None:
    student = replace(load_run(folder), chinese=CHINESE, teacher=None, locator=read_locator(None))
    run, gated = balanced(student), {}
    for name in ("mobile", "jetson"):
        for precision in ("int8", "fp32"):
            stages, manifest, _ = gate_run(run, TARGETS[name], precision, load_recipe(name), None)
            gated[name, precision] = built_in.Gated(stages, manifest)
    built_in.store(WEIGHTS, gated)


def measure(data: Path) -> list[dict]:
    """The other-phone figures pool two retakes of each test photo."""
    model = BundleModel(Predictor(BUILT_IN, threads=1))
    photos = held_out(model, data / "signs.csv")
    plain, *retaken = (
        answers(model, photos, retake) for retake in (None, Retake("phone", 0), Retake("phone", 1))
    )
    manual = answers(model, held_out(model, data / "signs-manual.csv"), None).by_task()
    people, before = [None] * len(photos), plain.joined([plain, plain]).by_task()
    as_taken, after = evaluate_tasks([plain], people, None), plain.joined(retaken).by_task()
    columns = {
        name: {
            "As taken: accuracy, %": percent(as_taken[name].accuracy),
            "As taken: balanced accuracy, %": percent(as_taken[name].balanced_accuracy),
            "Other phone: accuracy, %": percent(scores.accuracy),
            "Other phone: balanced accuracy, %": percent(scores.balanced_accuracy),
            "Other phone: AUC": round(scores.auc.value, 3),
            "Other phone: changed answers, %": percent(changed_answers(before[name], after[name])),
            "Other phone: sure, %": percent(scores.sure),
            "Other phone: right when sure, %": percent(scores.sure_accuracy),
            "Manual labels: photos": len(manual[name].labelled),
            "Manual labels: accuracy, %": percent(manual[name].correct.mean()),
        }
        for name, scores in evaluate_tasks(retaken, people, None, groups=len(photos)).items()
    }
    return [{"": row} | {n: c[row] for n, c in columns.items()} for row in columns["fissure"]]


def on_phone_photos(folder: Path) -> list[dict]:
    found = Predictor(BUILT_IN, threads=1).predict_many(find_photos([folder]))
    answered = [prediction.tasks for prediction in found if prediction.status == "ok"]

    def counted(labels: list[str]) -> str:
        return ", ".join(f"{label} {n}" for label, n in Counter(labels).most_common()) or "none"

    return [
        {
            "Sign": name,
            "Likeliest class": counted([tasks[name].label for tasks in answered]),
            "Sure answers": counted([t[name].label for t in answered if t[name].sure]),
            "Sure, %": percent(np.mean([tasks[name].sure for tasks in answered]), 0),
        }
        for name in answered[0]
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["make", "measure"])
    parser.add_argument("paths", type=Path, nargs="+")
    given = parser.parse_args()
    if given.job == "make":
        make(*given.paths)
    else:
        save("signs", measure(given.paths[0]))
        save("signs-phone", on_phone_photos(given.paths[1]))


if __name__ == "__main__":
    main()
