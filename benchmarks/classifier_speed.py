"""Times bundles' classifiers beside an untrained MobileNetV2, taking turns at every call.

    python -m benchmarks.classifier_speed RUN TITLE=BUNDLE...

RUN gives MobileNetV2 its tasks and its calibration photos. This says nothing of accuracy, which
`benchmarks.frontier` measures. Ratios are against the first bundle.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import onnx

from benchmarks.frontier import MOBILE, sample
from benchmarks.results import named, save
from edge_tongue.compiler.gating import float_graphs, quick_graph
from edge_tongue.compiler.latency import in_onnx_runtime
from edge_tongue.compiler.targets import TARGETS
from edge_tongue.models.rwa.config import RWAConfig
from edge_tongue.models.rwa.network import RWA
from edge_tongue.quantization.recipe import load_recipe
from edge_tongue.runs.folder import load_run

PEER = RWAConfig.of(backbone="mobilenetv2_100", size=160, plain=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("bundles", type=named, nargs="+")
    given = parser.parse_args()
    run = load_run(given.run)
    tasks = [replace(task, attributes=[], matrix=[]) for task in run.tasks]
    preprocessing = replace(run.preprocessing, size=PEER.size)
    peer = replace(run, model=RWA(PEER, tasks).eval(), preprocessing=preprocessing)
    graphs = {title: onnx.load(folder / "classifier.onnx") for title, folder in given.bundles}
    int8 = quick_graph(peer, MOBILE, load_recipe("mobile"), sample(peer, 8))
    graphs["MobileNetV2 at 160 px, INT8"] = int8
    graphs["MobileNetV2 at 160 px, FP32"] = float_graphs(peer, MOBILE)[0]
    native = in_onnx_runtime(list(graphs.values()), 300)
    web = TARGETS["web"].timer()(list(graphs.values()), 30)
    save(
        "classifier-speed",
        (
            {
                "Classifier": title,
                "MB": round(graph.ByteSize() / 1e6, 1),
                "ONNX Runtime, ms": round(native[n], 2),
                "÷ the first": round(native[n] / native[0], 1),
                "WebAssembly, ms": round(web[n], 1),
                "÷ the first there": round(web[n] / web[0], 1),
            }
            for n, (title, graph) in enumerate(graphs.items())
        ),
    )


if __name__ == "__main__":
    main()
