"""ECRG: the cross-evidence reasoning graph (Pi et al., PeerJ Computer Science 2024).

Where the paper leaves an equation open, this follows GAIN (Zeng et al., EMNLP 2020), as it does.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import msgspec
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from gutbrain.relations.evidence import EvidenceRules
from gutbrain.relations.excerpts import Excerpt
from gutbrain.relations.network import (
    BLOCK,
    PRIOR,
    PairNetwork,
    PairSettings,
    membership,
    normalised,
)
from gutbrain.schema import LABELS, PREDICATES
from gutbrain.training.recipe import Count

_EDGE_KINDS = 3


class EcrgSettings(PairSettings, frozen=True):
    layers: Count
    dropout: Annotated[float, msgspec.Meta(ge=0, lt=1)]
    negatives: Count


class EvidenceGraph(NamedTuple):
    """Its nodes are the mentions, then each distinct evidence, then the pseudo-document."""

    #: The sentences of each node after the mentions.
    sentences: list[Sequence[int]]
    #: [kind, node, node]: intra-entity, evidence, and mention to pseudo-document.
    edges: Tensor


def evidence_graph(excerpt: Excerpt, evidence: Sequence[Sequence[int]]) -> EvidenceGraph:
    """An evidence node joins the mentions within it of all the pairs that have that evidence."""
    sharing: dict[Sequence[int], set[int]] = defaultdict(set)
    for pair, sentences in zip(excerpt.pairs, evidence, strict=True):
        sharing[sentences].update(pair)
    mentions = len(excerpt.mentions)
    size = mentions + len(sharing) + 1
    edges = torch.zeros(_EDGE_KINDS, size, size)
    for entity in excerpt.entities:
        edges[0, torch.tensor(entity)[:, None], entity] = 1
    edges[0].fill_diagonal_(0)
    for node, (sentences, entities) in enumerate(sharing.items(), mentions):
        for own in map(excerpt.entities.__getitem__, entities):
            # The center rule's sentences may hold no mention of the entity.
            edges[1, node, [m for m in own if excerpt.mentions[m].sentence in sentences] or own] = 1
    edges[2, -1, :mentions] = 1
    pseudo_document = sorted({number for sentences in sharing for number in sentences})
    return EvidenceGraph([*sharing, pseudo_document], edges.maximum(edges.transpose(1, 2)))


class GraphConvolution(nn.Module):
    """Eq. 2: a weight for the mean neighbour by each kind of edge, and one for the node."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.weights = nn.Linear((1 + _EDGE_KINDS) * size, size)

    def forward(self, nodes: Tensor, edges: Tensor) -> Tensor:
        return torch.relu(self.weights(torch.cat([nodes, *(normalised(edges) @ nodes)], -1)))


class PathReasoning(nn.Module):
    """Eq. 5 to 7: attention over the paths of one or two hops between a head and a tail."""

    def __init__(self, entity_size: int, size: int) -> None:
        super().__init__()
        self.source = nn.Linear(entity_size, size)
        self.target = nn.Linear(entity_size, size, bias=False)
        #: The second hop of a path that needs only one.
        self.stay = nn.Parameter(torch.ones(size))
        self.query = nn.Linear(2 * entity_size, 4 * size, bias=False)

    def forward(self, entities: Tensor, linked: Tensor, pairs: Tensor) -> Tensor:
        """`linked[i, j]` says that two entities share a sentence. With no path, a pair gets 0."""
        itself = torch.eye(len(entities), dtype=torch.bool, device=entities.device)
        edges = torch.relu(self.source(entities)[:, None] + self.target(entities))
        edges = torch.where(itself[..., None], self.stay, edges)
        both_ways = torch.cat([edges, edges.transpose(0, 1)], -1)
        h, t = pairs.T
        paths = torch.cat([both_ways.index_select(0, h), both_ways.index_select(0, t)], -1)
        exists = linked[h] & linked[t] & ~itself[h]
        queries = self.query(torch.cat([entities[h], entities[t]], -1))
        scores = (paths @ queries[..., None])[..., 0].float() / paths.shape[-1] ** 0.5
        weights = scores.masked_fill(~exists, -1e9).softmax(-1) * exists
        summary: Tensor = (weights[:, None] @ paths)[:, 0]
        return summary


