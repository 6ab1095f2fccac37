"""ATLOP: adaptive thresholding and localized context pooling (Zhou et al., AAAI 2021)."""

from copy import copy
from typing import Any

import torch
from torch import Tensor, nn

from gutbrain.errors import UsageError
from gutbrain.relations.excerpts import Excerpt
from gutbrain.relations.mentions import closest, distance
from gutbrain.relations.network import (
    BLOCK,
    PRIOR,
    PairNetwork,
    PairSettings,
    membership,
    normalised,
)
from gutbrain.schema import PREDICATES
from gutbrain.training.recipe import Count

_WORD_STEPS, _SENTENCE_STEPS = 7, 3


class AtlopSettings(PairSettings, frozen=True):
    block_size: Count
    distances: bool = False


def logsumexp_pooling(markers: Tensor, entities: list[list[int]]) -> Tensor:
    """An entity's vector, from the states of its mentions' opening markers."""
    return torch.stack([markers[mentions].logsumexp(0) for mentions in entities])


def localized_context(subjects: Tensor, objects: Tensor, states: Tensor) -> Tensor:
    """The states, weighted by how much both entities attend to them: [pair, head, subword]."""
    return normalised((subjects * objects).mean(1)) @ states


def adaptive_threshold_loss(logits: Tensor, truth: Tensor, legal: Tensor) -> Tensor:
    """Each pair's loss. Column 0 of `logits` is the threshold class, TH, which the others lack.

    The true predicates are pushed above TH, and the other legal ones below it.
    """

    def among(predicates: Tensor) -> Tensor:
        with_threshold = nn.functional.pad(predicates, (1, 0), value=True)
        return logits.masked_fill(~with_threshold, -torch.inf).log_softmax(-1)

    return -among(truth)[:, 1:].where(truth, 0).sum(-1) - among(legal & ~truth)[:, 0]


def distance_class(excerpt: Excerpt, pair: tuple[int, int]) -> int:
    """Which of the closest mentions is first, and how far: in words within a sentence."""
    if not (ends := closest(*map(excerpt.mentions_of, pair))):
        return 0
    sentences, words = distance(*ends)
    if sentences:
        step = _WORD_STEPS + min(sentences, _SENTENCE_STEPS) - 1
    else:
        step = min(words.bit_length(), _WORD_STEPS - 1)
    return 2 * step + (ends[0].first > ends[1].first)


class Atlop(PairNetwork):
    Settings = AtlopSettings
    marks_mentions = True

    def __init__(self, encoder: Any, tokenizer: Any, settings: AtlopSettings) -> None:
        super().__init__(encoder, tokenizer, settings)
        if settings.head_size % settings.block_size:
            raise UsageError("recipe settings: head_size must be a multiple of block_size")
        _expose_last_attention(encoder)
        self.subject = nn.Linear(2 * encoder.config.hidden_size, settings.head_size)
        self.object = nn.Linear(2 * encoder.config.hidden_size, settings.head_size)
        self.bilinear = nn.Linear(settings.head_size * settings.block_size, 1 + len(PREDICATES))
        nn.init.constant_(self.bilinear.bias[1:], PRIOR)
        if settings.distances:  # Not in the paper. A short run does not learn what is near.
            self.distances = nn.Embedding(2 * (_WORD_STEPS + _SENTENCE_STEPS), settings.head_size)
            nn.init.normal_(self.distances.weight, std=0.5)

    def log_odds(self, excerpt: Excerpt) -> Tensor:
        """Above zero where a predicate beats TH."""
        logits = self._logits(excerpt)
        return logits[:, 1:] - logits[:, :1]

    def losses(self, excerpt: Excerpt, truth: Tensor) -> Tensor:
        return adaptive_threshold_loss(self._logits(excerpt), truth, self.tensor(excerpt.legal))

    def _logits(self, excerpt: Excerpt) -> Tensor:
        markers = [span.start for span in excerpt.spans]
        states, attention = self.read(excerpt.ids, markers)
        entities = logsumexp_pooling(states[markers], excerpt.entities)
        means = normalised(membership(excerpt.entities, attention))
        attention = torch.einsum("em,mhl->ehl", means, attention)
        logits = []
        for start in range(0, len(excerpt.pairs), BLOCK):
            pairs = excerpt.pairs[start : start + BLOCK]
            s, o = self.tensor(pairs).T
            context = localized_context(
                attention.index_select(0, s), attention.index_select(0, o), states
            )
            subjects = self.subject(torch.cat([entities[s], context], -1))
            objects = self.object(torch.cat([entities[o], context], -1))
            if self.settings.distances:
                apart = self.distances(self.tensor([distance_class(excerpt, p) for p in pairs]))
                subjects, objects = subjects + apart, objects + apart
            logits.append(self._grouped_bilinear(subjects.tanh(), objects.tanh()))
        return torch.cat(logits).float()

    def _grouped_bilinear(self, subjects: Tensor, objects: Tensor) -> Tensor:
        blocks = len(subjects), -1, self.settings.block_size
        products = subjects.view(blocks)[..., :, None] @ objects.view(blocks)[..., None, :]
        logits: Tensor = self.bilinear(products.flatten(1))
        return logits


def _expose_last_attention(encoder: Any) -> None:
    """The fused kernel gives no attention weights, but only the last layer need do without it."""
    layers = [m for m in encoder.modules() if type(m).__name__.endswith("SelfAttention")]
    if layers and hasattr(layers[-1], "config"):
        layers[-1].config = copy(layers[-1].config)
        layers[-1].config._attn_implementation = "eager"
        for layer in layers[:-1]:  # Asked for weights, these would warn that they have none.
            layer.register_forward_pre_hook(
                lambda _, args, named: (args, named | {"output_attentions": False}),
                with_kwargs=True,
            )
    else:
        encoder.set_attn_implementation("eager")
