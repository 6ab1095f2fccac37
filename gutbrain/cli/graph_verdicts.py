"""`gutbrain graph verdicts`."""

import logging
from pathlib import Path
from typing import Annotated, Any

import typer

from gutbrain.cli.options import AsJson, Output
from gutbrain.cli.reports import wants_tables
from gutbrain.cli.streams import check_output, writing
from gutbrain.errors import UsageError

log = logging.getLogger(__name__)


def _piece(help: str) -> Any:
    return typer.Option(metavar="PMID PIECE", help=help)


def verdicts(
    store: Annotated[Path, typer.Argument(metavar="DB", help="A file that `graph build` made.")],
    accept: Annotated[
        tuple[str, str] | None, _piece("As in a row of evidence or findings.")
    ] = None,
    reject: Annotated[tuple[str, str] | None, _piece("It leaves every count and export.")] = None,
    undo: Annotated[tuple[str, str] | None, _piece("Take a verdict back.")] = None,
    copy_from: Annotated[
        Path | None, typer.Option(metavar="DB", help="Take over another store's verdicts.")
    ] = None,
    as_json: AsJson = False,
    output: Output = None,
) -> None:
    """Accept or reject a piece of evidence or a finding, or with no option list the verdicts."""
    from gutbrain.graph import Graph

    if sum(map(bool, (accept, reject, undo, copy_from, as_json or output))) > 1:
        raise UsageError("do one thing at a time: --accept, --reject, --undo, --copy-from or list")
    graph = Graph(store)
    if copy_from:
        log.info("Verdicts copied: %d.", graph.copy_verdicts(copy_from))
    elif accept:
        graph.judge(*accept, "accepted")
    elif reject:
        graph.judge(*reject, "rejected")
    elif undo:
        graph.judge(*undo, None)
    else:
        check_output(output, [store])
        _list(graph.verdicts(), as_json, output)


def _list(rows: list[dict[str, Any]], as_json: bool, output: Path | None) -> None:
    from gutbrain.cli import graph_tables
    from gutbrain.graph import exports
    from gutbrain.graph.verdicts import COLUMNS

    with writing(output) as stream:
        if wants_tables(as_json, output):
            graph_tables.write_verdicts(rows, stream)
        elif output and output.suffix.lower() == ".csv" and not as_json:
            stream.writelines(exports.csv_chunks(rows, COLUMNS))
        else:
            exports.write_json(rows, "evidence", stream)
