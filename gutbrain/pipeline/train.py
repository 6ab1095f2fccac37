"""From a recipe and a corpus to a model folder."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from tqdm import tqdm

from gutbrain.corpus.division import check_unseen, held_out_documents, training_tiers
from gutbrain.corpus.layout import tier_files
from gutbrain.corpus.splits import validation_pmids
from gutbrain.document import Document
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.files import replacing
from gutbrain.model import MANIFEST, Manifest, Model, RelationModel, digest
from gutbrain.pipeline.chain import AcceptedEntities
from gutbrain.pipeline.kinds import (
    RELATION_ONLY,
    check_device,
    new_learner,
    open_model,
    train_extra,
)
from gutbrain.pipeline.loading import PACKAGED_FOLDER
from gutbrain.pipeline.refit import as_if_unseen, learned, remember
from gutbrain.task.subtasks import SUBTASKS
from gutbrain.task.thresholds import choose_thresholds, measure
from gutbrain.training.recipe import Recipe

if TYPE_CHECKING:
    import torch

log = logging.getLogger(__name__)

#: Inside the output folder, until training ends.
UNFINISHED = "unfinished"


def train(
    recipe: Recipe,
    corpus: Path,
    output: Path,
    *,
    extra_tiers: Mapping[str, Path] | None = None,
    validation: Sequence[str] | None = None,
    init_from: Path | None = None,
    device: str = "cpu",
) -> Manifest:
    """Train into `output`, or go on with the same run if it was stopped there."""
    with train_extra("training"):
        from accelerate.utils import set_seed

        from gutbrain.training.trainer import plan
    check_device(device)
    parent = _parent(init_from, recipe) if init_from else None
    if recipe.refit and not (parent and parent.recipe["model"] == recipe.model):
        raise UsageError(f"a refit needs --init-from, with a trained {recipe.model} model")
    files = _files(recipe, corpus, extra_tiers or {})
    held_out = held_out_documents(corpus, validation or validation_pmids())
    held_out_ids = [document.id for document in held_out]
    if parent:
        check_unseen(init_from, parent.training_pmids, held_out)
        recipe = msgspec.structs.replace(recipe, encoder=parent.recipe["encoder"])
    run = [recipe, list(map(digest, files.values())), held_out_ids, parent and parent.fingerprint]
    signature = msgspec.json.encode(run)
    check_output(output, signature)

    tiers = training_tiers(files, set() if recipe.refit else set(held_out_ids), recipe.last_year)
    log.info("Abstracts: %s.", ", ".join(f"{len(docs)} {tier}" for tier, docs in tiers.items()))
    set_seed(recipe.seed)
    weights = recipe.tier_weights
    with train_extra(f"the {recipe.model} model"):
        learner = new_learner(recipe, [(d, weights[t]) for t in tiers for d in tiers[t]], init_from)
    examples = {t: [e for d in tiers[t] for e in learner.examples(d, weights[t])] for t in tiers}
    for reason, count in learner.dropped.most_common():
        log.info("Cannot express %d annotations: %s.", count, reason)

    batches = plan(recipe, examples)
    seconds = fit_resumably(
        learner.network, learner.encoder, batches, recipe, output, signature, device
    )
    learner.save(output)

    if parent and init_from and recipe.refit:
        log.info("The thresholds and scores are those of %s, from before the refit.", init_from)
        remember(init_from, held_out, output, device)
        thresholds, scores = parent.thresholds, parent.scores
    else:
        thresholds, scores = _validate(recipe, output, held_out, init_from, device)
    seen = {tier: {document.id for document in tiers[tier]} for tier in tiers}
    for tier, pmids in parent.training_pmids.items() if parent else ():
        seen[tier] = seen.get(tier, set()).union(pmids)
    manifest = Manifest(
        recipe=msgspec.to_builtins(recipe),
        init_from=parent.fingerprint if parent else None,
        training_minutes=round(seconds / 60, 1),
        thresholds=thresholds,
        scores=scores,
        dropped=dict(learner.dropped),
        files=digests(output),
        validation_pmids=held_out_ids,
        training_pmids={tier: sorted(pmids) for tier, pmids in seen.items()},
    )
    manifest.save(output)
    shutil.rmtree(output / UNFINISHED)
    return manifest


def _validate(
    recipe: Recipe, folder: Path, held_out: Sequence[Document], start: Path | None, device: str
) -> tuple[dict[str, float], dict[str, float]]:
    """Each subtask's threshold, and its score."""
    model = open_model(recipe.model, "torch", folder, device)
    if recipe.model in RELATION_ONLY:
        given, fixed = _with_found_entities(held_out, start, device), {"ner": 0.0}
    else:
        given, fixed = held_out, {}
    predicted = list(map(model.annotate, tqdm(given, "validating", unit="abstract", disable=None)))
    subtasks = [name for name in _subtasks(model) if name not in fixed]
    thresholds = choose_thresholds(subtasks, predicted, held_out, fixed)
    scores = validation_scores(thresholds, predicted, held_out)
    return {name: thresholds[name] for name in subtasks}, {name: scores[name] for name in subtasks}


