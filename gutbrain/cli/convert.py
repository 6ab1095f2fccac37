"""`gutbrain corpus convert`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from gutbrain.cli.streams import INPUT_HELP, check_output, writing
from gutbrain.errors import UsageError

log = logging.getLogger(__name__)


def convert(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT", help=INPUT_HELP)],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A .json, .csv, .txt or .jsonl file.",
            show_default="JSON on standard output",
        ),
    ] = None,
) -> None:
    """Merge articles in any format into one file in the organisers' format."""
    from gutbrain.formats import jsonl, organisers, pubtator, table
    from gutbrain.formats.fields import EXTRAS
    from gutbrain.formats.reading import collected, input_files

    suffix = output.suffix.lower() if output else ""
    if suffix not in ("", ".json", ".csv", ".txt", ".jsonl"):
        raise UsageError(f"{output}: cannot write {suffix}; use .json, .csv, .txt or .jsonl")
    files = input_files(inputs)
    check_output(output, files)
    with collected(files) as articles, writing(output) as stream:
        if suffix == ".csv":
            extras = any(getattr(article, field) for article in articles for field in EXTRAS)
            table.write_articles(articles, stream, extras=extras)
        else:
            writer = {".txt": pubtator, ".jsonl": jsonl}.get(suffix, organisers)
            writer.write_articles(articles, stream)
        log.info("%s", articles.summary())
