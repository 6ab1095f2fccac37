"""`gutbrain graph findings`."""

import logging
from pathlib import Path
from typing import Annotated, Any, Literal, cast, get_args

import typer

from gutbrain.cli.options import AsJson, Output
from gutbrain.cli.result_format import result_format
from gutbrain.cli.streams import check_output, writing
from gutbrain.errors import UsageError
from gutbrain.files import replacing

log = logging.getLogger(__name__)

Format = Literal["table", "json", "csv", "gmt", "svg", "png"]

_ROWS_IN_A_TABLE = 30


def findings(
    store: Annotated[Path, typer.Argument(metavar="DB", help="A file that `graph build` made.")],
    disorder: Annotated[
        list[str] | None, typer.Option(help="A name or an abbreviation. Repeat it for several.")
    ] = None,
    taxon: Annotated[
        list[str] | None, typer.Option(help="A current or former name. Repeat it for several.")
    ] = None,
    descendants: Annotated[
        bool, typer.Option("--descendants", help="--taxon also stands for the taxa below it.")
    ] = False,
    rank: Annotated[
        str | None, typer.Option(help="phylum, class, order, family, genus or species.")
    ] = None,
    host: Annotated[str | None, typer.Option(help="human, mouse, rat or 'other animal'.")] = None,
    site: Annotated[str | None, typer.Option(help="gut, oral or other.")] = None,
    kind: Annotated[
        str | None, typer.Option(help="case-control, correlation, intervention, genetic or other.")
    ] = None,
    no_reviews: Annotated[
        bool, typer.Option("--no-reviews", help="Leave out what restates others' results.")
    ] = False,
    verdict: Annotated[
        str | None, typer.Option(help="Only the accepted, or only the rejected.")
    ] = None,
    counts: Annotated[
        bool | None,
        typer.Option(
            "--counts/--evidence",
            help="Studies for each taxon, or each finding with its sentence.",
            show_default="evidence in JSON and CSV, else counts",
        ),
    ] = None,
    min_studies: Annotated[
        int, typer.Option(min=0, help="Keep the counts with this many primary studies or more.")
    ] = 0,
    limit: Annotated[
        int | None,
        typer.Option(
            min=1, help="The most rows.", show_default="30 in a table, 40 in a heat map, else all"
        ),
    ] = None,
    format_: Annotated[
        Format | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="gmt writes microbe sets, and svg and png a heat map.",
            show_default="by the suffix of -o, a table on a terminal, else JSON",
        ),
    ] = None,
    as_json: AsJson = False,
    output: Output = None,
) -> None:
    """Show which microbes are up or down in which disorder, and in whom."""
    from gutbrain.graph.findings import COLUMNS, FindingFilter, read_findings
    from gutbrain.graph.findings_counts import COLUMNS as COUNTED
    from gutbrain.graph.findings_counts import count_findings

    format_ = cast(Format, result_format(format_, as_json, output, get_args(Format)))
    if counts is None:
        directionless = kind is not None and not kind.lower().startswith("case")
        counts = bool(min_studies) or format_ not in ("json", "csv")
        counts = counts and not (directionless and format_ == "table")
    if not counts and (min_studies or format_ in ("gmt", "svg", "png")):
        raise UsageError("--min-studies, microbe sets and heat maps need counts, not --evidence")
    chosen = FindingFilter(
        disorder=disorder or (),
        taxon=taxon or (),
        descendants=descendants,
        rank=rank,
        host=host,
        site=site,
        kind=kind,
        reviews=not no_reviews,
        verdict=verdict,
    )
    rows = read_findings(store, chosen)
    check_output(output, [store])
    if counts:
        rows = count_findings(rows, min_studies)
    if format_ in ("svg", "png"):
        _draw(rows, format_, limit, output)
    elif format_ == "table":
        _show(rows, counts, limit or _ROWS_IN_A_TABLE, output)
    else:
        _write(rows[:limit], [*(COUNTED if counts else COLUMNS)], format_, output)


def _show(rows: list[dict[str, Any]], counts: bool, most: int, output: Path | None) -> None:
    from gutbrain.cli import findings_tables

    with writing(output) as stream:
        findings_tables.write(rows[:most], counts, stream)
    if len(rows) > most:
        log.info("These are the first %d of %d. --limit N shows more.", most, len(rows))


def _write(
    rows: list[dict[str, Any]], columns: list[str], format_: Format, output: Path | None
) -> None:
    from gutbrain.graph import exports, findings_exports

    with writing(output) as stream:
        if format_ == "csv":
            stream.writelines(exports.csv_chunks(rows, columns))
        elif format_ == "gmt":
            findings_exports.write_gmt(rows, stream)
        else:
            exports.write_json(rows, "evidence", stream)
    if not rows:
        log.info("No finding matches.")


def _draw(
    rows: list[dict[str, Any]], format_: Format, most: int | None, output: Path | None
) -> None:
    from gutbrain.graph.findings_heat_map import TAXA, heat_map

    picture = heat_map(rows, most or TAXA)
    if format_ == "svg":
        with writing(output) as stream:
            stream.write(picture.svg())
    elif output is None:
        raise UsageError("a PNG needs a file; name one with -o")
    else:
        with replacing(output) as path:
            path.write_bytes(picture.png())
