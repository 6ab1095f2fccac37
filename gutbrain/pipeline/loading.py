"""From a model folder or an ensemble file to an extractor."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gutbrain.ensemble.router import Router
from gutbrain.ensemble.routing import PACKAGED, Member, Routing
from gutbrain.errors import GutbrainError
from gutbrain.model import MANIFEST, Description, Manifest, combined
from gutbrain.pipeline.chain import chained, with_entities
from gutbrain.pipeline.extractor import Extractor, allowed_cores
from gutbrain.pipeline.kinds import open_model
from gutbrain.pipeline.linked import with_links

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
    """The extractor for a trained folder or an ensemble file; by default, the packaged model.

    `device` applies to torch models. `workers` is how many abstracts are read at once.
    `entities` is a file whose entities take the place of the model's own.
    With `links`, mentions are linked to the concepts of `vocabularies` and of the `edition`'s
    inventory, which answers `nerd` and `c-re`.
    """
    path = model_folder(str(model or PACKAGED), Path())
    is_ensemble = path.is_file() or path.suffix == ".toml"
    extractor = _ensemble(path, device) if is_ensemble else _trained(path, device)
    if entities:
        extractor = with_entities(extractor, Path(entities))
    if links:
        extractor = with_links(extractor, edition, vocabularies)
    return replace(extractor, workers=workers or extractor.workers)


def model_folder(name: str, base: Path) -> Path:
    return PACKAGED_FOLDER if name == PACKAGED else base / name


def _trained(folder: Path, device: str) -> Extractor:
    manifest = Manifest.load(folder)
    manifest.verify(folder)
    return Extractor(
        open_model(manifest.recipe["model"], manifest.runtime, folder, device),
        manifest.thresholds,
        manifest.fingerprint,
        manifest.description,
        # torch spreads one abstract over the cores by itself.
        workers=allowed_cores() if manifest.runtime == "onnx" else 1,
    )


def _ensemble(path: Path, device: str) -> Extractor:
    routing = Routing.load(path)
    used = {n: m for n, m in routing.members.items() if n in {*routing.deciders, routing.relations}}
    folders = {name: model_folder(member.model, path.parent) for name, member in used.items()}
    if missing := [name for name, folder in folders.items() if not (folder / MANIFEST).exists()]:
        cures = (_how_to_train(name, used[name], folders[name]) for name in missing)
        raise GutbrainError(f"{path}: {'; '.join(cures)}")
    members = {name: _trained(folder, device) for name, folder in folders.items()}
    deciders = {name: member for name, member in members.items() if name in routing.deciders}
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
