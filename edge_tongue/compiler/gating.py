"""From a run to the graphs that a target ships: the fastest that pass the parity gate."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
import onnx
import torch

from edge_tongue.compiler.latency import Timer
from edge_tongue.compiler.onnx_export import to_onnx
from edge_tongue.compiler.passes.append import appended
from edge_tongue.compiler.passes.outputs import with_outputs
from edge_tongue.compiler.results import Measured
from edge_tongue.compiler.target import Stages, Target
from edge_tongue.data.example import Example, evenly_spaced
from edge_tongue.data.retakes import Retake
from edge_tongue.evaluation.retakes import measure_retakes
from edge_tongue.quantization.candidate import Candidate
from edge_tongue.quantization.gate import Parity, rules_out_loss, verdict
from edge_tongue.quantization.int8 import int8_candidates, run_graph
from edge_tongue.quantization.layers import find_layers
from edge_tongue.quantization.methods import METHODS
from edge_tongue.quantization.photos import GatePhotos, gate_photos, held_out
from edge_tongue.quantization.recipe import Recipe
from edge_tongue.quantization.search import Trial, explain_failure, first_to_pass, measure
from edge_tongue.runs.inference import manifest_of
from edge_tongue.runs.run import Run
from edge_tongue.runtime.errors import CheckFailed
from edge_tongue.runtime.manifest import Manifest
from edge_tongue.runtime.predictions import Predictions, compare
from edge_tongue.runtime.task import class_slices
from edge_tongue.training.calibration import calibrated

_RETAKEN_PHOTOS = 100  # `evaluate` measures more


def gate_run(
    run: Run, target: Target, precision: str, recipe: Recipe, timer: Timer | None
) -> tuple[Stages, Manifest, Measured]:
    """Choose on val, and then measure once on test. Raises ``CheckFailed`` if nothing may ship."""
    camera = "any" if target.any_camera else run.camera
    run = run.for_camera(camera) if run.calibration else run
    fp32, reference = float_graphs(run, target)
    locator = target.lower(onnx.load_from_string(run.locator)) if run.locator else None
    photos = gate_photos(run, recipe)
    if not run.calibration:  # a run of an earlier release, whose probabilities stay as they were
        run = calibrated(run, fit_temperatures=False).for_camera(camera)
    test = held_out(run, photos)
    passed, trials = first_passing(fp32, target, precision, photos, recipe, timer)
    split, sample = ("test", test) if test else ("val", photos.val)
    parity = {p: measure(candidate, sample, recipe.gate) for p, candidate in passed.items()}
    _refuse_real_misses(parity, split)

    decision, default, examples = decision_graph(run, target), next(iter(passed)), run.split(split)

    def decided(classifier: onnx.ModelProto) -> onnx.ModelProto:
        return appended(classifier, decision, "decision/")

    shipped = decided(passed[default].on_cpu)

    def answers(examples: list[Example], retake: Retake | None = None) -> Predictions:
        crops = run.crops(examples, retake=retake)
        return run.predict(crops, run_graph(shipped, crops))

    teacher = run.teacher
    beside = (
        compare(teacher.predict(teacher.crops(examples)), answers(examples)) if teacher else None
    )
    teacher_kept = not beside or all(rules_out_loss(t, recipe.gate) for t in beside.tasks.values())
    record = {
        p: {
            "verdict": verdict(parity[p], teacher_kept),
            "split": split,
            "float_layers": c.float_layers,
        }
        | asdict(parity[p])
        for p, c in passed.items()
    }
    harms = {t.precision: t.harm for t in trials} | {default: passed[default].harm()}
    retakes = measure_retakes(
        lambda retake: answers(evenly_spaced(examples, _RETAKEN_PHOTOS), retake)
    )
    classifiers = {p: decided(candidate.graph) for p, candidate in passed.items()}
    return (
        Stages(
            locator,
            classifiers,
            classifiers.get("fp32") or decided(fp32),
            decided(reference),
            tracker_graph(run, target),
        ),
        replace(manifest_of(run, precision=default), parity=record),
        Measured(
            split, parity, trials, {p: harm for p, harm in harms.items() if harm}, beside, retakes
        ),
    )


def float_graphs(run: Run, target: Target) -> tuple[onnx.ModelProto, onnx.ModelProto]:
    """The classifier in FP32, and the reference, which has all of the model's outputs."""
    if run.model.graph:
        reference = target.lower(onnx.load_from_string(run.model.graph))
    else:
        reference = target.lower(to_onnx(run.model, {"crop": _blank_crop(run)}))
    return with_outputs(reference, {"probabilities", "attributes"}), reference


