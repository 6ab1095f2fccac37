"""`gutbrain build-indexes`: the packaged concept index and taxonomy, from their sources."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from gutbrain.cli.options import CorpusPath

app = typer.Typer()
log = logging.getLogger(__name__)


@app.command(hidden=True)
def build_indexes(
    inventory_2026: Annotated[
        Path, typer.Argument(help="A folder with the 2026 uris.csv and its definitions.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")],
    corpus: CorpusPath = None,
) -> None:
    """Rebuild the indexes that ship with the package. Needs taxoniq."""
    from gutbrain.corpus.division import training_tiers
    from gutbrain.corpus.layout import corpus_folder, tier_files
    from gutbrain.linking import storage
    from gutbrain.linking.build import build_index
    from gutbrain.linking.build_taxonomy import build_taxonomy
    from gutbrain.linking.inventory import read_inventories
    from gutbrain.linking.taxonomy import Taxonomy

    folder = corpus_folder(corpus)
    tiers = training_tiers(tier_files(folder), held_out=())
    listed = read_inventories({2025: folder, 2026: inventory_2026})
    taxa = build_taxonomy()
    index = build_index(listed, (d for tier in tiers.values() for d in tier), Taxonomy(taxa))
    storage.save(taxa, output / storage.TAXONOMY)
    storage.save(index, output / storage.CONCEPTS)
    counts = len(index.entries), len(index.aliases), len(taxa.taxa)
    log.info("Wrote %d concepts, %d aliases and %d taxa to %s.", *counts, output)
