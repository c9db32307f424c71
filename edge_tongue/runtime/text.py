"""Comparing what people type, and quoting it back to them."""

from __future__ import annotations

import unicodedata
from typing import Iterable

from .messages import COMMA, Message, joined

_LONGEST_ITEM = 200  # characters


def fold(text: str) -> str:
    """Without differences of case, of full-width forms, or of how accents are stored."""
    return unicodedata.normalize("NFKC", text).casefold()


def plain(text: str) -> str:
    """Letters and digits alone: ``Image_Name`` and ``image name`` are both ``imagename``."""
    return "".join(filter(str.isalnum, fold(text)))


def listing(items: Iterable[object], most: int = 12) -> str:
    """``"a", "b" and 3 more``, for a message."""
    lines = [" ".join(str(item).splitlines()) for item in items]
    short = (line[:_LONGEST_ITEM] + "..." * (len(line) > _LONGEST_ITEM) for line in lines)
    return first_few([Message('"{name}"', name=name) for name in short], most)


def first_few(parts: list[str], most: int) -> str:
    """``a, b and 3 more``."""
    first, more = joined(COMMA, parts[:most]), len(parts) - most
    return Message("{first} and {more} more", first=first, more=more) if more > 0 else first
