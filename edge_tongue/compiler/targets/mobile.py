"""Android, iOS and Node, through ONNX Runtime."""

from edge_tongue.assets import KITS
from edge_tongue.compiler.target import Packer, Target, files_of
from edge_tongue.compiler.targets import app_files
from edge_tongue.compiler.targets.ort_format import ort_files
from edge_tongue.runtime.bundle import Bundle
from edge_tongue.runtime.manifest import Manifest

# A developer takes one of these kits and nothing else, so no app can ship the reference.
_MODEL_FOLDERS = (
    "android/edgetongue/src/main/assets/edge-tongue",
    "ios/Sources/EdgeTongue/Model",
)


def kit(manifest: Manifest) -> dict[str, bytes]:
    return {
        "README.md": (KITS / "mobile.md").read_bytes(),
        **files_of(KITS / "android", "android"),
        **files_of(KITS / "ios", "ios"),
        **app_files.kit(manifest),
    }


def packer(ort: bool = False) -> Packer:
    def pack(bundle: Bundle) -> dict[str, bytes]:
        needed = app_files.needed(bundle)
        copies = {f"{to}/{name}": data for to in _MODEL_FOLDERS for name, data in needed.items()}
        return copies | (ort_files(bundle) if ort else {})

    return pack


TARGET = Target(
    methods={"int8": "int8", "fp16": "half_weights", "fp32": "unchanged"},
    auto=("int8", "fp32"),  # FP16 weights run no faster than FP32 on a CPU
    keeps_all=False,
    # Processors round differently, and INT8 carries one flipped step through the later layers.
    tolerance={"int8": 0.05, "fp16": 0.01, "fp32": 0.01},
    graphs=app_files.graphs,
    kit=kit,
    any_camera=True,
    options=("ort",),
    packer=packer,
    finish=lambda bundle: f"To put it in an app, follow {bundle / 'README.md'}.",
)
