"""The training loop."""

import logging
import random
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import set_seed
from safetensors.torch import load_file, save_file
from tqdm import tqdm

from gutbrain.errors import GutbrainError
from gutbrain.files import replacing
from gutbrain.training.recipe import Recipe

log = logging.getLogger(__name__)


def plan(recipe: Recipe, tiers: Mapping[str, Sequence[Any]]) -> list[list[Any]]:
    """Every batch of the run. The seed fixes them, so a resumed run needs only a step number."""
    shuffler = random.Random(recipe.seed)
    batches: list[list[Any]] = []
    for stage in recipe.stages:
        examples = [example for tier in stage.tiers for example in tiers.get(tier, ())]
        before = len(batches)
        for _ in range(stage.epochs):
            shuffler.shuffle(examples)
            starts = range(0, len(examples), recipe.batch_size)
            batches += [examples[start : start + recipe.batch_size] for start in starts]
        if stage.steps:
            del batches[before + stage.steps :]
    return batches


def fit(
    network: torch.nn.Module,
    encoder: torch.nn.Module,
    batches: Sequence[Sequence[Any]],
    recipe: Recipe,
    checkpoint: Path,
    device: str,
) -> float:
    """Minimise `network(batch)`, from `checkpoint` if it exists. Returns the seconds spent in all.

    `encoder` is the pretrained part of `network`, which has its own learning rate.
    """
    accelerator = Accelerator(cpu=device == "cpu", mixed_precision=_precision(device))
    network.to(accelerator.device).train()
    _disable_attention_dropout(encoder)
    optimizer = _optimizer(network, encoder, recipe)
    peaks = [group["lr"] for group in optimizer.param_groups]
    done, seconds = _restore(checkpoint, network, optimizer) if checkpoint.exists() else (0, 0.0)
    warmup = max(1.0, recipe.warmup * len(batches))
    saved, average = time.monotonic(), None
    with tqdm(total=len(batches), initial=done, desc="training", unit="step", mininterval=1) as bar:
        for step in range(done, len(batches)):
            set_seed(random.Random(f"{recipe.seed} {step}").getrandbits(32))
            share = min((step + 1) / warmup, (len(batches) - step) / max(1, len(batches) - warmup))
            for group, peak in zip(optimizer.param_groups, peaks, strict=True):
                group["lr"] = peak * share
            with accelerator.autocast():
                loss = network(batches[step])
            if not loss.isfinite():
                raise GutbrainError(
                    f"the loss is not finite at step {step}: lower the learning rate"
                )
            accelerator.backward(loss)
            accelerator.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            average = loss.item() if average is None else 0.99 * average + 0.01 * loss.item()
            bar.set_postfix(loss=f"{average:.3f}", refresh=False)
            bar.update()
            elapsed = time.monotonic() - saved
            if elapsed >= recipe.checkpoint_seconds or step + 1 == len(batches):
                seconds += elapsed
                _save(checkpoint, network, optimizer, step + 1, seconds)
                saved = time.monotonic()
    network.cpu().eval()
    return seconds


def _precision(device: str) -> str:
    """bf16 is much faster where the hardware has it, and much slower where it is emulated."""
    if device == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "no"
    return "bf16" if torch.cpu.get_capabilities().get("avx512_bf16") else "no"


def _disable_attention_dropout(encoder: torch.nn.Module) -> None:
    """It rules out the fused CPU kernel, which makes training a third slower."""
    for module in encoder.modules():
        dropout = getattr(module, "dropout", None)
        if type(module).__name__.endswith("SelfAttention") and isinstance(
            dropout, torch.nn.Dropout
        ):
            dropout.p = 0.0


def _optimizer(
    network: torch.nn.Module, encoder: torch.nn.Module, recipe: Recipe
) -> torch.optim.Optimizer:
    pretrained = set(encoder.parameters())
    groups = defaultdict(list)
    for parameter in network.parameters():
        rate = recipe.learning_rate if parameter in pretrained else recipe.head_learning_rate
        groups[rate, recipe.weight_decay if parameter.ndim > 1 else 0.0].append(parameter)
    return torch.optim.AdamW(
        [
            {"params": group, "lr": lr, "weight_decay": decay}
            for (lr, decay), group in groups.items()
        ],
        fused=True,
    )


def _save(
    path: Path,
    network: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    step: int,
    seconds: float,
) -> None:
    """One safetensors file: accelerate's own checkpoints hold pickles, and are not atomic."""
    tensors = {f"network/{name}": value.clone() for name, value in network.state_dict().items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in state.items()}
    tensors |= {"run/step": torch.tensor(step), "run/seconds": torch.tensor(seconds)}
    with replacing(path) as scratch:
        save_file({name: value.contiguous() for name, value in tensors.items()}, scratch)


def _restore(
    path: Path, network: torch.nn.Module, optimizer: torch.optim.Optimizer
) -> tuple[int, float]:
    parts: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
    for key, value in load_file(path).items():
        part, name = key.split("/", 1)
        parts[part][name] = value
    run = parts.pop("run")
    network.load_state_dict(parts.pop("network"))
    state = {int(index): values for index, values in parts.items()}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    log.info("Resuming at step %d.", run["step"])
    return int(run["step"]), float(run["seconds"])
