"""`gutbrain corpus`."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from gutbrain.cli import reports
from gutbrain.cli.convert import convert
from gutbrain.cli.options import AsJson, CorpusPath
from gutbrain.corpus.layout import corpus_folder, tier_files

app = typer.Typer(help="Get, count and convert corpora.", no_args_is_help=True)
log = logging.getLogger(__name__)


@app.command()
def download(
    source: Annotated[
        str | None,
        typer.Argument(
            help="The URL or the path of a zip or tar.",
            show_default="the organisers' repository on GitHub",
        ),
    ] = None,
    corpus: Annotated[
        Path | None,
        typer.Option(
            "--corpus",
            "--output",
            "-o",
            help="A new or empty folder to unpack into.",
            show_default="$GUTBRAIN_CORPUS, else corpora/gutbrainie",
        ),
    ] = None,
    timeout: Annotated[
        float, typer.Option(min=0.01, max=86400, help="Seconds to wait for a silent server.")
    ] = 60,
) -> None:
    """Download and unpack the GutBrainIE corpus."""
    from gutbrain.corpus.download import DEFAULT_SOURCE, download

    folder = corpus_folder(corpus)
    download(DEFAULT_SOURCE if source is None else source, folder, timeout)
    log.info("The corpus is in %s, with the tiers %s", folder, ", ".join(tier_files(folder)))


@app.command()
def stats(corpus: CorpusPath = None, as_json: AsJson = False) -> None:
    """Count each tier's abstracts, entities and relations."""
    from gutbrain.corpus.stats import corpus_stats

    tiers = {name: asdict(tier) for name, tier in corpus_stats(corpus_folder(corpus)).items()}
    if not reports.wants_tables(as_json):
        reports.write_json(tiers)
        return
    for title, counts in (
        ("Entities", [tier.pop("labels") for tier in tiers.values()]),
        ("Relations", [tier.pop("predicates") for tier in tiers.values()]),
        ("Totals", list(tiers.values())),
    ):
        keys = dict.fromkeys(key for tier in counts for key in tier)
        rows = [[key.replace("_", " "), *(tier.get(key, 0) for tier in counts)] for key in keys]
        reports.print_table(title, ["", *tiers], rows)


app.command()(convert)
