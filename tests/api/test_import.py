"""Models that were trained elsewhere."""

import numpy as np
import onnx
import pytest
import timm
import torch
import torchvision
from onnx import helper
from PIL import Image
from torch import nn

import edge_tongue
from edge_tongue import InputError
from edge_tongue.compiler.foreign import Normalization, read_classifier
from edge_tongue.compression import search, shapes
from edge_tongue.quantization.int8 import run_graph
from edge_tongue.runs.folder import load_run

MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
IMAGENET = Normalization(255 * MEAN, 255 * STD, bgr=False)
CROPS = np.random.default_rng(0).integers(256, size=(2, 64, 64, 3), dtype=np.uint8)
CLASSES = ["Gentleness", "Damp-heat", "Blood-stasis"]


def normalized(crops):
    return torch.tensor((crops / 255 - MEAN) / STD).float().permute(0, 3, 1, 2)


def saved(model, file, shape=(1, 3, 64, 64), **options):
    """As PyTorch does by default, with the weights in a second file."""
    torch.onnx.export(model.eval(), (torch.zeros(shape),), file, verbose=False, **options)
    return file


def small(outputs=3, *last):
    torch.manual_seed(0)
    layers = nn.Conv2d(3, 16, 4, 4), nn.ReLU(), nn.Conv2d(16, 16, 3, 2), nn.ReLU()
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(16, outputs)
    return nn.Sequential(*layers, *head, *last)


class ChannelsLast(nn.Sequential):
    def forward(self, image):
        return super().forward(image.permute(0, 3, 1, 2))


def probabilities(stage):
    return run_graph(onnx.load_from_string(stage.graph), CROPS)["probabilities"]


@pytest.mark.parametrize(
    "make",
    [
        lambda: torchvision.models.resnet18(num_classes=3),
        lambda: timm.create_model("test_efficientnet", num_classes=3),
    ],
)
def test_it_gives_the_originals_probabilities_and_keeps_no_path(make, tmp_path):
    torch.manual_seed(0)
    model = make()
    stage = read_classifier(saved(model, tmp_path / "m.onnx"), 3, IMAGENET, None)
    assert (tmp_path / "m.onnx.data").is_file() and stage.size == 64
    wanted = model(normalized(CROPS)).softmax(1).detach()
    np.testing.assert_allclose(probabilities(stage), wanted, atol=1e-5)
    assert b"site-packages" not in stage.graph and b".py" not in stage.graph[:20_000]


def test_channels_last_bgr_and_probabilities(tmp_path):
    model = ChannelsLast(*small(3, nn.Softmax(1)))
    file = saved(model, tmp_path / "m.onnx", (1, 64, 64, 3))
    stage = read_classifier(file, 3, Normalization(255 * MEAN, 255 * STD, bgr=True), None)
    wanted = model(normalized(CROPS).flip(1).permute(0, 2, 3, 1)).detach()
    np.testing.assert_allclose(probabilities(stage), wanted, atol=1e-5)


@pytest.mark.parametrize(
    "last", [nn.Identity(), nn.Sigmoid(), nn.Sequential(nn.Sigmoid(), nn.Flatten(0))]
)
def test_one_output_is_the_second_of_two_classes(last, tmp_path):
    stage = read_classifier(saved(small(1, last), tmp_path / "m.onnx"), 2, IMAGENET, None)
    wanted = small(1, nn.Sigmoid())(normalized(CROPS)).detach()
    np.testing.assert_allclose(probabilities(stage), np.hstack([1 - wanted, wanted]), atol=1e-5)


@pytest.fixture(scope="module")
def trained(run_of, tmp_path_factory):
    """A small network that knows the drawn tongues."""
    run, model = load_run(run_of("rwa")), small()
    crops = run.crops(run.split("train"))
    images = normalized(np.stack(list(crops)))
    labels = torch.tensor([CLASSES.index(example.label) for example in crops.examples])
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(60):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()
    return saved(model, tmp_path_factory.mktemp("own") / "own.onnx", external_data=False), model


@pytest.fixture(scope="module")
def imported(trained, drawn):
    file = trained[0]
    return edge_tongue.import_model(file, drawn, file.with_name("run"), classes=CLASSES)


