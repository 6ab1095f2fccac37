"""The joint model's three parts in torch. Each exports to an ONNX graph of its own."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, pad
from torch.nn.utils.rnn import pad_sequence

from gutbrain.joint.arrays import VALUES
from gutbrain.joint.pairs import MENTION_FEATURES, PAIR_FEATURES
from gutbrain.joint.spans import SPAN_FEATURES, WORD_FEATURES
from gutbrain.schema import LABELS, PREDICATES
from gutbrain.training.placing import TAGS


def range_means(rows: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    """The mean of `rows[start:end]` for each range, and zero for an empty one."""
    sums = pad(rows.float().cumsum(0), (0, 0, 1, 0))
    spread = sums.index_select(0, ends) - sums.index_select(0, starts)
    return spread / (ends - starts).clamp(min=1).unsqueeze(-1)


class Features(nn.Module):
    """The sum of the embeddings of some categorical features, zero at first."""

    def __init__(self, count: int, size: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.zeros(count * VALUES, size))

    def forward(self, features: Tensor) -> Tensor:
        return nn.functional.embedding(features, self.table).sum(-2)


class WordEncoder(nn.Module):
    def __init__(self, pretrained: Any) -> None:
        super().__init__()
        self.pretrained = pretrained
        self.features = Features(WORD_FEATURES, pretrained.get_input_embeddings().embedding_dim)

    def forward(self, ids: Tensor, features: Tensor, bounds: Tensor) -> Tensor:
        """The states of the words of one unpadded window."""
        states = self._subword_states(ids[None], features[None], None)
        return range_means(states[0], bounds[:-1], bounds[1:])

    def batch(self, windows: list[dict[str, Tensor]]) -> list[Tensor]:
        ids, features = (
            pad_sequence([w[key] for w in windows], True) for key in ("ids", "features")
        )
        mask = pad_sequence([torch.ones_like(w["ids"]) for w in windows], True)
        states = zip(self._subword_states(ids, features, mask), windows, strict=True)
        return [range_means(rows, w["bounds"][:-1], w["bounds"][1:]) for rows, w in states]

    def _subword_states(self, ids: Tensor, features: Tensor, mask: Tensor | None) -> Any:
        # Scaled down, or at the heads' learning rate the features would drown the subword.
        embedded = self.pretrained.get_input_embeddings()(ids) + 0.3 * self.features(features)
        return self.pretrained(inputs_embeds=embedded, attention_mask=mask).last_hidden_state


class Head(nn.Module):
    """Hidden layer to logits, in the manner of one annotator.

    Annotators differ severalfold in how many relations they mark. In training each has a learned
    offset that absorbs the habit. The trained head answers as the experts do on average.
    """

    def __init__(self, size: int, prior: Tensor) -> None:
        super().__init__()
        self.offset = nn.Parameter(torch.zeros(size))
        self.dropout = nn.Dropout(0.1)
        self.output = nn.Linear(size, len(prior))
        self.output.bias.data = prior

    def meet(self, shares: Tensor) -> None:
        """Add an offset per annotator. `shares` gives each one's part of the expert abstracts."""
        self.shares = shares
        self.habits = nn.Parameter(torch.zeros(len(shares), len(self.offset)))

    def settle(self) -> None:
        """Keep the experts' mean habit, and forget the annotators."""
        self.offset.data += self.shares @ self.habits.data
        del self.habits

    def forward(self, hidden: Tensor, annotator: int | None) -> Tensor:
        offset = self.offset if annotator is None else self.offset + self.habits[annotator]
        logits: Tensor = self.output(self.dropout(gelu(hidden + offset)))
        return logits.float()


class SpanClassifier(nn.Module):
    """Logits of the labels, and last of no label, from a span's ends, mean and features."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * size))
        self.features = Features(SPAN_FEATURES, size)
        self.head = Head(size, torch.tensor([0.0] * len(LABELS) + [6.0]))

    def forward(
        self, states: Tensor, ranges: Tensor, features: Tensor, annotator: int | None = None
    ) -> Tensor:
        first, past = ranges.unbind(-1)
        opening, closing, inside = self.project(states).float().chunk(3, -1)
        hidden = opening.index_select(0, first) + closing.index_select(0, past - 1)
        hidden = hidden + range_means(inside, first, past) + self.features(features)
        logits: Tensor = self.head(hidden, annotator)
        return logits


class PairClassifier(nn.Module):
    """Logits of the predicates, from both mentions, their lists, and the words between."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.norm = nn.Sequential(nn.LayerNorm(width), nn.Dropout(0.1))
        self.mention = nn.Linear(3 * width, size)
        self.mention_features = Features(MENTION_FEATURES, size)
        self.roles = nn.Linear(2 * size, 2 * size)
        self.between = nn.Sequential(nn.Linear(width, size), nn.GELU())
        self.mix = nn.Sequential(nn.Dropout(0.1), nn.Linear(4 * size, size))
        self.features = Features(PAIR_FEATURES, size)
        self.hidden = nn.Sequential(nn.GELU(), nn.Linear(size, size))
        self.head = Head(size, torch.full([len(PREDICATES)], -3.0))

    def forward(
        self,
        states: Tensor,
        ranges: Tensor,
        lists: Tensor,
        mention_features: Tensor,
        ends: Tensor,
        gaps: Tensor,
        features: Tensor,
        annotator: int | None = None,
    ) -> Tensor:
        states = self.norm(states)
        first, past = ranges.unbind(-1)
        pooled = [states[first], states[past - 1], range_means(states, first, past)]
        mentions = gelu(
            self.mention(torch.cat(pooled, -1)) + self.mention_features(mention_features)
        )
        listed = range_means(mentions, *lists.unbind(-1))
        as_subject, as_object = self.roles(torch.cat([mentions, listed], -1)).float().chunk(2, -1)
        subject, object_ = (
            as_subject.index_select(0, ends[:, 0]),
            as_object.index_select(0, ends[:, 1]),
        )
        between = range_means(self.between(states), *gaps.unbind(-1))
        mixed = self.mix(torch.cat([subject, object_, subject * object_, between], -1))
        # Layout says more than the text at first; the factor lets it be learned as fast.
        mixed = mixed + 3 * self.features(features)
        logits: Tensor = self.head(mixed + self.hidden(mixed), annotator)
        return logits


class JointNetwork(nn.Module):
    def __init__(self, pretrained: Any, size: int) -> None:
        super().__init__()
        width = pretrained.config.hidden_size
        self.words = WordEncoder(pretrained)
        self.spans = SpanClassifier(width, size)
        self.pairs = PairClassifier(width, size)
        #: BIO tags: an auxiliary loss, unused once trained.
        self.tags = nn.Linear(width, len(TAGS))
