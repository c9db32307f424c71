"""Progress bars, on stderr, for a person at a terminal."""

from collections.abc import Iterable, Iterator

import rich.progress
from rich.console import Console


def track[Item](
    items: Iterable[Item], description: str, total: int | None = None
) -> Iterator[Item]:
    console = Console(stderr=True)
    if console.is_terminal:
        items = rich.progress.track(items, description, total, console=console, transient=True)
    return iter(items)
