"""The Bronze corpus of Graphwise at GutBrainIE 2025: one MeSH query for each entity category."""

import re
import tomllib
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from gutbrain.corpus.layout import TIERS
from gutbrain.corpus.splits import official_splits
from gutbrain.errors import UsageError
from gutbrain.files import resource
from gutbrain.formats import organisers
from gutbrain.pubmed.job import Selection
from gutbrain.pubmed.search import Period

FOLDER = Path("corpora/bronze")
# Only the organisers' names: a Bronze of ours in the same folder must not exclude itself.
_SPLIT_FILE = re.compile(rf"(articles_)?(train_({'|'.join(TIERS)})|(dev|test)\w*)\.json")


def selection(
    categories: Sequence[str] = (),
    *,
    start: str | None = None,
    end: str | None = None,
    limit: int | None = None,
    corpus: Path | None = None,
) -> Selection:
    """All categories, or those named, less the official splits and those in `corpus`."""
    recipe = tomllib.loads(resource("corpora/bronze_queries.toml").read_text(encoding="utf-8"))
    known = {_slug(name): name for name in recipe["categories"]}
    if unknown := [name for name in categories if _slug(name) not in known]:
        raise UsageError(f"no category {unknown[0]!r}; choose from {', '.join(known.values())}")
    chosen = set(map(_slug, categories)) or known
    return Selection(
        queries={
            name: f"({recipe['topic']}) AND ({terms})"
            for name, terms in recipe["categories"].items()
            if _slug(name) in chosen
        },
        period=Period.parse(start or recipe["from"], end or recipe["to"]),
        limit=limit,
        leave_out=_official_pmids(corpus),
    )


def default_path(categories: Sequence[str], labelled: bool) -> Path:
    """A part, or a copy without labels, has its own name and so never replaces the whole."""
    parts = [
        "train" if labelled else "articles",
        "bronze_pubmed",
        *sorted(set(map(_slug, categories))),
    ]
    return FOLDER / f"{'_'.join(parts)}.json"


def _official_pmids(corpus: Path | None) -> set[str]:
    pmids = set(chain.from_iterable(official_splits().values()))
    for path in corpus.rglob("*") if corpus else ():
        if _SPLIT_FILE.fullmatch(path.name.lower()):
            pmids.update(document.id for document in organisers.read_json(path))
    return pmids


def _slug(category: str) -> str:
    return re.sub(r"[\s_-]+", "_", category.strip().lower())
