import json
import shutil

from edge_tongue.assets import KITS
from edge_tongue.compiler.targets import web_runtime
from tests.kits.expectations import (
    assert_a_box_may_round_either_way,
    assert_is_a_benchmark,
    assert_looks_again_at_a_small_tongue,
    assert_same_as_python,
    miscomputing,
)
from tests.kits.tools import HERE, call, installed, program

MODULE = KITS / "web" / "module"


def in_node(bundle, module, *pictures):
    driver = HERE / "drivers" / "node.mjs"
    return json.loads(call(program("node"), driver, installed("node"), bundle, module, *pictures))


def test_real_photos_get_pythons_answer(any_bundle, pictures):
    result = in_node(any_bundle, MODULE, pictures.folder)
    assert_same_as_python(any_bundle, pictures, result["answers"])


def test_the_bundles_own_copy_tests_and_times_the_model(bundle):
    result = in_node(bundle, bundle / "js")
    assert result["vectors"] == 4
    assert result["misshapen"] == "10 bytes are not 2 x 2 RGB or RGBA pixels."
    assert_is_a_benchmark(bundle, result["benchmark"], runs=4)


def test_a_small_tongue_gets_a_second_look(bundle, tmp_path):
    assert_looks_again_at_a_small_tongue(lambda folder: in_node(folder, MODULE), bundle, tmp_path)


def test_a_runtime_that_miscomputes_gives_no_model(bundle, tmp_path):
    error = in_node(miscomputing(bundle, tmp_path), MODULE)["error"]
    assert error.startswith("The self-test failed: selftest/0.rgb gave probabilities")


def test_a_box_may_round_either_way(bundle, tmp_path):
    assert_a_box_may_round_either_way(lambda folder: in_node(folder, MODULE), bundle, tmp_path)


def test_importing_the_module_turns_telemetry_off():
    # ONNX Runtime itself is not loaded here, so that a failure sends nothing.
    uri = json.dumps((MODULE / "index.js").as_uri())
    script = f"import({uri}).then(() => console.log(process.env.ORT_DISABLE_TELEMETRY))"
    assert call(program("node"), "--eval", script, ORT_DISABLE_TELEMETRY="0") == "1\n"


def test_the_module_keeps_to_its_types(tmp_path):
    packages = installed("node") / "node_modules"
    shutil.copytree(MODULE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "node_modules").symlink_to(packages)
    (tmp_path / "app.ts").write_text(
        'import * as ort from "onnxruntime-node";\nimport { load } from "./index.js";\n'
        "export const notice: string = (await load(ort, fetch)).info.notice;\n"
    )
    flags = "--strict --checkJs --noEmit --module nodenext --target es2022 --skipLibCheck"
    sources = [*tmp_path.glob("*.js"), tmp_path / "app.ts"]
    call(program("node"), packages / "typescript/bin/tsc", *flags.split(), *sources)


def test_the_pinned_runtimes_are_the_tested_ones():
    pins = json.loads((MODULE / "package.json").read_bytes())["peerDependencies"]
    tested = installed("node") / "node_modules/onnxruntime-node/package.json"
    assert pins["onnxruntime-node"] == json.loads(tested.read_bytes())["version"]
    assert pins["onnxruntime-web"] == web_runtime.VERSION
