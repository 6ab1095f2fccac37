"""From a model folder, an ensemble file or a CLEANR file to an extractor."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gutbrain.cleanr.config import Config, is_cleanr
from gutbrain.ensemble.router import Router
from gutbrain.ensemble.routing import PACKAGED, Member, Routing
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.machine import allowed_cores
from gutbrain.model import MANIFEST, Description, Manifest, combined
from gutbrain.pipeline.chain import chained, check_finds_entities, with_entities, with_entities_of
from gutbrain.pipeline.extractor import Extractor
from gutbrain.pipeline.kinds import open_model, train_extra
from gutbrain.pipeline.linked import with_links
from gutbrain.task.subtasks import SUBTASKS

PACKAGED_FOLDER = Path(__file__).parents[1] / "packaged"


def load(
    model: str | Path | None = None,
    *,
    device: str = "cpu",
    workers: int | None = None,
    entities: str | Path | None = None,
    links: bool = True,
    edition: int = 2025,
    vocabularies: Sequence[str | Path] = (),
) -> Extractor:
    """The extractor for a trained folder, an ensemble or CLEANR file, or else the packaged model.

    `device` applies to torch models. `workers` is how many abstracts are read at once.
    `entities` is another model or a file, whose entities take the place of the model's own.
    A model that finds only relations gets the packaged model's by default.
    With `links`, mentions are linked to the concepts of `vocabularies` and of the `edition`'s
    inventory, which answers `nerd` and `c-re`.
    """
    extractor = _open(model_folder(str(model or PACKAGED), Path()), device)
    if entities or "ner" not in extractor.thresholds:
        source = model_folder(str(entities or PACKAGED), Path())
        if source.is_dir() or source.suffix.lower() == ".toml":
            extractor = with_entities_of(extractor, _open(source, device), source)
        else:
            extractor = with_entities(extractor, source)
    if links:
        extractor = with_links(extractor, edition, vocabularies)
    return replace(extractor, workers=workers or extractor.workers)


def model_folder(name: str, base: Path) -> Path:
    return PACKAGED_FOLDER if name == PACKAGED else base / name


def _open(path: Path, device: str) -> Extractor:
    if path.is_file() or path.suffix == ".toml":
        return _cleanr(path, device) if is_cleanr(path) else _ensemble(path, device)
    return _trained(path, device)


def _trained(folder: Path, device: str) -> Extractor:
    manifest = Manifest.load(folder)
    if manifest.recipe["model"] == "hcre":
        raise UsageError(f"{folder} links concepts: pass it to `gutbrain link` as --llm")
    manifest.verify(folder)
    return Extractor(
        open_model(manifest.recipe["model"], manifest.runtime, folder, device),
        manifest.thresholds,
        manifest.fingerprint,
        manifest.description,
        # torch spreads one abstract over the cores by itself.
        workers=allowed_cores() if manifest.runtime == "onnx" else 1,
    )


def _cleanr(path: Path, device: str) -> Extractor:
    from gutbrain.cleanr.model import Cleanr

    with train_extra("a local LLM"):
        model = Cleanr(Config.load(path), device)
    # A reply has no score for each of its items, so all that is grounded is kept.
    thresholds = {name: 0.0 for name, subtask in SUBTASKS.items() if not subtask.needs_links}
    return Extractor(model, thresholds, model.fingerprint, model.description)


def _ensemble(path: Path, device: str) -> Extractor:
    routing = Routing.load(path)
    used = {n: m for n, m in routing.members.items() if n in {*routing.deciders, routing.relations}}
    folders = {name: model_folder(member.model, path.parent) for name, member in used.items()}
    if missing := [name for name, folder in folders.items() if not (folder / MANIFEST).exists()]:
        cures = (_how_to_train(name, used[name], folders[name]) for name in missing)
        raise GutbrainError(f"{path}: {'; '.join(cures)}")
    members = {name: _trained(folder, device) for name, folder in folders.items()}
    deciders = {name: member for name, member in members.items() if name in routing.deciders}
    for name, member in deciders.items():
        check_finds_entities(member.thresholds, f"{path}: {name}")
    extractor = Extractor(
        Router(deciders, routing.route),
        {"ner": 0.0},
        combined(routing, [member.fingerprint for member in members.values()]),
        _describe(routing, members),
        workers=min(member.workers for member in members.values()),
    )
    if not routing.relations:
        return extractor
    chain = chained(extractor.model, members[routing.relations], f"{path}: {routing.relations}")
    thresholds = {name: routing.thresholds.get(name, own) for name, own in chain.thresholds.items()}
    return replace(extractor, model=chain.model, thresholds=thresholds)


def _how_to_train(name: str, member: Member, folder: Path) -> str:
    where = shlex.quote(os.path.normpath(folder))
    return f"{name} is not trained: run `gutbrain train {member.train or 'RECIPE'} -o {where}`"


def _describe(routing: Routing, members: Mapping[str, Extractor]) -> Description:
    def by_member(field: str) -> str:
        return "; ".join(f"{name}: {getattr(m.description, field)}" for name, m in members.items())

    routes = "; ".join(f"{label}: {route}" for label, route in routing.routes.items())
    return Description(
        training=f"An ensemble. {by_member('training')}",
        preprocessing=next(iter(members.values())).description.preprocessing,
        data=by_member("data"),
        details=f"Entities by category: {routes}. Relations: {routing.relations or 'none'}",
    )