def fit_resumably(
    network: "torch.nn.Module",
    encoder: "torch.nn.Module",
    batches: Sequence[Sequence[Any]],
    recipe: Recipe,
    output: Path,
    signature: bytes,
    device: str,
) -> float:
    """The trainer's `fit`, with its checkpoint in `output` beside the run's `signature`."""
    from gutbrain.training.trainer import fit

    work = output / UNFINISHED
    with replacing(work / "run.json") as scratch:
        scratch.write_bytes(signature)
    return fit(network, encoder, batches, recipe, work / "checkpoint.safetensors", device)


def validation_scores(
    thresholds: Mapping[str, float], predicted: Sequence[Document], gold: Sequence[Document]
) -> dict[str, float]:
    return {name: round(s.micro_f1, 4) for name, s in measure(thresholds, predicted, gold).items()}


def digests(folder: Path) -> dict[str, str]:
    files = (path for path in sorted(folder.iterdir()) if path.is_file())
    return {path.name: digest(path) for path in files if not path.name.startswith(".")}


def _with_found_entities(
    held_out: Sequence[Document], init_from: Path | None, device: str
) -> Sequence[Document]:
    """Thresholds should suit entities with mistakes, so these come from a model new to the text."""
    for folder in filter(None, [init_from, PACKAGED_FOLDER]):
        manifest = Manifest.load(folder)
        if "ner" in manifest.thresholds and not learned(manifest, held_out):
            log.info("Choosing thresholds with the entities of %s.", folder)
            finder = AcceptedEntities(as_if_unseen(folder, device))
            return list(map(finder.annotate, held_out))
    log.warning(
        "Choosing thresholds with the true entities, which flatters the scores: the packaged model "
        "has learned the validation abstracts. Starting --init-from a tagger uses its entities."
    )
    return held_out


def _subtasks(model: Model) -> list[str]:
    relates = isinstance(model, RelationModel)
    return [n for n, s in SUBTASKS.items() if not s.needs_links and (s.is_entities or relates)]


def _files(recipe: Recipe, corpus: Path, extra: Mapping[str, Path]) -> dict[str, Path]:
    """The file of each tier that the recipe trains on."""
    available = tier_files(corpus) | dict(extra)
    stages = [stage for stage in recipe.stages if stage.epochs]
    for stage in stages:
        if not available.keys() & stage.tiers:
            raise GutbrainError(f"{corpus}: has none of the tiers {', '.join(stage.tiers)}")
    wanted = {tier for stage in stages for tier in stage.tiers}
    if unused := extra.keys() - wanted:
        raise GutbrainError(
            f"no stage of the recipe trains on the tier {', '.join(sorted(unused))}"
        )
    return {tier: path for tier, path in available.items() if tier in wanted}


def _parent(folder: Path, recipe: Recipe) -> Manifest:
    manifest = Manifest.load(folder)
    kinds = [recipe.model, "tagger"] if recipe.model in RELATION_ONLY else [recipe.model]
    if manifest.runtime != "torch" or manifest.recipe["model"] not in kinds:
        found = f"{manifest.runtime} {manifest.recipe['model']}"
        raise GutbrainError(
            f"{folder}: --init-from needs a torch {' or '.join(kinds)} model, not {found}"
        )
    manifest.verify(folder)
    return manifest


def check_output(output: Path, signature: bytes) -> None:
    """Training overwrites nothing but its own unfinished run."""
    stopped = output / UNFINISHED / "run.json"
    if (output / MANIFEST).exists():
        raise GutbrainError(f"{output}: already holds a trained model; remove it or change -o")
    if stopped.exists():
        if stopped.read_bytes() != signature:
            raise GutbrainError(
                f"{output}: holds an unfinished run with other settings or data; "
                "repeat that command, remove the folder or change -o"
            )
    elif output.exists() and any(path.name != UNFINISHED for path in output.iterdir()):
        raise GutbrainError(f"{output}: is not empty; change -o")
