"""Accuracy against latency: the compressed model, plain mobile networks, and RWA.

    python -m benchmarks.frontier --students RUN=BUNDLE... --peers RUN... --work FOLDER

Each BUNDLE is a mobile export. Models of one shape count as seeds of one model. A peer gets its
FP32 accuracy, and the time of its fastest runtime and precision, whether or not that would pass the
gate. The published RWA is only timed. It needs `pip install openvino nncf MNN`, Node.js and a quiet
machine.
"""

import argparse
import json
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.frontier_plot import draw
from benchmarks.literal_rwa import LiteralRWA
from benchmarks.peers import deployments
from benchmarks.results import named, percent, save
from edge_tongue.compiler.gating import float_graphs, quick_graph
from edge_tongue.compiler.onnx_export import to_onnx
from edge_tongue.compiler.targets import TARGETS
from edge_tongue.data.example import evenly_spaced
from edge_tongue.data.retakes import Retake
from edge_tongue.evaluation.retakes import changed_answers
from edge_tongue.models.rwa.config import RWAConfig
from edge_tongue.models.rwa.network import RWA
from edge_tongue.quantization.int8 import run_graph
from edge_tongue.quantization.recipe import load_recipe
from edge_tongue.runs.folder import load_run
from edge_tongue.runs.run import Run
from edge_tongue.runtime.engines.engine import Engine
from edge_tongue.runtime.engines.ort import OrtEngine
from edge_tongue.runtime.tools.timing import interleaved

STUDENT, MOBILE = "Compressed", TARGETS["mobile"]
_SAME_ANSWER = 0.5  # the largest mean shift of a deployment that works at all


@dataclass
class Model:
    run: Run
    engines: dict[str, Engine]
    graphs: dict[str, onnx.ModelProto]
    """By precision, what WebAssembly runs."""
    seeds: list[list[float]] = field(default_factory=list)


def sample(run: Run, count: int) -> list[np.ndarray]:
    return [np.array(crop) for crop in run.crops(evenly_spaced(run.split("train"), count))]


def scores(run: Run, graph: onnx.ModelProto, kept: Path) -> list[float]:
    """On test: accuracy as taken and by other phones, and the changed answers of both retakes."""
    if not kept.exists():
        retakes = [None, *(Retake(kind, n) for kind in ("booth", "phone") for n in range(2))]
        sets = (run.crops(run.split("test"), retake=retake) for retake in retakes)
        plain, *others = (run.predict(crops, run_graph(graph, crops)) for crops in sets)
        changed = np.reshape([changed_answers(plain, t).value for t in others], (2, 2)).mean(1)
        by_phone = np.mean([table.correct.mean() for table in others[2:]])
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps([plain.correct.mean(), by_phone, *changed]))
    return json.loads(kept.read_text())


def working(engines: dict[str, Engine], run: Run) -> dict[str, Engine]:
    """A deployment that computes something else is left out, and named."""
    crops = sample(run, 16)
    wanted, kept = run.outputs(crops)["probabilities"], {}
    for name, engine in engines.items():
        got = np.concatenate([engine.run({"crop": c[None]})["probabilities"] for c in crops])
        if np.abs(got - wanted).sum(1).mean() / 2 < _SAME_ANSWER:
            kept[name] = engine
        else:
            print(f"{name} gives other answers than the model, and is left out.")
    return kept


def multiply_adds(run: Run) -> int:
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        run.model(torch.tensor(sample(run, 1)[0][None]))
    return round(counter.get_total_flops() / 2e6)


def published_rwa(like: Run, work: Path) -> Model:
    """With ImageNet's backbone, and ``like``'s photos and classes."""
    config = RWAConfig()
    tasks = [
        replace(t, attributes=t.classes, matrix=np.eye(len(t.classes)).tolist()) for t in like.tasks
    ]
    preprocessing = replace(like.preprocessing, size=config.size)
    run = replace(like, model=RWA.create(config, tasks).eval(), preprocessing=preprocessing)
    crops = sample(run, 64)
    literal = to_onnx(LiteralRWA(run.model), {"crop": torch.tensor(crops[0][None])})
    return Model(run, deployments(literal, None, crops, work), {})


