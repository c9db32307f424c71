"""The language of a page. ``zh.toml`` gives the Chinese for each English message."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from edge_tongue.runtime.errors import InputError
from edge_tongue.runtime.intervals import Estimate
from edge_tongue.runtime.messages import Message
from edge_tongue.runtime.outcomes import Outcome

LANGUAGES = {"en": "en", "zh": "zh-Hans"}
"""The values of ``--lang``, each with its tag in HTML and SVG."""

_ADVICE = {outcome.advice["en"]: outcome.advice["zh"] for outcome in Outcome}
_active: ContextVar[tuple[str, Mapping[str, str]]] = ContextVar("language", default=("en", {}))


def check_language(lang: str) -> None:
    if lang not in LANGUAGES:
        raise InputError(f"--lang must be {' or '.join(LANGUAGES)}, not {lang}.")


@contextmanager
def using(lang: str, chinese: Mapping[str, str]) -> Iterator[None]:
    """Select the language. ``chinese`` has a model's names of tasks, classes and attributes."""
    check_language(lang)
    token = _active.set((lang, {**chinese, **_ADVICE} if lang == "zh" else {}))
    try:
        yield
    finally:
        _active.reset(token)


def language_tag() -> str:
    return LANGUAGES[_active.get()[0]]


@cache
def catalogue() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("zh.toml").read_text("utf-8"))


def gettext(template: str, /, **values: object) -> str:
    """``template.format(**values)`` in the selected language, as plain text. Templates and plots
    call it ``_``."""
    if _active.get()[0] == "zh":
        template = catalogue().get(template, template)
    return template.format(**{name: _field(value) for name, value in values.items()})


def translated(text: str) -> str:
    """A ``Message``, a name of the model's or the advice for a refusal. Other text is unchanged."""
    if not isinstance(text, Message):
        return _active.get()[1].get(text, text)
    values = {k: translated(v) if isinstance(v, str) else v for k, v in text.values.items()}
    return gettext(text.template, **values)


def interval(estimate: Estimate, spec: str = ".1%") -> str:
    return gettext("{low} to {high}", low=f"{estimate.low:{spec}}", high=f"{estimate.high:{spec}}")


class _WithInterval(Estimate):
    def __format__(self, spec: str) -> str:
        value = f"{self.value:{spec}}"
        return gettext("{text} ({remark})", text=value, remark=interval(self, spec))


def _field(value: object) -> object:
    if isinstance(value, Estimate):
        return _WithInterval(**vars(value))
    return translated(value) if isinstance(value, Message) else value