class Ecrg(PairNetwork):
    Settings = EcrgSettings

    def __init__(self, encoder: Any, tokenizer: Any, settings: EcrgSettings) -> None:
        super().__init__(encoder, tokenizer, settings)
        size, entity_size = settings.head_size, (1 + settings.layers) * settings.head_size
        self.salience = nn.Linear(encoder.config.hidden_size, 1)
        self.project = nn.Linear(encoder.config.hidden_size, size)
        self.labels = nn.Embedding(len(LABELS), size)
        nn.init.normal_(self.labels.weight, std=0.2)
        self.layers = nn.ModuleList(GraphConvolution(size) for _ in range(settings.layers))
        self.dropout = nn.Dropout(settings.dropout)
        self.paths = PathReasoning(entity_size, size)
        output = nn.Linear(2 * size, len(PREDICATES))
        nn.init.constant_(output.bias, PRIOR)
        self.classify = nn.Sequential(
            nn.Linear(2 * entity_size + 4 * size, 2 * size), nn.ReLU(), self.dropout, output
        )

    def evidence(self, excerpt: Excerpt) -> list[Sequence[int]]:
        rules = EvidenceRules(_sentences_of_entities(excerpt), first=min(excerpt.sentences))
        return [rules(head, tail).sentences for head, tail in excerpt.pairs]

    def log_odds(self, excerpt: Excerpt) -> Tensor:
        return self._logits(excerpt, self.tensor(excerpt.pairs))

    def losses(self, excerpt: Excerpt, truth: Tensor) -> Tensor:
        """Eq. 9, on the related pairs and a fresh sample of the others."""
        related = truth.any(-1)
        order = (torch.rand(len(truth), device=truth.device) - 1.0 * related).argsort()
        rows = order[: max(1, int(related.sum())) * (1 + self.settings.negatives)]
        logits = self._logits(excerpt, self.tensor(excerpt.pairs)[rows])
        losses = binary_cross_entropy_with_logits(logits, truth[rows].float(), reduction="none")
        return (losses * self.tensor(excerpt.legal)[rows]).sum(-1)

    def _logits(self, excerpt: Excerpt, pairs: Tensor) -> Tensor:
        """Eq. 8."""
        entities = self._entities(excerpt)
        sentences = _sentences_of_entities(excerpt)
        linked = self.tensor([[not a.isdisjoint(b) for b in sentences] for a in sentences])
        logits = [
            self.classify(
                torch.cat([entities[some].flatten(1), self.paths(entities, linked, some)], -1)
            )
            for some in pairs.split(BLOCK)  # type: ignore[no-untyped-call]
        ]
        return torch.cat(logits).float()

    def _entities(self, excerpt: Excerpt) -> Tensor:
        """Eq. 3 and 4: the mean of an entity's mention nodes, each with all its layers."""
        states, _ = self.read(excerpt.ids)
        graph = evidence_graph(excerpt, self.evidence(excerpt))
        attention = (self.salience(states).T + membership(excerpt.spans, states).log()).softmax(-1)
        labels = self.tensor([LABELS.index(placed.mention.label) for placed in excerpt.mentions])
        texts = [[i for n in numbers for i in excerpt.sentences[n]] for numbers in graph.sentences]
        mentions = self.project(attention @ states) + self.labels(labels)
        levels = [
            torch.cat([mentions, self.project(normalised(membership(texts, states)) @ states)])
        ]
        for layer in self.layers:
            levels.append(self.dropout(layer(levels[-1], self.tensor(graph.edges))))
        nodes = torch.cat(levels, -1)
        return normalised(membership(excerpt.entities, nodes)) @ nodes


def _sentences_of_entities(excerpt: Excerpt) -> list[set[int]]:
    return [{excerpt.mentions[m].sentence for m in entity} for entity in excerpt.entities]
