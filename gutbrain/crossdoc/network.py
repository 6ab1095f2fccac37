"""CLEAR (Cross-document Link-Enhanced Attention for Relations), above the frozen encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from gutbrain.crossdoc.bags import SALIENCE
from gutbrain.crossdoc.examples import ENTITY_KINDS, SENTENCE_KINDS, Settings
from gutbrain.schema import PREDICATES

#: Stands for minus infinity, which a row of nothing but padding would turn into NaN.
MASKED = -1e4
_HEADS = 2


class Network(nn.Module):
    """In the shapes, B counts bags, P paths, S sentences, E entities of a path and C cells."""

    def __init__(self, settings: Settings, sample: dict[str, Tensor]) -> None:
        """`sample` holds inputs, by which all others are standardised."""
        super().__init__()
        size = settings.size
        self.settings = settings
        self.read_sentences = _Components(
            sample["sentences"][sample["sentence_kinds"] > 0], settings
        )
        present = sample["entity_kinds"] > 0
        self.read_entities = _Components(sample["entities"][present], settings)
        self.sentence_kinds = nn.Embedding(SENTENCE_KINDS, size)
        self.entity_kinds = nn.Embedding(ENTITY_KINDS, size)
        for table in (self.sentence_kinds, self.entity_kinds):
            nn.init.normal_(table.weight, std=0.1)
        self.positions = nn.Parameter(torch.zeros(settings.sentences, size))
        self.context = _Block(size)
        self.usual = nn.Buffer(sample["salience"][present].mean(0))
        self.read_salience = nn.Linear(len(SALIENCE), size)
        self.in_context = nn.Linear(size, size)
        self.left, self.right, self.cell = (nn.Linear(size, size) for _ in range(3))
        self.query, self.key = nn.Linear(size, size), nn.Linear(size, size)
        self.select = nn.Linear(size, 1)
        self.layers = nn.ModuleList(_Block(size) for _ in range(settings.layers))
        self.classify = nn.Sequential(nn.LayerNorm(size), _Classifier(size))

    def forward(
        self,
        sentences: Tensor,  # B P S width
        sentence_kinds: Tensor,  # B P S
        entities: Tensor,  # B P E width
        entity_kinds: Tensor,  # B P E
        salience: Tensor,  # B P E features
        mentions: Tensor,  # B P E S
        cells: Tensor,  # B C 2
    ) -> Tensor:
        """Each path's score for each predicate (Eq. 27): B P predicates."""
        paths, slots = entity_kinds.shape[1:]
        unread = MASKED * (sentence_kinds == 0)
        text = self.read_sentences(sentences) + self.sentence_kinds(sentence_kinds) + self.positions
        text = self.context(text.flatten(0, 1), unread.flatten(0, 1)[:, None]).view_as(text)
        around = mentions @ text / mentions.sum(-1, keepdim=True).clamp(min=1)
        nodes = self.read_entities(entities) + self.entity_kinds(entity_kinds)
        nodes = (
            nodes + self.read_salience(salience - self.usual) + self.in_context(around)
        ).flatten(1, 2)

        # Picks each cell's two entities by multiplication: B C (P E).
        left, right = (functional.one_hot(cells[..., n], paths * slots).float() for n in (0, 1))
        u, v = left @ self.left(nodes), right @ self.right(nodes)
        matrix = self.cell((u + v).relu() + u * v).relu()
        absent = (entity_kinds == 0).flatten(1).float()[..., None]
        bias = MASKED * ((left + right) @ absent).transpose(1, 2)
        if self.settings.distance_weights:
            member = torch.unflatten(left + right, -1, (paths, slots)).sum(-1) / 2
            closeness = self.closeness(matrix[:, :paths], text, unread)
            # Eq. 24. Adding the logarithm multiplies the attention, and keeps its sum at 1.
            bias = bias + (member @ closeness @ member.transpose(1, 2)).log()
        for layer in self.layers[:-1]:
            matrix = layer(matrix, bias)
        scores = self.classify(self.layers[-1](matrix, bias, paths))
        return torch.where(entity_kinds[..., :1] > 0, scores, MASKED)

    def closeness(self, targets: Tensor, text: Tensor, unread: Tensor) -> Tensor:
        """Eq. 17 to 23, with the prose's sense: similar paths weigh more. B P P."""
        attention = (self.key(text) * self.query(targets)[:, :, None]).sum(-1)
        attention = (attention / text.shape[-1] ** 0.5 + unread).log_softmax(-1)
        logits = attention + self.select(text)[..., 0]
        if self.training:
            choice = functional.gumbel_softmax(logits, self.settings.temperature, hard=True)
        else:
            choice = functional.one_hot(logits.argmax(-1), logits.shape[-1]).float()
        chosen = functional.normalize((choice[..., None] * text).sum(2), dim=-1)
        return functional.normalize((chosen @ chosen.transpose(1, 2)).exp(), dim=-1)


def threshold_loss(scores: Tensor, wanted: Tensor, legal: Tensor) -> Tensor:
    """Eq. 30 at a threshold of 0, with the sign of the positive scores mended. One per row."""
    terms = torch.where(legal & ~wanted, scores, MASKED), torch.where(wanted, -scores, MASKED)
    return functional.softplus(torch.stack(terms).logsumexp(-1)).sum(0)


class _Components(nn.Module):
    """Only the vectors' principal components are read, or the bags would be learned by heart."""

    def __init__(self, sample: Tensor, settings: Settings) -> None:
        super().__init__()
        variances, axes = torch.linalg.eigh(sample.T.cov())
        kept = slice(-settings.components, None)
        self.mean = nn.Buffer(sample.mean(0))
        self.axes = nn.Buffer(axes[:, kept] / (variances[kept].mean() + 1e-9).sqrt())
        self.dropout = nn.Dropout(settings.dropout)
        self.linear = nn.Linear(self.axes.shape[1], settings.size)

    def forward(self, vectors: Tensor) -> Tensor:
        output: Tensor = self.linear(self.dropout((vectors - self.mean) @ self.axes))
        return output


class _Classifier(nn.Module):
    """All predicates share one term, as the rare ones have too few bags to learn from."""

    def __init__(self, size: int) -> None:
        super().__init__()
        last = nn.Linear(size, 1 + len(PREDICATES))
        for parameter in last.parameters():
            nn.init.zeros_(parameter)
        self.mlp = nn.Sequential(nn.Linear(size, size), nn.GELU(), last)

    def forward(self, inputs: Tensor) -> Tensor:
        scores: Tensor = self.mlp(inputs)
        return scores[..., :1] + scores[..., 1:]


class _Block(nn.Module):
    """A transformer layer whose attention takes a bias."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, 3 * size))
        self.merge = nn.Linear(size, size)
        self.feed = nn.Sequential(
            nn.LayerNorm(size), nn.Linear(size, size), nn.ReLU(), nn.Linear(size, size)
        )

    def forward(self, states: Tensor, bias: Tensor, first: int | None = None) -> Tensor:
        """The new states of all, or only of the `first` few."""
        query, key, value = (
            self.project(states).unflatten(-1, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        )
        logits = query[:, :, :first] / key.shape[-1] ** 0.5 @ key.transpose(2, 3)
        attended = (logits + bias[:, None, :first]).softmax(-1) @ value
        states = states[:, :first] + self.merge(attended.transpose(1, 2).flatten(2))
        output: Tensor = states + self.feed(states)
        return output
