"""The joint network on disk, and as the parts that decoding calls."""

from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file, save_file

from gutbrain.joint.arrays import Array, Inputs, Part
from gutbrain.joint.network import JointNetwork

WEIGHTS = "model.safetensors"


def save_network(network: JointNetwork, tokenizer: Any, folder: Path) -> None:
    network.words.pretrained.config.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    weights = {name: value.contiguous().clone() for name, value in network.state_dict().items()}
    save_file(weights, folder / WEIGHTS)


def load_network(folder: Path) -> tuple[JointNetwork, Any]:
    weights = load_file(folder / WEIGHTS)
    config = transformers.AutoConfig.from_pretrained(folder)
    pretrained = transformers.AutoModel.from_config(config)  # type: ignore[no-untyped-call]
    network = JointNetwork(pretrained, len(weights["spans.head.offset"]))
    network.load_state_dict(weights)
    return network.eval(), transformers.AutoTokenizer.from_pretrained(folder)


def torch_parts(folder: Path, device: str) -> tuple[Part, Part, Part]:
    network = load_network(folder)[0].to(device)

    @torch.inference_mode()
    def run(module: torch.nn.Module, inputs: Inputs) -> Array:
        tensors = {name: torch.as_tensor(array, device=device) for name, array in inputs.items()}
        output: Array = module(**tensors).cpu().numpy()
        return output

    return partial(run, network.words), partial(run, network.spans), partial(run, network.pairs)
