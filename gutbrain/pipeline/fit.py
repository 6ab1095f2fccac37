"""From trained models and the validation split to an ensemble file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from gutbrain.corpus.division import held_out_documents
from gutbrain.corpus.splits import validation_pmids
from gutbrain.ensemble.fit import Trial, entities, everywhere, f1, fit_routes
from gutbrain.ensemble.routing import PACKAGED, Member, Route, Routing
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.model import Manifest, RelationModel
from gutbrain.pipeline.chain import check_finds_entities
from gutbrain.pipeline.loading import load, model_folder
from gutbrain.pipeline.refit import as_if_unseen, learned
from gutbrain.schema import LABELS
from gutbrain.task.thresholds import choose_thresholds


@dataclass(frozen=True)
class Category:
    """How one label, or `all`, fares on the validation split."""

    label: str
    mentions: int
    member_f1: dict[str, float]
    ensemble_f1: float
    decided_by: str


def fit_ensemble(
    models: Sequence[str],
    corpus: Path,
    output: Path,
    *,
    relations: str = PACKAGED,
    validation: Sequence[str] | None = None,
    device: str = "cpu",
) -> list[Category]:
    """Write the ensemble of `models` to `output`. Each is a trained folder, or "packaged"."""
    names = _names([*models, relations])
    gold = held_out_documents(corpus, validation or validation_pmids())
    members = {}
    for model, name in names.items():
        manifest = Manifest.load(model_folder(model, Path()))
        if model in models:
            check_finds_entities(manifest.thresholds, model)
        if seen := learned(manifest, gold):
            raise GutbrainError(f"{model}: was trained on {seen} of the validation abstracts")
        members[name] = _member(model, manifest, output)
    extractors = {n: as_if_unseen(model_folder(m, Path()), device) for m, n in names.items()}
    relater = load(relations, device=device, links=False)
    if not isinstance(relater.model, RelationModel):
        raise UsageError(f"--relations {relations}: this model finds only entities")

    deciders = list(dict.fromkeys(names[model] for model in models))
    documents = tqdm(gold, desc="reading", unit="abstract", disable=None)
    trial = Trial(gold, [{name: extractors[name](d) for name in deciders} for d in documents])
    routes = fit_routes(trial, deciders)
    subtasks = [name for name in relater.thresholds if name != "ner"]
    thresholds = relater.thresholds
    if not Manifest.load(model_folder(relations, Path())).has_learned(gold):
        related = list(map(relater.model.relate, trial.documents(routes)))
        thresholds = choose_thresholds(subtasks, related, gold, {"ner": 0.0})
    Routing(
        format_version=1,
        relations=names[relations],
        thresholds={name: thresholds[name] for name in subtasks},
        members=members,
        routes=routes,
    ).save(output)

    truth, together = entities(gold), trial.found(routes)
    alone = {name: trial.found(everywhere(Route("route", (name,)))) for name in deciders}
    table = []
    for label in (*LABELS, "all"):
        wanted, *found = (
            {item for item in items if label in ("all", item[-1])}
            for items in (truth, together, *alone.values())
        )
        scores = [f1(items, wanted) for items in found]
        member_f1 = dict(zip(alone, scores[1:], strict=True))
        table.append(Category(label, len(wanted), member_f1, scores[0], str(routes.get(label, ""))))
    return table


def _names(models: Sequence[str]) -> dict[str, str]:
    """Each member is named after its folder, or its whole path where folders share a name."""
    short = {model: Path(model).name or model for model in models}
    return short if len(set(short.values())) == len(short) else {model: model for model in models}


def _member(model: str, manifest: Manifest, output: Path) -> Member:
    if model == PACKAGED:
        return Member(PACKAGED)
    return Member(
        Path(os.path.relpath(model, output.parent)).as_posix(), manifest.recipe["arguments"]
    )
