"""Results as tables for a person to read."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from gutbrain.document import Document
from gutbrain.formats.answers import answer, listed_relations, scored_records
from gutbrain.task.extraction import Extraction
from gutbrain.task.subtasks import SUBTASKS
from gutbrain.text.words import INLINE_TAG

# Control characters in an abstract could move the cursor or recolour the terminal.
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_RELATION = ("subject", "predicate", "object", "score")


def write_results(results: Iterable[Extraction], subtask: str, stream: TextIO) -> None:
    console = Console(file=stream, markup=False, emoji=False, highlight=False)
    for result in results:
        document = answer(result, subtask)
        with console.capture() as capture:  # rich would exit with 1 at a closed pipe.
            _heading(console, document)
            if subtask == "all":
                _entities(console, document)
            if subtask in ("all", "tm-re", "m-re"):
                _relations(console, document)
            elif subtask == "nerd":
                _concepts(console, document)
            elif subtask == "c-re":
                _concept_relations(console, result)
            else:
                _items(console, result, subtask)
        stream.write(capture.get())
        stream.flush()


def _heading(console: Console, document: Document) -> None:
    title = plain(document.title) or plain(document.abstract[:70]) + "..." * (
        len(document.abstract) > 70
    )
    flag = "RETRACTED " if document.retracted else ""
    console.print(
        Text.assemble((plain(document.id), "bold cyan"), " ", (flag, "bold red"), (title, "bold"))
    )


def _entities(console: Console, document: Document) -> None:
    texts: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for mention in document.mentions:
        texts[mention.label][plain(mention.text)] = None
    rows = [(label, "; ".join(texts[label])) for label in sorted(texts, key=str.lower)]
    print_rows(console, ("label", "entities"), rows, "entities")


def _labelled(text: str, label: str) -> Text:
    return Text.assemble(plain(text), (f" ({plain(label)})", "dim"))


def _relations(console: Console, document: Document) -> None:
    rows = [
        (
            _labelled(r.subject.text, r.subject.label),
            r.predicate,
            _labelled(r.object.text, r.object.label),
            f"{r.score:.2f}",
        )
        for r in listed_relations(document)
    ]
    print_rows(console, _RELATION, rows, "relations")


def _concepts(console: Console, document: Document) -> None:
    """A row for each term, with the last part of its concept's URI."""
    rows = {
        (m.text, m.label): (
            _labelled(m.text, m.label),
            _labelled(m.link.name, m.uri.rpartition("/")[2]),
            m.link.reason,
            f"{m.link.score:.2f}",
        )
        for m in document.mentions
        if m.uri and m.link
    }
    print_rows(console, ("entity", "concept", "reason", "match"), list(rows.values()), "entities")


def _concept_relations(console: Console, result: Extraction) -> None:
    rows = [
        (
            _labelled(r["subject_concept"], r["subject_label"]),
            r["predicate"],
            _labelled(r["object_concept"], r["object_label"]),
            f"{r['score']:.2f}",
        )
        for r in sorted(scored_records(result, "c-re"), key=lambda record: -record["score"])
    ]
    print_rows(console, _RELATION, rows, "relations")


def _items(console: Console, result: Extraction, subtask: str) -> None:
    task = SUBTASKS[subtask]
    rows = [
        (*(plain(str(value)) for value in item), f"{score:.2f}")
        for item, score in result.items(subtask).items()
    ]
    print_rows(
        console, (*task.fields, "score"), rows, "entities" if task.is_entities else "relations"
    )


def print_rows(
    console: Console, header: Sequence[str], rows: Sequence[Sequence[str | Text]], what: str
) -> None:
    if not rows:
        console.print(f"  No {what} found.\n")
        return
    table = Table(*(Column(name, overflow="fold") for name in header), box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*row)
    console.print(table)


def plain(text: str) -> str:
    """Without inline tags, except that ten to the ninth must not read as 109."""
    return _UNPRINTABLE.sub(" ", INLINE_TAG.sub("", text.replace("<sup>", "^"))).strip()
