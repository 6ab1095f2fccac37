"""Findings and their counts, for a person to read."""

from collections.abc import Sequence
from typing import TextIO

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from gutbrain.cli.terminal import plain
from gutbrain.graph.findings_counts import setting
from gutbrain.graph.query import Row

_REVIEWS = {"up": "up", "down": "down", "unchanged": "same", "mixed": "mixed"}


def write(rows: Sequence[Row], counts: bool, stream: TextIO) -> None:
    console = Console(file=stream, markup=False, emoji=False, highlight=False)
    with console.capture() as capture:
        if not rows:
            console.print("No finding with a direction matches." if counts else "None matches.")
        elif counts:
            by_setting: dict[tuple[str, str, str], list[Row]] = {}
            for row in rows:
                by_setting.setdefault(setting(row), []).append(row)
            for names, members in by_setting.items():
                console.print(plain(", ".join(names)), style="bold")
                console.print(_counts(members))
            console.print("The figures count primary studies. --evidence shows their sentences.")
        else:
            for row in rows:
                _evidence(console, row)
    stream.write(capture.get())


def _counts(rows: Sequence[Row]) -> Table:
    outcomes = ["up", "down", "unchanged", *(["mixed"] if any(r["mixed"] for r in rows) else [])]
    table = Table(
        Column("taxon", overflow="fold"),
        "rank",
        *(Column(name, justify="right", no_wrap=True) for name in outcomes),
        "reviews",
        Column(style="yellow", no_wrap=True),
        box=box.SIMPLE_HEAD,
        collapse_padding=True,
        padding=(0, 0, 0, 1),
    )
    for row in rows:
        reviews = {word: row[f"reviews_{name}"] for name, word in _REVIEWS.items()}
        table.add_row(
            plain(row["taxon"]),
            row["rank"] or "",
            *(str(row[name]) for name in outcomes),
            ", ".join(f"{number} {word}" for word, number in reviews.items() if number),
            "conflict" if row["conflict"] else "",
        )
    return table


def _evidence(console: Console, row: Row) -> None:
    taxon, disorder = (Text(plain(row[name]), "bold") for name in ("taxon", "disorder"))
    facts = (row[name] for name in ("kind", "host", "site", "pmid", "year"))
    about = f" ({plain(', '.join(str(fact) for fact in facts if fact))})", "cyan"
    flags = [(f" {flag.upper()}", "bold red") for flag in ("secondhand", "retracted") if row[flag]]
    verb = f" {row['direction']} in " if row["direction"] else " and "
    console.print(Text.assemble(taxon, verb, disorder, about, *flags))
    sentence = Text(plain(row["sentence"]))
    sentence.highlight_words([plain(row["taxon_text"])], "underline")
    console.print(Padding(sentence, (0, 0, 1, 4), expand=False))
