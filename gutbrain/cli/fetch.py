"""`gutbrain fetch-pubmed`."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, TextIO

import typer

from gutbrain.cli.options import CorpusPath, Device, ModelPath
from gutbrain.cli.streams import check_output, writing
from gutbrain.document import Document
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.pubmed import NCBI

app = typer.Typer()
log = logging.getLogger(__name__)


@app.command("fetch-pubmed")
def fetch_pubmed(
    query: Annotated[str | None, typer.Option(help="Search PubMed for this.")] = None,
    category: Annotated[
        list[str] | None,
        typer.Option(help="Build the part of Bronze for this entity label. Repeatable."),
    ] = None,
    pmids: Annotated[
        Path | None, typer.Option(help="Fetch the PMIDs in this list, or in PubMed's CSV.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="The JSON file to write. A later run to the same file fetches only what is new.",
            show_default="Bronze: in corpora/bronze; otherwise standard output",
        ),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(
            "--from", help="First publication date, YYYY[/MM[/DD]].", show_default="Bronze: 2015"
        ),
    ] = None,
    end: Annotated[
        str | None,
        typer.Option("--to", help="Last publication date.", show_default="Bronze: 2025/01/01"),
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="At most this many records.")] = None,
    label: Annotated[bool, typer.Option(help="Add the model's entities and relations.")] = True,
    model: ModelPath = None,
    device: Device = "cpu",
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Fetch every record again, to learn of retractions.")
    ] = False,
    corpus: CorpusPath = None,
    timeout: Annotated[
        float, typer.Option(min=0.1, max=3600, help="Seconds to wait for a silent server.")
    ] = 30,
    eutils_url: Annotated[str, typer.Option(help="Where efetch.fcgi is.")] = NCBI,
) -> None:
    """Build the Bronze corpus from PubMed, or fetch a search or a list of PMIDs.

    Set NCBI_EMAIL so that NCBI can reach you, and NCBI_API_KEY to go three times as fast.

    Abstracts may be under their publishers' copyright. NCBI's disclaimer:
    https://www.ncbi.nlm.nih.gov/About/disclaimer.html
    """
    from gutbrain.corpus.layout import corpus_folder
    from gutbrain.formats import read_pmids
    from gutbrain.pipeline.loading import load
    from gutbrain.pubmed import bronze
    from gutbrain.pubmed.job import Selection, fetch
    from gutbrain.pubmed.search import Period
    from gutbrain.pubmed.store import open_store
    from gutbrain.pubmed.transport import Transport

    if sum(source is not None for source in (query, category or None, pmids)) > 1:
        raise UsageError("give only one of --query, --category and --pmids")
    if model and not label:
        raise UsageError("--no-label uses no --model")
    if pmids:
        if start or end:
            raise UsageError("--from and --to narrow a search, not a list of PMIDs")
        selection = Selection(pmids=read_pmids(pmids), limit=limit)
    elif query is not None:
        period = Period.parse(start, end) if start or end else None
        selection = Selection({"query": query}, period=period, limit=limit)
    else:
        if corpus and not corpus.is_dir():
            raise UsageError(f"--corpus {corpus} is not a folder")
        selection = bronze.selection(
            category or (), start=start, end=end, limit=limit, corpus=corpus_folder(corpus)
        )
        output = output or bronze.default_path(category or (), label)
    check_output(output, [pmids] if pmids else [])
    store_path, report_path = _beside(output, "db"), _beside(output, "json")

    transport = Transport(
        eutils_url,
        api_key=os.environ.get("NCBI_API_KEY", ""),
        email=os.environ.get("NCBI_EMAIL", ""),
        timeout=timeout,
    )
    extractor = load(model, device=device, links=False) if label else None
    with transport, open_store(store_path) as store:
        documents, report = fetch(selection, transport, store, extractor, refresh=refresh)
        _write(documents, output, label)
    if report_path:
        report.save(report_path)
        log.info("Wrote %s; the queries and counts are in %s", output, report_path.name)
    if short := [f"{s.shortfall} of {name}" for name, s in report.searches.items() if s.shortfall]:
        raise GutbrainError(
            f"incomplete: PubMed counted hits that it did not list ({', '.join(short)}); run again"
        )


def _beside(output: Path | None, extension: str) -> Path | None:
    """A companion of the output file. A pipe or a device has none."""
    if output is None or (output.exists() and not output.is_file()):
        return None
    path = output.resolve()
    return path.with_name(f"{path.name.removesuffix('.json')}.fetch.{extension}")


def _write(documents: Iterable[Document], output: Path | None, labelled: bool) -> None:
    from gutbrain.formats import organisers

    write = organisers.write_annotated if labelled else organisers.write_articles
    with writing(output) as stream:
        (_show if stream.isatty() else write)(documents, stream)


def _show(documents: Iterable[Document], stream: TextIO) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from gutbrain.cli.terminal import plain

    columns = ("PMID", "year", "title", "entities", "relations")
    table = Table(*columns, box=box.SIMPLE_HEAD, caption="Save the records with -o FILE.")
    for d in documents:
        counts = [str(len(found)) if d.annotator else "" for found in (d.mentions, d.relations)]
        table.add_row(d.id, d.year, "RETRACTED " * d.retracted + plain(d.title), *counts)
    Console(file=stream, markup=False, emoji=False, highlight=False).print(table)
