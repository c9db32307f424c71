"""Several tasks in one model, from the table to the CSV of predictions."""

import csv
import json

import numpy as np
import pytest
import torch

import edge_tongue
from edge_tongue import Columns, InputError
from edge_tongue.models.rwa.config import RWAConfig
from edge_tongue.models.rwa.network import RWA
from edge_tongue.runs.folder import load_run
from edge_tongue.runtime.predictions import NO_CLASS
from edge_tongue.runtime.task import Task
from tests.report.reading import Page
from tests.tables import TASKS, two_task_table


@pytest.fixture
def signs(drawn, tmp_path):
    return two_task_table(drawn, tmp_path / "signs.csv")


def test_several_label_columns_get_a_question_that_shows_the_options(
    command, signs, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)  # where the report is written
    done = command("check", signs)
    assert done.returncode == 2
    assert "--label-column body --label-column coating" in done.stderr


def test_check_counts_each_task_and_no_empty_cell(command, signs):
    done = command("check", signs, "--json", *(f"--label-column={task}" for task in TASKS))
    train = json.loads(done.stdout)["split_counts"]["train"]
    assert train == {
        "body: dark": 18,
        "body: pale-red": 18,
        "body: red": 18,
        "coating: other": 36,
        "coating: yellow": 18,
    }


def test_chdnet_says_that_it_takes_one_task(signs, tmp_path):
    with pytest.raises(InputError, match="chdnet takes one task"):
        edge_tongue.train_chdnet(signs, tmp_path / "run", columns=Columns(label=list(TASKS)))


def test_a_missing_label_costs_no_loss():
    tasks = [Task(name, ["x", "y"], ["x", "y"], np.eye(2).tolist()) for name in "ab"]
    model = RWA(RWAConfig(backbone="test_resnet", size=64), tasks)
    labels = torch.tensor([[0, NO_CLASS], [1, NO_CLASS]])
    model.loss(model.score(torch.rand(2, 64, 64, 3) * 255), labels).backward()
    assert (model.head.weight.grad.abs().sum(1) > 0).tolist() == [True, True, False, False]


def test_each_task_has_its_own_classes_temperature_and_scores(run_of):
    run = load_run(run_of("tasks"))
    assert {task.name: len(task.classes) for task in run.tasks} == {"body": 3, "coating": 2}
    assert len(set(run.model.temperature.tolist())) == 2
    result = edge_tongue.evaluate(run_of("tasks"), retakes=6)
    assert list(result.tasks) == list(TASKS) and result.accuracy == result.tasks["body"].accuracy
    assert all(task.accuracy.value > 0.85 and task.retakes for task in result.tasks.values())
    assert "Task coating, 18 photos" in str(result)
    assert "coating" in Page(result.report).text


@pytest.mark.parametrize("target", ["mobile", "jetson"])
def test_a_bundle_answers_every_task_as_its_run_does(run_of, export_of, photo, target):
    exported = export_of("tasks", target)
    assert list(exported.parity[exported.precision].tasks) == list(TASKS)
    predictor = edge_tongue.Predictor(exported.bundle)
    answer, wanted = predictor.predict(photo), edge_tongue.Predictor(run_of("tasks")).predict(photo)
    assert {name: task.label for name, task in answer.tasks.items()} == {
        "body": "red",
        "coating": "yellow",
    }
    assert (answer.label, answer.sure) == ("red", answer.tasks["body"].sure)
    for name, task in answer.tasks.items():
        assert task.probabilities == pytest.approx(wanted.tasks[name].probabilities, abs=0.05)
    assert predictor.manifest.chinese == {"body": "舌色", "dark": "暗"}


def test_the_csv_and_the_text_have_every_task(command, export_of, photo, tmp_path):
    bundle = export_of("tasks", "mobile").bundle
    done = command("predict", bundle, photo, "--csv", tmp_path / "answers.csv")
    assert "body: " in done.stdout and "; coating: " in done.stdout
    (row,) = csv.DictReader((tmp_path / "answers.csv").read_text("utf-8-sig").splitlines())
    assert (row["label"], row["label:body"], row["label:coating"]) == ("red", "red", "yellow")
    assert float(row["probability:coating:yellow"]) > 0.5


def test_a_table_may_label_only_some_of_the_tasks(run_of, signs):
    result = edge_tongue.evaluate(
        run_of("tasks"), signs, columns=Columns(label="coating"), report=False, retakes=0
    )
    assert list(result.tasks) == ["coating"] and result.accuracy.value > 0.85