def gather(given: argparse.Namespace) -> dict[str, Model]:
    models, work = {}, given.work
    for folder, bundle in given.students:
        run, graph = load_run(Path(folder)), onnx.load(bundle / "classifier.onnx")
        engines = {"ONNX Runtime, as shipped": OrtEngine(graph.SerializeToString(), threads=1)}
        model = models.setdefault(STUDENT, Model(run, engines, {"INT8": graph}))
        model.seeds.append(scores(run, graph, work / f"{bundle.name}.json"))
    for folder in given.peers:
        run = load_run(folder)
        title = f"{run.model.config.backbone.partition('.')[0]} at {run.preprocessing.size} px"
        fp32 = float_graphs(run, MOBILE)[0]
        if title not in models:
            int8 = quick_graph(run, MOBILE, load_recipe("mobile"), sample(run, 64))
            engines = working(deployments(fp32, int8, sample(run, 64), work / folder.name), run)
            models[title] = Model(run, engines, {"INT8": int8, "FP32": fp32})
        models[title].seeds.append(scores(run, fp32, work / f"{folder.name}.json"))
    return models | {"RWA in other toolkits": published_rwa(models[STUDENT].run, work / "rwa")}


def native_times(models: dict[str, Model]) -> dict[str, tuple[float, str]]:
    """Each model's fastest deployment is found first. Those then alternate at every call."""

    def calls_of(model: Model) -> dict:
        crop = {"crop": sample(model.run, 1)[0][None]}
        return {name: partial(engine.run, crop) for name, engine in model.engines.items()}

    fastest = {}
    for title, model in models.items():
        calls = calls_of(model)
        times = {name: latency.p50 for name, latency in interleaved(calls, 100).items()}
        print(title, times)
        name = min(times, key=times.get)
        fastest[title] = name, calls[name]
    times = interleaved({title: call for title, (_, call) in fastest.items()}, 1000)
    return {title: (times[title].p50, name) for title, (name, _) in fastest.items()}


def webassembly_times(models: dict[str, Model]) -> dict[str, tuple[float, str]]:
    graphs = {(t, p): graph for t, model in models.items() for p, graph in model.graphs.items()}
    times = defaultdict(list)
    for (title, precision), ms in zip(
        graphs, TARGETS["web"].timer()(list(graphs.values()), 100), strict=True
    ):
        times[title].append((ms, precision))
    return {title: min(options) for title, options in times.items()}


def accuracy_row(title: str, seeds: list[list[float]]) -> dict[str, object]:
    clean, phone, *changed = np.mean(seeds, 0)
    by_seed = ", ".join(str(percent(np.mean(seed[:2]))) for seed in seeds)
    return {
        "Model": title,
        "As taken, %": percent(clean),
        "Other phone, %": percent(phone),
        "Mean, %": percent((clean + phone) / 2),
        **({"By seed": by_seed} if len(seeds) > 1 else {}),
        "Changed: same booth, %": percent(changed[0]),
        "Changed: other phone, %": percent(changed[1]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=named, nargs="+", required=True, metavar="RUN=BUNDLE")
    parser.add_argument("--peers", type=Path, nargs="+", required=True)
    parser.add_argument("--work", type=Path, required=True)
    models = gather(parser.parse_args())
    native, web = native_times(models), webassembly_times(models)
    accuracy = [accuracy_row(title, model.seeds) for title, model in models.items() if model.seeds]
    speed = []
    for title, model in models.items():
        (ms, runtime), (web_ms, precision) = native[title], web.get(title, (None, None))
        speed.append(
            {
                "Model": title,
                "Multiply-adds, M": multiply_adds(model.run),
                "Fastest in": runtime,
                "Native, ms": round(ms, 2),
                "÷ compressed": round(ms / native[STUDENT][0], 1),
                "WebAssembly, ms": web_ms and round(web_ms, 1),
                "In": precision,
                "÷ compressed there": web_ms and round(web_ms / web[STUDENT][0], 1),
            }
        )
    save("frontier-accuracy", accuracy)
    save("frontier-speed", speed)
    draw([first | second for first, second in zip(accuracy, speed[:-1], strict=True)])


if __name__ == "__main__":
    main()
