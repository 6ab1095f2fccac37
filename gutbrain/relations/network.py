"""What ATLOP's and ECRG's networks share: reading an excerpt, and their folder."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar

import msgspec
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from gutbrain.errors import UsageError
from gutbrain.relations.excerpts import Excerpt, excerpts
from gutbrain.text.subwords import Subwords
from gutbrain.text.words import Words
from gutbrain.training.encoders import longest_input
from gutbrain.training.recipe import Count, Section

HEAD = "head.safetensors"
SETTINGS = "head.json"
#: Pairs per call of a head, which bounds its memory.
BLOCK = 512
#: The log odds that a head starts with. Few pairs are related, and an encoder that is left to
#: learn as much does it by giving every subword the same state.
PRIOR = -3.5


class PairSettings(Section, frozen=True):
    window: Annotated[int, msgspec.Meta(ge=8)]
    head_size: Count
    pool_repeats: bool
    most_relations: Count


class PairNetwork(nn.Module, ABC):
    """An encoder, and a head that classifies the pairs of an excerpt."""

    Settings: ClassVar[type[PairSettings]]
    marks_mentions: ClassVar[bool] = False

    def __init__(self, encoder: Any, tokenizer: Any, settings: Any) -> None:
        super().__init__()
        self.encoder, self.tokenizer, self.settings = encoder, tokenizer, settings
        window = min(settings.window, longest_input(encoder.config))
        self.subwords = Subwords(tokenizer.backend_tokenizer, window)

    @abstractmethod
    def log_odds(self, excerpt: Excerpt) -> Tensor:
        """For each pair, of each predicate."""

    @abstractmethod
    def losses(self, excerpt: Excerpt, truth: Tensor) -> Tensor:
        """One for each pair that is trained on. `truth` has the shape of the log odds."""

    def evidence(self, excerpt: Excerpt) -> Sequence[Sequence[int]]:
        """For each pair, the numbers of the sentences that the network takes as its evidence."""
        return [()] * len(excerpt.pairs)

    def excerpts(self, words: Words) -> Iterator[Excerpt]:
        return excerpts(
            words, self.subwords, marked=self.marks_mentions, pooled=self.settings.pool_repeats
        )

    def tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self.encoder.device)

    def read(self, ids: Sequence[int], attending: Sequence[int] = ()) -> tuple[Tensor, Tensor]:
        """Each subword's state, and the last layer's attention of those at `attending`.

        As in ATLOP's code, both are averaged where windows overlap, and the windows' opening
        tokens count as one more subword, here the last. Attention is [attending, head, subword].
        """
        config, offset = self.encoder.config, self.subwords.offset
        rows = self.tensor(attending).long()
        states = torch.zeros(len(ids) + 1, config.hidden_size, device=rows.device)
        attention = states.new_zeros(config.num_attention_heads, len(rows), len(ids) + 1)
        seen = states.new_zeros(len(ids) + 1, 1)
        for window in _overlapping(len(ids), self.subwords.room):
            inputs = self.tensor([self.subwords.wrap(ids[window.start : window.stop])])
            output = self.encoder(inputs, output_attentions=bool(attending))
            here = self.tensor([*range(offset, offset + len(window)), 0])
            there = self.tensor([*window, len(ids)])
            states[there] += output.last_hidden_state[0, here]
            seen[there] += 1
            if attending:
                (inside,) = torch.where((window.start <= rows) & (rows < window.stop))
                weights = output.attentions[-1][0, :, rows[inside] - window.start + offset]
                attention[:, inside[:, None], there] += weights[..., here]
        return states / seen, normalised(attention).transpose(0, 1)

    def save(self, folder: Path) -> None:
        self.encoder.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        head = {k: v for k, v in self.state_dict().items() if not k.startswith("encoder.")}
        save_file(head, folder / HEAD)
        (folder / SETTINGS).write_bytes(msgspec.json.encode(self.settings))

    def load_head(self, folder: Path) -> None:
        encoder = self.encoder.state_dict(prefix="encoder.")
        try:
            self.load_state_dict(encoder | load_file(folder / HEAD))
        except RuntimeError as error:
            raise UsageError(
                f"{folder}: its head has another shape; use the settings in its {SETTINGS}"
            ) from error


def normalised(weights: Tensor) -> Tensor:
    """Each row sums to 1, or stays 0."""
    return weights / weights.sum(-1, keepdim=True).clamp(min=1e-12)


def membership(groups: Sequence[Sequence[int]], members: Tensor) -> Tensor:
    """[group, member]: 1 where the group holds that row of `members`."""
    matrix = torch.zeros(len(groups), len(members), device=members.device)
    for row, group in zip(matrix, groups, strict=True):
        row[list(group)] = 1
    return matrix


def _overlapping(length: int, room: int) -> list[range]:
    """The fewest windows of one size that overlap by a quarter of the room."""
    overlap = room // 4
    count = max(1, -(-(length - overlap) // (room - overlap)))
    step = -(-(length - overlap) // count)
    return [range(i * step, min(length, (i + 1) * step + overlap)) for i in range(count)]
