"""`gutbrain run`."""

import logging
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, TextIO

import typer

from gutbrain.cli.options import Device, Edition, ModelPath, Output, Vocabularies
from gutbrain.cli.streams import INPUT_HELP, check_output, writing
from gutbrain.errors import UsageError
from gutbrain.files import resource
from gutbrain.task.extraction import Extraction
from gutbrain.task.subtasks import SUBTASKS

app = typer.Typer()
log = logging.getLogger(__name__)

Subtask = Literal["ner", "nerd", "bt-re", "tt-re", "tm-re", "m-re", "c-re", "all"]
Format = Literal["json", "jsonl", "csv", "pubtator", "bioc", "html", "table"]

_SUFFIXES: dict[str, Format] = {
    ".bioc.json": "bioc",
    ".bioc": "bioc",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".pubtator": "pubtator",
    ".pubtator.txt": "pubtator",
    ".html": "html",
    ".htm": "html",
}
# JSON under one of these names would mislead the program that opens it.
_NOT_WRITTEN = (".xlsx", ".xls", ".tsv", ".xml", ".gz", ".zip", ".pdf", ".ris", ".nbib")


@app.command()
def run(
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="INPUT", help=INPUT_HELP, show_default="demo abstracts"),
    ] = None,
    subtask: Annotated[
        Subtask,
        typer.Option(case_sensitive=False, help="`all` is every subtask that the model answers."),
    ] = "all",
    model: ModelPath = None,
    entities: Annotated[
        Path | None, typer.Option(help="Relate and link this file's entities, not the model's.")
    ] = None,
    edition: Annotated[Edition, typer.Option(help="Whose concept inventory to link to.")] = "2025",
    vocabularies: Vocabularies = None,
    device: Device = "cpu",
    workers: Annotated[
        int | None,
        typer.Option(min=1, max=256, help="Abstracts at a time.", show_default="one for each core"),
    ] = None,
    output: Output = None,
    format_: Annotated[
        Format | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="A run into a jsonl file resumes where it stopped.",
            show_default="by the suffix of -o, else a table on a terminal, else json",
        ),
    ] = None,
) -> None:
    """Find the entities and relations in abstracts."""
    from tqdm import tqdm

    from gutbrain.formats import jsonl
    from gutbrain.formats.reading import collected, input_files
    from gutbrain.pipeline.loading import load

    chosen = format_ or _default_format(output)
    files = input_files(inputs or resource("corpora/demo.json"))
    check_output(output, [*files, *filter(None, [entities]), *(vocabularies or ())])
    # The task's links repeat the corpus's errors, so outside the task's own lists they are opt-in.
    asks_for_links = chosen in ("json", "jsonl", "csv") or bool(vocabularies)
    extractor = load(
        model,
        device=device,
        workers=workers,
        entities=entities,
        links=asks_for_links if subtask == "all" else SUBTASKS[subtask].needs_links,
        edition=int(edition),
        vocabularies=tuple(vocabularies or ()),
    )
    if subtask not in ("all", *extractor.thresholds):
        known = ", ".join(extractor.thresholds)
        raise UsageError(f"this model does not answer {subtask}; it answers {known}")
    write = _writer(chosen, extractor.fingerprint)

    with collected(files) as articles:
        if inputs:
            log.info("%s", articles.summary())
        else:
            log.info("No INPUT, so these are the demo abstracts. They are invented, not research.")
        done: set[str] = set()
        if chosen == "jsonl" and output and output.is_file():
            done = jsonl.resume(output, extractor.fingerprint, subtask, articles.get)
        with (
            writing(output, append=chosen == "jsonl") as stream,
            tqdm(
                extractor(article for article in articles if article.id not in done),
                initial=len(done),
                total=len(articles),
                unit=" abstracts",
                # Results on the terminal are their own progress, and a bar would break them up.
                disable=stream.isatty(),
                # A log file gets a line now and then, and none from a short run.
                **({} if sys.stderr.isatty() else {"delay": 30, "mininterval": 30}),
            ) as results,
        ):
            write(results, subtask, stream)


def _writer(chosen: Format, model: str) -> Callable[[Iterable[Extraction], str, TextIO], None]:
    from gutbrain.formats import bioc, jsonl, organisers, page, pubtator, table

    if chosen == "table":
        from gutbrain.cli import terminal

        return terminal.write_results
    if chosen == "jsonl":
        return partial(jsonl.write_results, model=model)
    return {
        "json": organisers.write_results,
        "csv": table.write_results,
        "pubtator": pubtator.write_results,
        "bioc": bioc.write_results,
        "html": page.write_results,
    }[chosen]


def _default_format(output: Path | None) -> Format:
    if output is None:
        return "table" if sys.stdout.isatty() else "json"
    name = output.name.lower()
    if name.endswith(_NOT_WRITTEN):
        raise UsageError(
            f"{output}: cannot write {output.suffix}; end the name in .json, .jsonl, .csv, "
            ".pubtator, .bioc.json or .html, or give --format"
        )
    return next((kind for suffix, kind in _SUFFIXES.items() if name.endswith(suffix)), "json")
