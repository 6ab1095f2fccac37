"""`gutbrain run`."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from gutbrain.cli.options import Device, Edition, ModelPath, Output, Scheduler, Shards, Vocabularies
from gutbrain.cli.streams import INPUT_HELP, check_output, pace, shard_folder, writing
from gutbrain.errors import UsageError
from gutbrain.files import resource
from gutbrain.task.subtasks import SUBTASKS

if TYPE_CHECKING:
    from gutbrain.pipeline.extractor import Extractor

app = typer.Typer()
log = logging.getLogger(__name__)

Subtask = Literal["ner", "nerd", "bt-re", "tt-re", "tm-re", "m-re", "c-re", "all"]
Format = Literal["json", "jsonl", "csv", "pubtator", "bioc", "html", "table"]

_DEMO = "corpora/demo.json"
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
        Path | None,
        typer.Option(
            help="Relate and link the entities of this trained folder, ensemble file or "
            "predictions file, not the model's own."
        ),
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
    scheduler: Scheduler = None,
    shards: Shards = None,
) -> None:
    """Find the entities and relations in abstracts."""
    from gutbrain.formats.reading import input_files
    from gutbrain.pipeline.loading import load

    chosen = format_ or _default_format(output)
    files = input_files(inputs or resource(_DEMO))
    check_output(output, [*files, *filter(None, [entities]), *(vocabularies or ())])
    folder = shard_folder(scheduler, shards, output)
    # The task's links repeat the corpus's errors, so outside the task's own lists they are opt-in.
    asks_for_links = chosen in ("json", "jsonl", "csv") or bool(vocabularies)
    options: dict[str, Any] = {
        "model": model,
        "workers": workers,
        "entities": entities,
        "links": asks_for_links if subtask == "all" else SUBTASKS[subtask].needs_links,
        "edition": int(edition),
        "vocabularies": tuple(vocabularies or ()),
    }
    # With a cluster the model is only checked here, where there may be no GPU.
    extractor = load(**options, device="cpu" if folder else device)
    if subtask not in ("all", *extractor.thresholds):
        known = ", ".join(extractor.thresholds)
        raise UsageError(f"this model does not answer {subtask}; it answers {known}")
    if not inputs:
        log.info("No INPUT, so these are the demo abstracts. They are invented, not research.")
    if folder:
        options["device"] = device
        _run_on_cluster(str(scheduler), folder, options, extractor, files, subtask, chosen, output)
    else:
        _run_here(extractor, files, subtask, chosen, output)


def _run_here(
    extractor: "Extractor", files: list[Path], subtask: str, format_: Format, output: Path | None
) -> None:
    from tqdm import tqdm

    from gutbrain.formats import jsonl
    from gutbrain.formats.reading import collected
    from gutbrain.formats.writers import Writer, writer

    if format_ == "table":
        from gutbrain.cli import terminal

        write: Writer = terminal.write_results
    else:
        write = writer(format_, extractor.fingerprint)
    with collected(files) as articles:
        if files != [resource(_DEMO)]:
            log.info("%s", articles.summary())
        done: set[str] = set()
        if format_ == "jsonl" and output and output.is_file():
            done = jsonl.resume(output, extractor.fingerprint, subtask, articles.get)
        with (
            writing(output, append=format_ == "jsonl") as stream,
            tqdm(
                extractor(article for article in articles if article.id not in done),
                initial=len(done),
                total=len(articles),
                # Results on the terminal are their own progress, and a bar would break them up.
                disable=stream.isatty(),
                **pace(),
            ) as results,
        ):
            write(results, subtask, stream)


def _run_on_cluster(
    address: str,
    folder: Path,
    options: dict[str, Any],
    extractor: "Extractor",
    files: list[Path],
    subtask: str,
    format_: Format,
    output: Path | None,
) -> None:
    from tqdm import tqdm

    from gutbrain.cluster import running
    from gutbrain.cluster.connection import connected
    from gutbrain.cluster.merging import sharded
    from gutbrain.cluster.models import RemoteModel

    if format_ not in running.JOINTS:
        raise UsageError(f"--scheduler writes {', '.join(running.JOINTS)}, but not {format_}")
    job = running.Job(RemoteModel.like(extractor, options), extractor.thresholds, subtask, format_)
    with connected(address, folder) as cluster, sharded(cluster, files) as articles:
        log.info("%s", articles.summary())
        with (
            writing(output) as stream,
            tqdm(total=len(articles), disable=stream.isatty(), **pace()) as bar,
        ):
            running.run(cluster, articles, job, stream.buffer, bar.update)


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
