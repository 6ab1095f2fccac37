"""Claims and evidence, for a person to read."""

import shlex
from collections.abc import Sequence
from typing import TextIO

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from gutbrain.cli.terminal import plain
from gutbrain.graph.query import Kind, Row

_COUNTS = {
    "papers_for": "for",
    "papers_against": "against",
    "papers_uncertain": "unsure",
    "papers_retracted": "retracted",
    "reviews": "reviews",
}
_FLAGS = {"negated": "bold red", "hedged": "yellow", "retracted": "bold red", "review": "dim"}


def write(rows: Sequence[Row], kind: Kind, stream: TextIO) -> None:
    console = Console(file=stream, markup=False, emoji=False, highlight=False)
    with console.capture() as capture:
        if not rows:
            console.print("No evidence matches.")
        elif kind == "claims":
            console.print(_claims(rows))
            console.print("The figures count papers. --evidence shows their sentences.")
        else:
            for row in rows:
                _evidence(console, row)
    stream.write(capture.get())


def write_verdicts(rows: Sequence[Row], stream: TextIO) -> None:
    for row in rows:
        note = "" if row["applies"] else "; not in the store now"
        heading = f"{row['verdict']}: {row['statement']} ({row['given'][:10]}{note})"
        lines = heading, f"{row['pmid']} {shlex.quote(row['piece'])}", row["sentence"]
        stream.write("\n    ".join(map(plain, lines)) + "\n\n")
    if not rows:
        stream.write("There are no verdicts.\n")


def _claims(rows: Sequence[Row]) -> Table:
    counts = dict(_COUNTS)
    if not any(row["papers_retracted"] for row in rows):
        del counts["papers_retracted"]
    table = Table(
        Column("claim", overflow="fold"),
        *(Column(name, justify="right", no_wrap=True) for name in (*counts.values(), "conf.")),
        box=box.SIMPLE_HEAD,
        collapse_padding=True,
        padding=(0, 0, 0, 1),
    )
    for row in rows:
        table.add_row(
            _triple(row), *(str(row[name]) for name in counts), f"{row['confidence']:.2f}"
        )
    return table


def _triple(row: Row) -> Text:
    subject, object_ = (Text(plain(row[end]), "bold") for end in ("subject", "object"))
    return Text.assemble(subject, f" > {row['predicate']} > ", object_)


def _evidence(console: Console, row: Row) -> None:
    flags = [(f" {flag.upper()}", style) for flag, style in _FLAGS.items() if row[flag]]
    paper = ", ".join(plain(str(row[name])) for name in ("pmid", "year") if row[name])
    about = f" ({paper}; {row['confidence']:.2f})", "cyan"
    console.print(Text.assemble(_triple(row), about, *flags))
    sentence = Text(plain(row["sentence"]))
    sentence.highlight_words([plain(row["subject_text"]), plain(row["object_text"])], "underline")
    console.print(Padding(sentence, (0, 0, 1, 4), expand=False))
