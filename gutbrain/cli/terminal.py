"""Results as tables for a person to read."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from gutbrain.document import Document, Mention
from gutbrain.formats.answers import answer, listed_relations
from gutbrain.task.extraction import Extraction
from gutbrain.task.subtasks import SUBTASKS
from gutbrain.text.words import INLINE_TAG

# Control characters in an abstract could move the cursor or recolour the terminal.
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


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


def _relations(console: Console, document: Document) -> None:
    def labelled(mention: Mention) -> Text:
        return Text.assemble(plain(mention.text), (f" ({mention.label})", "dim"))

    rows = [
        (labelled(r.subject), r.predicate, labelled(r.object), f"{r.score:.2f}")
        for r in listed_relations(document)
    ]
    print_rows(console, ("subject", "predicate", "object", "score"), rows, "relations")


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
