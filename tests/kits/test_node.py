"""What only the JavaScript module has. test_kits.py has the rest."""

import json
import shutil

from edge_tongue.compiler.targets import web_runtime
from tests.kits.expectations import downloaded
from tests.kits.runtimes import MODULE, in_node
from tests.kits.tools import call, installed, program


def test_an_app_that_copies_the_files_of_release_0_2_still_gets_answers(bundle, tmp_path):
    downloaded(bundle, tmp_path)
    for name in ("stream.onnx", "manifest.json"):
        (tmp_path / name).unlink()
    shutil.copy(bundle / "model.onnx", tmp_path)
    result = in_node(tmp_path, module=bundle / "js", UNVERIFIED="1")
    assert (result["vectors"], result["halved"]["status"]) == (4, "ok")
    assert "needs the bundle's stream.onnx" in result["stream"]["error"]
    assert result["misshapen"] == "10 bytes are not 2 x 2 RGB or RGBA pixels."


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
        "(await load(ort, fetch)).stream().push(document.createElement('video'));\n"
    )
    flags = "--strict --checkJs --noEmit --module nodenext --target es2022 --skipLibCheck"
    sources = [*tmp_path.glob("*.js"), tmp_path / "app.ts"]
    call(program("node"), packages / "typescript/bin/tsc", *flags.split(), *sources)


def test_the_pinned_runtimes_are_the_tested_ones():
    pins = json.loads((MODULE / "package.json").read_bytes())["peerDependencies"]
    tested = installed("node") / "node_modules/onnxruntime-node/package.json"
    assert pins["onnxruntime-node"] == json.loads(tested.read_bytes())["version"]
    assert pins["onnxruntime-web"] == web_runtime.VERSION
