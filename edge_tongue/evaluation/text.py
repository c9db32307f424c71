"""An evaluation as text, for the terminal."""

from edge_tongue.evaluation.detection import Detection
from edge_tongue.evaluation.results import Evaluation, TaskEvaluation
from edge_tongue.evaluation.retakes import AS_TAKEN, TITLES, Retakes
from edge_tongue.runtime.intervals import Estimate
from edge_tongue.runtime.messages import Message
from edge_tongue.runtime.outcomes import labelled
from edge_tongue.runtime.tools.display import table

DEPENDS_ON_LIGHT = Message(
    "Accuracy is significantly lower with another phone than in the same booth, so the answers "
    "depend partly on the lighting and the camera, and not only on the tongue."
)
NOT_IN_TRAINING = Message("* Training does not use this kind of change.")


def evaluation_text(result: Evaluation) -> str:
    lines = [_heading(result) + labelled(result.note)]
    for name, task in result.tasks.items():
        if len(result.tasks) > 1:
            lines.append(f"\nTask {name}, {task.photos} photos")
        lines += _task_lines(task)
    files = {"Report": result.report, "Mistakes": result.mistakes}
    return "\n".join(lines + [f"{title}: {file}" for title, file in files.items() if file])


def retake_lines(retakes: Retakes) -> list[str]:
    title = f"Simulated retakes of {retakes.kinds[AS_TAKEN].photos} photos"
    rows = [[title, "accuracy", "changed", "sure", "accuracy when sure"]]
    for kind, s in retakes.kinds.items():
        shares = (s.accuracy, s.changed, s.sure, s.sure_accuracy)
        rows.append(
            [TITLES[kind] + " *" * s.unseen, *(f"{e.value:.1%}" if e else "-" for e in shares)]
        )
    return [table(rows), NOT_IN_TRAINING] + [DEPENDS_ON_LIGHT] * retakes.depends_on_light


def _heading(result: Evaluation) -> str:
    # Each of several tasks has its own number of labelled photos.
    scope = f"{len(result.tasks)} tasks" if len(result.tasks) > 1 else f"{result.photos} photos"
    if result.plan:
        return f"{scope}, cross-validated in {result.plan} of {result.groups} independent groups"
    heading, seen = f"{scope} ({result.split}), in {result.engine}", result.overlap
    if result.trained_on:
        return f"{heading}. NOT A FAIR TEST: training used {result.trained_on} of these photos"
    if seen.same_subject:
        return f"{heading}. Training saw the subjects of {seen.same_subject} of them"
    if seen.unchecked or (result.trained_on is None and result.split != "test"):
        return f"{heading}. A fair test only if training used none of these photos"
    if seen.no_subject:
        return f"{heading}. Held out, but people could not be checked: no subjects are given"
    return heading


def _task_lines(task: TaskEvaluation) -> list[str]:
    lines = [
        f"Accuracy {task.accuracy}; majority baseline {task.majority_baseline:.1%}",
        f"Balanced accuracy {task.balanced_accuracy}",
        f"Macro-F1 {_shown(task.macro_f1, '.3f')}; AUC {_shown(task.auc, '.3f')}",
        f"Refused, and counted as wrong: {task.refused_share:.1%}",
    ]
    if task.reliability:
        lines.append(f"Calibration error {task.reliability.error:.1%}")
    if task.sure:
        lines.append(f"Sure answers {task.sure}; accuracy when sure {_shown(task.sure_accuracy)}")
    if same := task.subject_agreement:
        lines.append(
            f"Two photos of one subject get the same answer {same.agreement:.1%} of the time; "
            f"kappa {_shown(same.kappa, '.2f')}, over {same.subjects} subjects"
        )
    rows = [[n, c.photos, _shown(c.recall), _shown(c.precision)] for n, c in task.per_class.items()]
    lines += [task.verdict, "", table([["", "photos", "recall", "precision"], *rows])]
    return (
        lines
        + _detection_lines(task.detection)
        + (["", *retake_lines(task.retakes)] if task.retakes else [])
    )


def _detection_lines(found: list[Detection]) -> list[str]:
    if len(found) > 2:
        rows = [
            [d.positive, _shown(d.sensitivity), _shown(d.specificity), _shown(d.auc, ".3f")]
            for d in found
        ]
        return ["", table([["one-vs-rest", "sensitivity", "specificity", "AUC"], *rows])]
    lines = []
    for one in found:
        rows = [
            [title, *(_shown(cell, spec) for cell in cells)] for title, spec, *cells in one.rows()
        ]
        header = ["", "model (95% interval)", "majority baseline"]
        lines += ["", f"Positive class: {one.positive}", table([header, *rows])]
    return lines


def _shown(value: Estimate | float | None, spec: str = ".1%") -> str:
    return "-" if value is None else format(value, spec)