@pytest.mark.parametrize("target", ["mobile", "jetson"])
def test_an_imported_run_is_evaluated_and_exported(imported, trained, photo, target, tmp_path):
    assert imported.scores.accuracy.value > 0.9 and not imported.near_chance
    assert edge_tongue.evaluate(imported.run, retakes=0, report=False).accuracy.value > 0.9
    exported = edge_tongue.export(imported.run, target=target, out=tmp_path / "bundle")
    assert exported.precision == "int8" and edge_tongue.verify(exported.bundle).vectors
    run = load_run(imported.run)
    crop = np.stack(list(run.crops([e for e in run.examples if e.path == photo])))
    (wanted,) = trained[1](normalized(crop)).softmax(1).tolist()
    for model, tolerance in [(imported.run, 1e-5), (exported.bundle, 0.05)]:
        answer = edge_tongue.Predictor(model).predict(photo)
        assert list(answer.probabilities.values()) == pytest.approx(wanted, abs=tolerance)


def test_it_can_teach_a_student(imported, tmp_path, monkeypatch):
    monkeypatch.setattr(shapes, "SHAPES", [shapes.Shape((16, 16, 16, 16), (0, 0, 0, 0), 64)])
    monkeypatch.setattr(search, "MOST_EPOCHS", 16)
    times = iter([[2, 1], [2, 1]])
    monkeypatch.setattr("edge_tongue.compression.students.in_onnx_runtime", lambda g: next(times))
    result = edge_tongue.compress(imported.run, tmp_path / "run", keep=0.6)
    student = load_run(result.run)
    assert (student.name, student.teacher.name) == ("rwa", "imported")
    assert result.chosen.val.as_taken > 0.7


def test_a_wrong_class_order_is_named_with_the_right_one(trained, drawn, tmp_path, command):
    order = ",".join(np.roll(CLASSES, 1))
    done = command("import", trained[0], drawn, "--out", tmp_path / "run", "--classes", order)
    assert done.returncode == 0 and "near chance" in done.stdout
    assert f"--classes {','.join(CLASSES)}" in done.stdout


def edited(file, out, edit):
    model = onnx.load(file)
    edit(model)
    onnx.save(model, out)
    return out


def add_node(model, op, domain=""):
    (output,) = model.graph.output
    model.graph.node.append(helper.make_node(op, [output.name], ["last"], domain=domain))
    model.opset_import.extend([helper.make_opsetid(domain, 1)] * bool(domain))
    output.name = "last"


def set_size(model, height, width):
    for dimension, n in zip(
        model.graph.input[0].type.tensor_type.shape.dim[2:], (height, width), strict=True
    ):
        setattr(dimension, "dim_param" if isinstance(n, str) else "dim_value", n)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m: add_node(m, "Secret", "com.example"), 'has "Secret", which the targets lack'),
        (lambda m: add_node(m, "Sigmoid"), "ends in Sigmoid"),
        (lambda m: set_size(m, "h", "w"), "with --size"),
        (lambda m: set_size(m, 64, 96), "must take a square"),
        (lambda m: m.graph.output.extend(m.graph.input), "one input and one output"),
    ],
)
def test_a_graph_that_does_not_fit_is_refused_with_the_cause(trained, tmp_path, edit, message):
    with pytest.raises(InputError, match=message):
        read_classifier(edited(trained[0], tmp_path / "m.onnx", edit), 3, IMAGENET, None)


def test_an_operator_that_tensorrt_lacks_is_named_at_export(trained, drawn, tmp_path):
    file = edited(trained[0], tmp_path / "m.onnx", lambda model: add_node(model, "Hardmax"))
    run = edge_tongue.import_model(file, drawn, tmp_path / "run", classes=CLASSES).run
    with pytest.raises(InputError, match="Hardmax"):
        edge_tongue.export(run, target="jetson", out=tmp_path / "bundle")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": ["a", "b"]}, "gives 3 scores, but --classes names 2"),
        ({"classes": ["a", "b", "c"]}, "has no class"),
        ({"classes": ["a", "a", "b"]}, "different names"),
        ({"mean": [0.5] * 3}, "both --mean and --std"),
        ({"mean": [0.5] * 3, "std": [0] * 3}, "--std above 0"),
        ({"size": 96}, "must take a square"),
    ],
)
def test_bad_options_are_named_and_nothing_is_written(trained, drawn, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        edge_tongue.import_model(
            trained[0], drawn, tmp_path / "run", **{"classes": CLASSES} | options
        )
    assert not list(tmp_path.iterdir())


def test_a_file_that_is_no_model_or_lacks_its_weights(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "photo.png")
    file = saved(small(), tmp_path / "m.onnx")
    (tmp_path / "m.onnx.data").unlink()
    for path in (tmp_path / "photo.png", file):
        with pytest.raises(InputError, match="cannot be read as an ONNX model"):
            read_classifier(path, 3, IMAGENET, None)
