"""CLEAR, its ablations and the baselines, on pairs that abstracts of a later time relate."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from gutbrain.corpus.division import training_tiers
from gutbrain.corpus.layout import tier_files
from gutbrain.crossdoc.bags import Bag, Verdict
from gutbrain.crossdoc.baselines import PLAIN, Method, baselines
from gutbrain.crossdoc.distant import (
    LAST_YEAR,
    Article,
    by_year,
    future_bags,
    held_out,
    lessons,
    literature_of,
    new_pairs,
    read_articles,
)
from gutbrain.crossdoc.encoding import Vectors
from gutbrain.crossdoc.examples import Settings
from gutbrain.crossdoc.metrics import best_threshold, gain, measure
from gutbrain.crossdoc.train import open_encoder
from gutbrain.errors import GutbrainError
from gutbrain.model import Manifest
from gutbrain.pipeline.kinds import train_extra
from gutbrain.training.recipe import Recipe

log = logging.getLogger(__name__)

_TEXT = "CLEAR, text alone"
_VARIANTS: dict[str, dict[str, bool]] = {
    _TEXT: {},
    "text alone, no relation-aware filter": {"relation_filter": False},
    "text alone, no distance weighting": {"distance_weights": False},
}


def run_benchmark(
    recipe: Recipe, corpus: Path, *, test: bool = False, device: str = "cpu"
) -> dict[str, dict[str, Any]]:
    """By split: how many bags it has, and each method's figures.

    For `test`, each method learns again from all the early abstracts, and keeps its threshold.
    """
    with train_extra("the benchmark"):
        encoder = open_encoder(recipe, device)
    last_year = recipe.last_year or LAST_YEAR
    _check_early(recipe.encoder, encoder.manifest, corpus, last_year)
    early, later = by_year(read_articles(corpus), last_year)
    older, latest = held_out(early)
    bags = future_bags(older, latest)
    future = {}
    if test:
        future["test"] = future_bags(early, later)
        future["test, negatives that recur"] = future_bags(early, later, recurring=True)
    vectors = Vectors(encoder, (article.abstract for article in early))
    verdicts = _verdicts(_methods(recipe, older, vectors, device), bags)
    thresholds = {name: best_threshold(bags, given) for name, given in verdicts.items()}
    report = {"validation": _results(bags, verdicts, thresholds) | _coverage(older, latest)}
    methods = _methods(recipe, early, vectors, device) if test else {}
    for split, bags in future.items():
        results = _results(bags, _verdicts(methods, bags), thresholds)
        report[split] = results | _coverage(early, later)
    return report


def _check_early(name: str, encoder: Manifest, corpus: Path, last_year: int) -> None:
    """An abstract that this corpus cannot date counts as a later one."""
    tiers = training_tiers(tier_files(corpus), (), last_year)
    known = {document.id for documents in tiers.values() for document in documents}
    if others := set().union(*encoder.training_pmids.values()) - known:
        raise GutbrainError(
            f"{name}: was trained on {len(others):,} abstracts that are not known to date from "
            f"{last_year} or before; run `gutbrain train joint --set last_year={last_year}`"
        )


def _methods(
    recipe: Recipe, articles: Sequence[Article], vectors: Vectors, device: str
) -> dict[str, Method]:
    with train_extra("the benchmark"):
        from gutbrain.crossdoc.learning import learn
    across, within = lessons(articles, recipe.model_settings(Settings).rounds, recipe.seed)
    heads = {}
    for name, changes in _VARIANTS.items():
        log.info("%s: learning from %d abstracts.", name, len(articles))
        settings = recipe.settings | changes | {"graph_features": False}
        variant = msgspec.structs.replace(recipe, settings=settings)
        _, heads[name] = learn(variant, across, within, vectors, device)
    text = heads[_TEXT]
    both = replace(text, settings=msgspec.structs.replace(text.settings, graph_features=True))
    heads = {"CLEAR with graph features": both} | heads
    return baselines(across) | {n: partial(h.verdicts, vectors=vectors) for n, h in heads.items()}


def _coverage(seen: Sequence[Article], later: Sequence[Article]) -> dict[str, int]:
    """A new pair without a path, or without a matching negative, has no bag."""
    pairs = new_pairs(literature_of(seen), later)
    return {"earlier_abstracts": len(seen), "later_abstracts": len(later), "new_pairs": len(pairs)}


def _verdicts(methods: Mapping[str, Method], bags: Sequence[Bag]) -> dict[str, list[Verdict]]:
    return {name: list(method(bags)) for name, method in methods.items()}


def _results(
    bags: Sequence[Bag], verdicts: Mapping[str, list[Verdict]], thresholds: Mapping[str, float]
) -> dict[str, Any]:
    figures = {name: measure(bags, verdicts[name], thresholds[name]) for name in verdicts}
    best = max(PLAIN, key=lambda name: figures[name]["roc_auc"].value)
    for name in figures:
        figures[name]["roc_auc_over_baseline"] = gain(bags, verdicts[name], verdicts[best])
    return {"bags": len(bags), "best_baseline": best, "methods": figures}
