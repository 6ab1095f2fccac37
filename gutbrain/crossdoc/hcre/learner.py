"""HCRE's training examples, and their loss."""

import random
from collections.abc import Callable, Iterator, Sequence

import torch
from torch.nn.utils.rnn import pad_sequence

from gutbrain.crossdoc.bags import Bag
from gutbrain.crossdoc.hcre import prompts
from gutbrain.crossdoc.hcre.tree import NO_RELATION, Branch, first_level
from gutbrain.llm import Question
from gutbrain.llm.local import Local

#: A question and the name that answers it.
Example = tuple[Question, str]

_NO_LOSS = -100


def examples(
    bag: Bag, tree: Branch, paths: int, fits: Callable[[Question], bool], chance: random.Random
) -> Iterator[Example]:
    """One for each level on the way to the right leaf, and its views against a random sibling."""
    for path in bag.paths[:paths]:
        level = first_level(tree, bag.legal)
        context = prompts.context(bag, path, level, fits)
        leaf = chance.choice(sorted(bag.predicates) or [NO_RELATION])
        way = chance.choice(list(_ways(level, leaf)))
        # Two views are the same question if only one side has children.
        yield from dict.fromkeys(_along(way, level, context, chance))


def _ways(level: Sequence[Branch], leaf: str) -> Iterator[list[Branch]]:
    for branch in level:
        if branch.name == leaf:
            yield [branch]
        yield from ([branch, *rest] for rest in _ways(branch.children, leaf))


def _along(
    way: Sequence[Branch], level: Sequence[Branch], context: str, chance: random.Random
) -> Iterator[Example]:
    for depth, right in enumerate(way):
        if siblings := [branch for branch in level if branch != right]:
            yield prompts.question(context, level), right.name
            for options, _ in filter(None, prompts.views(level, right, chance.choice(siblings))):
                answer = right if right in options else way[depth + 1]
                yield prompts.question(context, options), answer.name
        level = right.children


class Tuning(torch.nn.Module):
    """The cross-entropy of the answers' tokens."""

    def __init__(self, llm: Local) -> None:
        super().__init__()
        self._llm, self.model = llm, llm.network

    def forward(self, batch: Sequence[Example]) -> torch.Tensor:
        inputs = [self._llm.prompt(question) for question, _ in batch]
        labels = [self._llm.target(((answer,),)) for _, answer in batch]
        scored, options = slice(None), {}
        if not self._llm.config.is_encoder_decoder:
            pairs = list(zip(inputs, labels, strict=True))
            # Logits cost more than all else in a small model, and the prompts need none.
            scored = slice(min(map(len, inputs)) - 1, None)
            inputs = [prompt + answer for prompt, answer in pairs]
            labels = [[_NO_LOSS] * len(prompt) + answer for prompt, answer in pairs]
            options["logits_to_keep"] = max(map(len, inputs)) - scored.start
        loss: torch.Tensor = self.model(
            input_ids=self._padded(inputs, 0),
            attention_mask=self._padded([[1] * len(tokens) for tokens in inputs], 0),
            labels=self._padded([row[scored] for row in labels], _NO_LOSS),
            use_cache=False,
            **options,
        ).loss
        return loss

    def _padded(self, rows: Sequence[Sequence[int]], filler: int) -> torch.Tensor:
        tensors = [torch.tensor(row, device=self.model.device) for row in rows]
        return pad_sequence(tensors, batch_first=True, padding_value=filler)
