"""English text that a report can also show in Chinese."""

from __future__ import annotations

from functools import reduce
from typing import Iterable


class Message(str):
    """``template.format(**values)``, which keeps both so that it can be translated later.

    It is an ordinary string in JSON and on the terminal. An f-string or ``+`` makes it plain
    text, so build longer text with another ``Message`` or with ``joined``. Every template needs
    a line in ``report/zh.toml``.
    """

    template: str
    values: dict[str, object]

    def __new__(cls, template: str, /, **values: object) -> Message:
        message = super().__new__(cls, template.format(**values))
        message.template, message.values = template, values
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, object]]:
        return (self.template,), self.values

    def __str__(self) -> str:
        """``str(error)`` then keeps an error's message translatable."""
        return self


COMMA, SEMICOLON, SPACE = Message(", "), Message("; "), Message(" ")


def joined(separator: Message, parts: Iterable[str]) -> str:
    """``separator.join(parts)`` for a few parts, each of which stays translatable."""
    first, *others = list(parts) or [""]
    return reduce(
        lambda a, b: Message("{a}{between}{b}", a=a, between=separator, b=b), others, first
    )
