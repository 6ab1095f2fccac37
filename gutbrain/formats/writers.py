"""The formats of results, by name."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TextIO

from gutbrain.formats import bioc, jsonl, organisers, page, pubtator, table
from gutbrain.task.extraction import Extraction

#: Takes the results, the subtask and the stream.
Writer = Callable[[Iterable[Extraction], str, TextIO], None]


def writer(format_: str, model: str) -> Writer:
    """`model` is the extractor's fingerprint."""
    writers: dict[str, Writer] = {
        "json": organisers.write_results,
        "jsonl": partial(jsonl.write_results, model=model),
        "csv": table.write_results,
        "pubtator": pubtator.write_results,
        "bioc": bioc.write_results,
        "html": page.write_results,
    }
    return writers[format_]
