"""Writes docs/reference.md from the commands' options and the public functions' docstrings.

python -m benchmarks.reference
"""

import inspect
import re
from collections.abc import Iterator

import typer

import edge_tongue
from benchmarks.results import ROOT
from edge_tongue.cli import app
from edge_tongue.runtime.predictor import Stream

PAGE = ROOT / "docs" / "reference.md"


def commands(command, words: list[str]) -> Iterator[str]:
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, [*words, name])
    if hasattr(command, "commands"):
        return
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    names = [p.metavar or p.name.upper() for p in arguments]
    usage = [name if p.required else f"[{name}]" for name, p in zip(names, arguments, strict=True)]
    yield f"### {' '.join(words[1:])}\n\n{command.help}\n\n`{' '.join(words + usage)}`\n"
    yield "| | Default | |\n|---|---|---|"
    for parameter in command.params:
        is_argument, default = parameter in arguments, parameter.default
        flags = (
            names[arguments.index(parameter)]
            if is_argument
            else " / ".join(parameter.opts + parameter.secondary_opts)
        )
        shown = (
            "required"
            if parameter.required
            else ""
            if default is None or default is False
            else "on"
            if default is True
            else default
        )
        yield f"| `{flags}` | {shown} | {parameter.help or ''} |"
    yield ""


def documented(name: str, thing: object, level: str = "###") -> Iterator[str]:
    text, _, arguments = (inspect.getdoc(thing) or "").replace("``", "`").partition("\nArgs:\n")
    is_error = isinstance(thing, type) and issubclass(thing, Exception)
    parameters = [] if is_error else list(inspect.signature(thing).parameters.values())
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    signature = re.sub(r"=<.*?>(?=[,)])", "=…", str(inspect.Signature(bare)))
    yield f"{level} {name}\n\n{text.strip()}\n"
    if not is_error:
        yield f"`{name}{signature}`\n"
    if arguments:
        yield "| Argument | |\n|---|---|"
        for argument, meaning in re.findall(r"^    (\w+): (.*(?:\n {8}.*)*)", arguments, re.M):
            yield f"| `{argument}` | {' '.join(meaning.split())} |"
        yield ""


def functions() -> Iterator[str]:
    public = {name: getattr(edge_tongue, name) for name in edge_tongue.__all__}
    for name, thing in public.items():
        yield from documented(name, thing)
        owners = {name: thing, **({"Stream": Stream} if name == "Predictor" else {})}
        for owner, kind in owners.items() if name in ("Predictor", "Explainer") else ():
            for method, function in inspect.getmembers(kind, inspect.isfunction):
                if not method.startswith("_"):
                    yield from documented(f"{owner}.{method}", function, "####")


def page() -> str:
    lines = [
        "# Reference\n\n`make docs` writes this page from the source.\n\n## Commands\n",
        *commands(typer.main.get_command(app), ["edge-tongue"]),
        "## Python\n\nEach name is in `edge_tongue`. A function returns the dataclass that its "
        "command's `--json` prints.\n",
        *functions(),
    ]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
