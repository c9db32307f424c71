"""The RWA paper's ablation over several seeds, and any timm models as baselines beside it.

    python -m benchmarks.ablation DATA --attributes CSV --work FOLDER [--baseline TIMM_NAME...]

Each run is kept in --work, so a second call trains only what is missing, and calls with different
--seeds can run side by side.
"""

import argparse
from pathlib import Path

import numpy as np

import edge_tongue
from benchmarks.results import save

PLAIN = {"attribute_head": False, "wavelet_attention": False, "reshape_fusion": False}
VARIANTS = {
    "ResNet18": PLAIN,
    "+ attributes": PLAIN | {"attribute_head": True},
    "+ attributes + wavelet attention": {"reshape_fusion": False},
    "+ attributes + reshape fusion": {"wavelet_attention": False},
    "RWA: all three": {},
}


def spread(values: np.ndarray) -> str:
    """Percent: the mean, and the standard deviation over the seeds."""
    deviation = f" ± {100 * values.std(ddof=1):.1f}" if len(values) > 1 else ""
    return f"{100 * values.mean():.1f}{deviation}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--attributes", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--baseline", nargs="+", default=[], help="timm models, with a plain head")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--size", type=int, default=224)
    parser.add_argument("--epochs", type=int, help="by default, the recipe's")
    arguments = parser.parse_args()
    variants = VARIANTS | {name: PLAIN | {"backbone": name} for name in arguments.baseline}
    shared = {name: getattr(arguments, name) for name in ("attributes", "size", "epochs")}

    def scores(options: dict, seed: int) -> tuple[float, float]:
        parts = [arguments.data.stem, arguments.size, arguments.epochs, seed]
        parts += [f"{name}={value}" for name, value in options.items()]
        run = arguments.work / "-".join(map(str, parts))
        if not run.exists():
            edge_tongue.train_rwa(arguments.data, run, seed=seed, **shared, **options)
        test = edge_tongue.evaluate(run, report=False, retakes=0)
        return test.accuracy.value, test.balanced_accuracy.value

    rows = []
    for name, options in variants.items():
        accuracy, balanced = np.transpose([scores(options, seed) for seed in arguments.seeds])
        rows.append({"": name, "Accuracy, %": spread(accuracy), "Balanced, %": spread(balanced)})
    save("ablation", rows)


if __name__ == "__main__":
    main()