def decision_graph(run: Run, target: Target) -> onnx.ModelProto:
    """It is appended to a classifier after quantization, so it always stays in FP32."""
    inputs = {
        "crop": _blank_crop(run),
        "probabilities": torch.zeros(1, class_slices(run.tasks)[-1].stop),
    }
    return target.lower(to_onnx(run.decision, inputs))


def tracker_graph(run: Run, target: Target) -> onnx.ModelProto:
    assert run.tracker
    return target.lower(to_onnx(run.tracker, run.tracker.example_inputs(run.preprocessing.size)))


def first_passing(
    fp32: onnx.ModelProto,
    target: Target,
    precision: str,
    photos: GatePhotos,
    recipe: Recipe,
    timer: Timer | None,
) -> tuple[dict[str, Candidate], list[Trial]]:
    """The candidates to ship, by precision with the default first, and every trial."""
    passed: dict[str, Candidate] = {}
    trials: list[Trial] = []
    must_be_faster = precision == "auto" and not target.keeps_all
    for name in target.auto if precision == "auto" else [precision]:
        candidates = METHODS[target.methods[name]](fp32, photos.calibration, recipe)
        if must_be_faster and name != "fp32":
            candidates = (_timed(candidate, fp32, target, timer) for candidate in candidates)
        winner, tried = first_to_pass(candidates, photos.val, recipe.gate, must_be_faster)
        trials += tried
        if winner:
            passed[name] = winner
            if not target.keeps_all:
                break
    if not passed:
        hint = "" if precision == "auto" else " --precision auto falls back to one that passes."
        raise CheckFailed(f"{explain_failure(tried)}\nNo bundle was written.{hint}")
    return passed, trials


def _timed(
    candidate: Candidate, fp32: onnx.ModelProto, target: Target, timer: Timer | None
) -> Candidate:
    """Marked as slower if it is. With no timer, that is judged by its layers."""
    if timer and not candidate.faults:
        ms, float_ms = timer([candidate.graph, fp32])
        slower = f"it takes {ms:.1f} ms in this target's runtime, and FP32 {float_ms:.1f}" * (
            ms > float_ms
        )
    else:
        depthwise = any(layer.attributes.get("group", 1) > 1 for layer in find_layers(fp32))
        slower = "its depthwise layers are slower than FP32's here" * (
            depthwise and target.slow_depthwise
        )
    return replace(candidate, slower=candidate.slower or slower)


def _refuse_real_misses(parity: dict[str, Parity], split: str) -> None:
    """Another candidate is not tried, because the test split must choose nothing."""
    for precision, measured in parity.items():
        if any(check.ruled_out for check in measured.checks):
            raise CheckFailed(
                f"{precision.upper()} passed the gate on val, but missed on {split} by more than "
                f"chance explains: {'; '.join(measured.failures)}.\nNo bundle was written. Export "
                "with --precision fp32, or add val photos that are like the test photos."
            )


def _blank_crop(run: Run) -> torch.Tensor:
    return torch.zeros(1, run.preprocessing.size, run.preprocessing.size, 3, dtype=torch.uint8)


def quick_graph(
    run: Run, target: Target, recipe: Recipe, crops: Sequence[np.ndarray] = ()
) -> onnx.ModelProto:
    """A graph that takes as long as the shipped one would. It has not been through the gate."""
    fp32, _ = float_graphs(run, target)
    crop = np.random.default_rng(0).integers(256, size=_blank_crop(run).shape[1:], dtype=np.uint8)
    int8 = next(int8_candidates(fp32, crops or [crop], recipe))
    return fp32 if int8.faults or int8.slower else int8.graph
