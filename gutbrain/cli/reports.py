"""What the commands about prediction files and the corpus share: a subtask option, and output."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from gutbrain.cli.streams import writing
from gutbrain.errors import UsageError
from gutbrain.task.subtasks import SUBTASKS

Subtasks = Annotated[
    list[str] | None,
    typer.Option(
        "--subtask",
        metavar="SUBTASK",
        help=f"One of {', '.join(SUBTASKS)}. Repeat it for several.",
        show_default="all that apply",
    ),
]


def asked_subtasks(names: list[str] | None) -> list[str]:
    """None at all where the command is to choose."""
    asked = list(dict.fromkeys(name.lower() for name in names or ()))
    for name in asked:
        if name not in (*SUBTASKS, "all"):
            raise UsageError(f"unknown subtask {name!r}; choose from {', '.join(SUBTASKS)}, all")
    return [] if "all" in asked else asked


def wants_tables(as_json: bool, output: Path | None = None) -> bool:
    return not as_json and output is None and sys.stdout.isatty()


def write_json(value: Any, output: Path | None = None) -> None:
    with writing(output) as stream:
        print(json.dumps(value, indent=2), file=stream)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Names in the first column, and figures in the others."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, collapse_padding=True)
    for number, name in enumerate(header):
        table.add_column(name, justify="right" if number else "left", overflow="fold")
    for row in rows:
        table.add_row(*(f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in row))
    Console(markup=False, emoji=False).print(table)
