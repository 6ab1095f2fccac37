"""From the `hcre` recipe and a corpus to a folder that `--llm` takes."""

import logging
import random
import shutil
from pathlib import Path

import msgspec
from tqdm import tqdm

from gutbrain.corpus.layout import tier_files
from gutbrain.crossdoc import distant
from gutbrain.crossdoc.hcre.scorer import open_hcre
from gutbrain.crossdoc.hcre.tree import PACKAGED, load_tree, tree_text
from gutbrain.crossdoc.metrics import measure
from gutbrain.errors import UsageError
from gutbrain.llm import LLM, Settings
from gutbrain.model import Manifest, digest
from gutbrain.pipeline.kinds import train_extra
from gutbrain.pipeline.train import UNFINISHED, check_output, digests, fit_resumably
from gutbrain.training.recipe import Count, Recipe, Section

log = logging.getLogger(__name__)

_TIER = "bags"


class _Settings(Section, frozen=True):
    tree: str = ""
    paths: Count = 2
    validation_bags: Count = 200


def train(recipe: Recipe, corpus: Path, output: Path, *, device: str = "cpu") -> Manifest:
    """Train into `output`, or go on with the same run if it was stopped there."""
    with train_extra("training"):
        from gutbrain.crossdoc.hcre.learner import Tuning, examples
        from gutbrain.llm.local import Local
        from gutbrain.training.trainer import plan
    settings = recipe.model_settings(_Settings)
    if any(stage.tiers != (_TIER,) for stage in recipe.stages):
        raise UsageError(f"recipe stages: HCRE has the one tier {_TIER!r}")
    tree = load_tree(Path(settings.tree or PACKAGED))
    signature = msgspec.json.encode([recipe, tree, list(map(digest, tier_files(corpus).values()))])
    check_output(output, signature)
    local = Local(recipe.encoder, device=device, dtype="float32")

    articles = distant.read_articles(corpus)
    if recipe.last_year:
        articles, _ = distant.by_year(articles, recipe.last_year)
    older, latest = distant.held_out(articles)
    bags = distant.training_bags(older, 1, recipe.seed)
    validation = distant.future_bags(older, latest)[: settings.validation_bags]
    fits, chance = LLM(local).fits, random.Random(recipe.seed)
    questions = [e for bag in bags for e in examples(bag, tree, settings.paths, fits, chance)]
    log.info("%d examples from %d bags.", len(questions), len(bags))

    network, batches = Tuning(local), plan(recipe, {_TIER: questions})
    seconds = fit_resumably(network, network, batches, recipe, output, signature, device)
    local.network.save_pretrained(output)
    local.tokenizer.save_pretrained(output)
    (output / PACKAGED.name).write_text(tree_text(tree), encoding="utf-8")

    verdicts = open_hcre(Settings(str(output)), device=device).score(validation)
    figures = measure(validation, tqdm(verdicts, "validating", len(validation), disable=None))
    manifest = Manifest(
        recipe=msgspec.to_builtins(recipe),
        training_minutes=round(seconds / 60, 1),
        thresholds={"link": 0.5},
        scores={"link": figures["f1"].value},
        dropped={},
        files=digests(output),
        validation_pmids=[article.abstract.pmid for article in latest],
        training_pmids={_TIER: sorted(article.abstract.pmid for article in older)},
    )
    manifest.save(output)
    shutil.rmtree(output / UNFINISHED)
    return manifest
