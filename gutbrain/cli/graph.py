"""`gutbrain graph`."""

import logging
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from gutbrain.cli.findings import findings
from gutbrain.cli.graph_filters import with_filters
from gutbrain.cli.graph_verdicts import verdicts
from gutbrain.cli.options import AsJson, Device, ModelPath, Output, Scheduler, Shards, Vocabularies
from gutbrain.cli.reports import wants_tables
from gutbrain.cli.streams import INPUT_HELP, check_output, pace, shard_folder, writing
from gutbrain.errors import UsageError

app = typer.Typer(help="Build and query a graph of what the papers state.", no_args_is_help=True)
log = logging.getLogger(__name__)

Store = Annotated[Path, typer.Argument(metavar="DB", help="A file that `graph build` made.")]

_ROWS_ON_A_TERMINAL = 30
_DONE = {
    "annotated": "read by the model",
    "imported": "with their file's annotations",
    "updated": "updated",
    "unchanged": "unchanged",
    "deleted": "deleted",
    "derived_again": "derived again",
}


@app.command()
def build(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DB", help="The store to make or add to.")
    ],
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="INPUT", help=INPUT_HELP, show_default="only the stored papers"),
    ] = None,
    model: ModelPath = None,
    device: Device = "cpu",
    workers: Annotated[
        int | None, typer.Option(min=1, max=256, help="Abstracts at a time, else one a core.")
    ] = None,
    reannotate: Annotated[
        bool, typer.Option("--reannotate", help="Use the model even where a file has annotations.")
    ] = False,
    min_confidence: Annotated[
        float | None, typer.Option(help="Of stored evidence. At first 0.5, then as last given.")
    ] = None,
    edition: Annotated[
        int | None, typer.Option(help="Link to the inventory of 2025 or 2026, not to both.")
    ] = None,
    vocabularies: Vocabularies = None,
    no_vocabulary: Annotated[
        bool,
        typer.Option("--no-vocabulary", help="Forget those of earlier builds, which else stay."),
    ] = False,
    scheduler: Scheduler = None,
    shards: Shards = None,
) -> None:
    """Add abstracts to a store. Run it again to resume, to add more, or to change a setting."""
    from tqdm import tqdm

    from gutbrain.graph import Graph, building
    from gutbrain.pipeline.loading import load

    check_output(output, [path for path in inputs or () if path.is_file()])
    folder = shard_folder(scheduler, shards, output)
    options: dict[str, Any] = {"model": model, "workers": workers, "links": False}
    extractor, crew = None, None  # The packaged model is loaded only if an abstract needs it.
    with ExitStack() as stack:
        if folder:
            from gutbrain.cluster.building import ClusterCrew
            from gutbrain.cluster.connection import connected
            from gutbrain.cluster.models import RemoteModel

            extractor = load(**options)  # Only to check it, and there may be no GPU here.
            cluster = stack.enter_context(connected(str(scheduler), folder))
            crew = ClusterCrew(cluster, RemoteModel.like(extractor, options | {"device": device}))
        elif model or workers:
            extractor = load(**options, device=device)
        summary = building.build(
            inputs or [],
            output,
            extractor=extractor,
            reannotate=reannotate,
            min_confidence=min_confidence,
            edition=edition,
            vocabularies=vocabularies or ([] if no_vocabulary else None),
            progress=lambda papers, total: tqdm(papers, total=total, disable=not total, **pace()),
            crew=crew,
        )
    done = [f"{count:,} {_DONE[name]}" for name, count in asdict(summary).items() if count]
    log.info("Papers: %s.", ", ".join(done) or "nothing to do")
    counts = Graph(output).counts()
    log.info("%s holds %s.", output, ", ".join(f"{name}: {n:,}" for name, n in counts.items()))


@app.command()
@with_filters
def query(
    store: Store,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAME", help="The same as --concept.")
    ] = None,
    claims: Annotated[
        bool | None,
        typer.Option(
            "--claims/--evidence",
            help="Merged claims, or each sentence.",
            show_default="claims on a terminal, else evidence",
        ),
    ] = None,
    as_json: AsJson = False,
    output: Output = None,
    **filters: Any,
) -> None:
    """Show what the papers state: a table on a terminal, else JSON or what the -o suffix says."""
    from gutbrain.graph import Filter, Graph
    from gutbrain.graph.graph import format_of

    filters["concept"] += names or []
    if not wants_tables(as_json, output):
        format_ = format_of(output) if output and output.suffix and not as_json else "json"
        _write(store, output, format_, bool(claims), filters)
        return
    from gutbrain.cli import graph_tables

    most = _ROWS_ON_A_TERMINAL if filters["limit"] is None else filters["limit"]
    kind: Literal["evidence", "claims"] = "evidence" if claims is False else "claims"
    graph = Graph(store)
    _note_threshold(graph.settings.min_confidence, filters)
    rows = graph.rows(kind, replace(Filter(**filters), limit=most + 1))
    with writing(None) as stream:
        graph_tables.write(rows[:most], kind, stream)
    if len(rows) > most:
        log.info("These are the first %d. --limit N shows more, and --json all.", most)


@app.command()
@with_filters
def export(
    store: Store,
    format_: Annotated[
        Literal["csv", "json", "graphml", "turtle", "neo4j"] | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="neo4j writes two files into the folder -o.",
            show_default="by the suffix of -o",
        ),
    ] = None,
    claims: Annotated[
        bool, typer.Option("--claims", help="An edge for each claim, not each piece of evidence.")
    ] = False,
    output: Output = None,
    **filters: Any,
) -> None:
    """Write the graph, or a part of it, for other programs."""
    from gutbrain.graph.graph import format_of

    _write(store, output, format_ or (format_of(output) if output else None), claims, filters)


app.command()(findings)
app.command()(verdicts)


def _write(
    store: Path, output: Path | None, format_: str | None, claims: bool, filters: dict[str, Any]
) -> None:
    from gutbrain.graph import Graph

    graph = Graph(store)
    _note_threshold(graph.settings.min_confidence, filters)
    if format_ is None:
        raise UsageError(
            "end -o in .csv, .json, .graphml or .ttl, or give `graph export` a --format"
        )
    if format_ == "neo4j" and output:
        graph.export(output, format_, claims=claims, **filters)
        return
    check_output(output, [store])
    with writing(output) as stream:
        graph.export(stream, format_, claims=claims, **filters)


def _note_threshold(stored: float, filters: dict[str, Any]) -> None:
    if 0 < filters["min_confidence"] < stored:
        log.warning(
            "The store has no evidence below %g; `graph build -o DB --min-confidence %g` adds it.",
            stored,
            filters["min_confidence"],
        )
