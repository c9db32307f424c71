"""Prints the tables of the docs."""


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")
