"""Every message has its Chinese."""

import ast
import copy
import json
import pickle
import re
from pathlib import Path
from string import Formatter

import pytest
from jinja2 import nodes

import edge_tongue
from edge_tongue import InputError
from edge_tongue.evaluation.retakes import TITLES
from edge_tongue.report.language import catalogue, translated, using
from edge_tongue.report.pages import TEMPLATES
from edge_tongue.runtime.intervals import Estimate
from edge_tongue.runtime.messages import Message
from edge_tongue.runtime.outcomes import NOTICE
from edge_tongue.runtime.text import listing


def source_messages():
    """The first argument of every call that marks a message, and two constants."""
    found = [NOTICE, *TITLES.values()]
    for name in TEMPLATES.list_templates():
        source, *_ = TEMPLATES.loader.get_source(TEMPLATES, name)
        for call in TEMPLATES.parse(source).find_all(nodes.Call):
            if getattr(call.node, "name", "") == "_" and isinstance(call.args[0], nodes.Const):
                found.append(call.args[0].value)
    for file in sorted(Path(edge_tongue.__file__).parent.rglob("*.py")):
        source = file.read_text("utf-8")
        for call in ast.walk(ast.parse(source)) if re.search("Message|gettext", source) else ():
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") in (
                "_",
                "gettext",
                "Message",
            ):
                assert not isinstance(call.args[0], ast.JoinedStr), f"{file} marks an f-string"
                found += [call.args[0].value] if isinstance(call.args[0], ast.Constant) else []
    return list(dict.fromkeys(found))


def fields(template):
    return sorted((name, spec) for _, name, spec, _ in Formatter().parse(template) if name)


def test_the_catalogue_has_every_message_and_no_other():
    messages = source_messages()
    assert [message for message in messages if message not in catalogue()] == []
    assert catalogue().keys() - set(messages) == set()


def test_each_translation_has_the_fields_of_its_message():
    assert [en for en, zh in catalogue().items() if fields(en) != fields(zh)] == []


def test_a_message_is_english_text_until_a_page_translates_it():
    message = Message(
        "The model never predicts {classes}. Its balanced accuracy is {accuracy:.1%}, and "
        "the chance level is {chance:.1%}.",
        classes=listing(["dark", "{red}", "pale"], most=2),
        accuracy=Estimate(0.5, 0.25, 0.75),
        chance=0.2,
    )
    english = 'never predicts "dark", "{red}" and 1 more. Its balanced accuracy is 50.0% (25.0% to'
    assert english in message and json.loads(json.dumps(message)) == message
    with using("en", {"dark": "暗"}):
        assert translated(message) == message
    with using("zh", {"dark": "暗"}):
        for kept in (
            copy.deepcopy(message),
            pickle.loads(pickle.dumps(message)),
            str(InputError(message)),
        ):
            assert "“暗”，“{red}”及另外 1 项" in translated(kept)
            assert "50.0%（25.0%～75.0%）" in translated(kept)


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", "absent"],
        ["evaluate", "absent"],
        ["export", "absent", "--target", "mobile"],
        ["compress", "absent", "--out", "out"],
        ["predict", "absent", "absent.jpg", "--explain", "out"],
        ["report", "absent.html", "absent.json"],
    ],
)
def test_an_unknown_language_is_refused_before_any_work(arguments, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = command(*arguments, "--lang", "fr")
    assert (done.returncode, done.stderr) == (2, "Error: --lang must be en or zh, not fr.\n")
