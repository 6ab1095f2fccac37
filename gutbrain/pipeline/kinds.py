"""The kinds of model that a recipe can name. Each is imported only when asked for."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from gutbrain.document import Document
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.model import Model
from gutbrain.training.learner import Learner
from gutbrain.training.recipe import Recipe

if TYPE_CHECKING:
    from gutbrain.relations.network import PairNetwork

#: These relate the entities that another model finds, and can start from a tagger's encoder.
RELATION_ONLY = ("atlop", "ecrg")


@contextmanager
def train_extra(purpose: str) -> Iterator[None]:
    """Say what to install if an import in the block fails."""
    try:
        yield
    except ModuleNotFoundError as error:
        missing = (error.name or "").partition(".")[0]
        cure = 'run pip install ".[train]" in a clone of gutbrain'
        if missing == "scispacy" and sys.version_info >= (3, 13):
            cure += ", with Python 3.11 or 3.12: scispaCy supports none newer"
        raise GutbrainError(f"{purpose} needs {missing}, from the train extra: {cure}") from error


def check_device(device: str) -> None:
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        raise GutbrainError("--device cuda: torch finds no CUDA device on this machine")


def open_model(kind: str, runtime: str, folder: Path, device: str) -> Model:
    from gutbrain.joint.model import JointModel

    if runtime == "onnx":
        from gutbrain.joint.onnx_parts import onnx_parts

        return JointModel(folder, onnx_parts(folder))
    with train_extra(f"the torch model {folder}"):
        check_device(device)
        match kind:
            case "joint":
                from gutbrain.joint.weights import torch_parts

                return JointModel(folder, torch_parts(folder, device))
            case "tagger":
                from gutbrain.ner.tagger import Tagger

                return Tagger(folder, device)
            case "gliner":
                from gutbrain.ner.gliner import Gliner

                return Gliner(folder, device)
            case "atlop" | "ecrg":
                from gutbrain.relations.classifier import PairModel

                return PairModel(_pair_network(kind), folder, device)
            case "rebel":
                from gutbrain.relations.rebel import Rebel

                return Rebel(folder, device)
    raise GutbrainError(f"{folder}: unknown kind of model {kind!r}; upgrade gutbrain")


def new_learner(
    recipe: Recipe, corpus: Sequence[tuple[Document, float]], start: Path | None
) -> Learner:
    """`corpus` pairs each training document with its weight. `start` is a trained folder."""
    match recipe.model:
        case "joint":
            from gutbrain.joint.learner import JointLearner

            return JointLearner(recipe, corpus, start)
        case "tagger":
            from gutbrain.ner.tagger import TaggerLearner

            return TaggerLearner(recipe, start)
        case "gliner":
            from gutbrain.ner.gliner import GlinerLearner

            return GlinerLearner(recipe, start)
        case "atlop" | "ecrg":
            from gutbrain.relations.classifier import PairLearner

            return PairLearner(_pair_network(recipe.model), recipe, start)
        case "rebel":
            from gutbrain.relations.rebel import RebelLearner

            return RebelLearner(recipe, start)
    raise UsageError(f"the recipe names an unknown model, {recipe.model!r}")


def _pair_network(kind: str) -> type["PairNetwork"]:
    from gutbrain.relations.atlop import Atlop
    from gutbrain.relations.ecrg import Ecrg

    return Atlop if kind == "atlop" else Ecrg
