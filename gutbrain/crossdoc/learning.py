"""Fitting CLEAR to bags, and to its auxiliary task within single abstracts (Eq. 30 to 32)."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from accelerate.utils import set_seed
from torch import Tensor, nn

from gutbrain.crossdoc.bags import Bag
from gutbrain.crossdoc.encoding import Vectors
from gutbrain.crossdoc.examples import Settings, batch, example
from gutbrain.crossdoc.literature import MOST_PATHS
from gutbrain.crossdoc.logistic import Logistic
from gutbrain.crossdoc.network import Network, threshold_loss
from gutbrain.crossdoc.scoring import Head
from gutbrain.joint.arrays import Array, Inputs
from gutbrain.joint.export import onnx_graph
from gutbrain.schema import PREDICATES
from gutbrain.training.recipe import Recipe
from gutbrain.training.trainer import fit, plan

#: Of the bags, by which the inputs are standardised.
_SAMPLE = 1000


@dataclass(frozen=True)
class _Example:
    inputs: Inputs
    #: One, or in the auxiliary task one for each path.
    bags: Sequence[Bag]
    task: str


def learn(
    recipe: Recipe,
    across: Sequence[Bag],
    within: Sequence[Bag],
    vectors: Vectors,
    device: str = "cpu",
) -> tuple[Network, Head]:
    """The trained network, and the same as a head that gives verdicts."""
    settings = recipe.model_settings(Settings)
    packs: dict[str, Sequence[Sequence[Bag]]] = {
        "across": [[bag] for bag in across],
        "within": list(zip(*[iter(within)] * MOST_PATHS, strict=False)),
    }
    examples = {
        task: [_Example(example(bags, vectors, settings), bags, task) for bags in packs[task]]
        for task in packs
    }
    set_seed(recipe.seed)
    sample = batch([one.inputs for one in examples["across"][:_SAMPLE]], vectors)
    network = Network(settings, _tensors(sample))
    with TemporaryDirectory() as folder:
        loss, checkpoint = _Loss(network, vectors, recipe), Path(folder, "checkpoint")
        fit(loss, nn.Module(), plan(recipe, examples), recipe, checkpoint, device)
    return network, Head(partial(_run, network), Logistic.fit(across), settings)


def exported(network: Network, inputs: Inputs) -> bytes:
    """As ONNX, for any number of bags. `inputs` must hold several."""
    return bytes(onnx_graph(network, _tensors(inputs)).SerializeToString())


class _Loss(nn.Module):
    def __init__(self, network: Network, vectors: Vectors, recipe: Recipe) -> None:
        super().__init__()
        self.network = network
        self._vectors = vectors
        self._weights = recipe.tier_weights

    def forward(self, examples: Sequence[_Example]) -> Tensor:
        device = self.network.positions.device
        inputs = _tensors(batch([one.inputs for one in examples], self._vectors), device)
        with torch.autocast(device.type, enabled=False):  # At this size, bf16 only costs time.
            scores = self.network(**inputs)
        total: Tensor = scores.new_zeros(())
        for task in sorted({one.task for one in examples}):
            places = [place for place, one in enumerate(examples) if one.task == task]
            bags = [bag for place in places for bag in examples[place].bags]
            wanted = _marked([bag.predicates for bag in bags]).to(device)
            legal = _marked([bag.legal for bag in bags]).to(device)
            if task == "across":
                losses = threshold_loss(scores[places].amax(1), wanted, legal)
            else:
                by_path = scores[places].flatten(0, 1)
                losses = nn.functional.softplus(torch.where(wanted, -by_path, by_path))
                losses = losses[legal] / MOST_PATHS
            total = total + self._weights[task] * losses.sum()
        return total / len(examples)


def _marked(rows: Sequence[Collection[str]]) -> Tensor:
    return torch.from_numpy(np.array([[p in row for p in PREDICATES] for row in rows]))


def _tensors(inputs: Inputs, device: torch.device | None = None) -> dict[str, Tensor]:
    return {name: torch.as_tensor(array, device=device) for name, array in inputs.items()}


@torch.inference_mode()
def _run(network: Network, inputs: Inputs) -> Array:
    scores: Array = network(**_tensors(inputs)).numpy()
    return scores
