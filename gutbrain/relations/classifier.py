"""Training and running a network that classifies pairs of given entities."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import torch
from torch import Tensor, nn

from gutbrain.document import Document, Mention, Relation
from gutbrain.relations.excerpts import Excerpt
from gutbrain.relations.mentions import LEAST_SCORE, Placed, closest, teachable
from gutbrain.relations.network import HEAD, SETTINGS, PairNetwork
from gutbrain.schema import PREDICATES
from gutbrain.text.sentences import Sentences
from gutbrain.text.words import Words
from gutbrain.training.encoders import load_encoder
from gutbrain.training.recipe import Recipe


class PairModel:
    def __init__(self, kind: type[PairNetwork], folder: Path, device: str) -> None:
        settings = msgspec.json.decode((folder / SETTINGS).read_bytes(), type=kind.Settings)
        self._network = kind(*load_encoder(str(folder)), settings)
        self._network.load_head(folder)
        self._network.to(device).eval()

    def annotate(self, document: Document) -> Document:
        return self.relate(document)

    def relate(self, document: Document) -> Document:
        words = Words(document)
        sentences = Sentences(document).numbered(words)
        best: dict[tuple[Mention, str, Mention], Relation] = {}
        for excerpt in self._network.excerpts(words):
            for relation, evidence in self._relations(excerpt):
                key = relation.subject, relation.predicate, relation.object
                if key not in best or best[key].score < relation.score:
                    if evidence:
                        relation = replace(relation, evidence=tuple(sentences[n] for n in evidence))
                    best[key] = relation
        return replace(document, relations=tuple(best.values()))

    def _relations(self, excerpt: Excerpt) -> Iterator[tuple[Relation, Sequence[int]]]:
        with torch.inference_mode():
            chances = self._network.log_odds(excerpt).sigmoid().cpu() * torch.tensor(excerpt.legal)
        evidence = self._network.evidence(excerpt)
        for row, column in (chances >= LEAST_SCORE).nonzero().tolist():
            ends = (_cited(excerpt.mentions_of(e), evidence[row]) for e in excerpt.pairs[row])
            if pair := closest(*ends):
                subject, object_ = (placed.mention for placed in pair)
                # The network has learned the chance given that both mentions are right.
                score = round(float(chances[row, column]) * subject.score * object_.score, 4)
                if score >= LEAST_SCORE:
                    yield Relation(subject, PREDICATES[column], object_, score), evidence[row]


def _cited(mentions: list[Placed], evidence: Sequence[int]) -> list[Placed]:
    return [placed for placed in mentions if placed.sentence in evidence] or mentions


@dataclass(frozen=True)
class Example:
    weight: float
    excerpt: Excerpt
    #: [pair, predicate]
    truth: Tensor


class PairLoss(nn.Module):
    def __init__(self, pairs: PairNetwork) -> None:
        super().__init__()
        self.pairs = pairs

    def forward(self, batch: Sequence[Example]) -> Tensor:
        losses = [
            e.weight * self.pairs.losses(e.excerpt, self.pairs.tensor(e.truth)) for e in batch
        ]
        return torch.cat(losses).mean()


class PairLearner:
    def __init__(self, kind: type[PairNetwork], recipe: Recipe, start: Path | None) -> None:
        """`start` is a trained model of this kind, or a tagger, which gives only its encoder."""
        settings = recipe.model_settings(kind.Settings)
        self._pairs = kind(*load_encoder(str(start or recipe.encoder)), settings)
        if start and (start / HEAD).exists():
            self._pairs.load_head(start)
        self.dropped: Counter[str] = Counter()
        self.network = PairLoss(self._pairs)
        self.encoder = self._pairs.encoder

    def examples(self, document: Document, weight: float) -> list[Example]:
        relations = teachable(document, self._pairs.settings.most_relations, self.dropped)
        if not relations:
            return []
        examples, together, taught = [], set(), set()
        for excerpt in self._pairs.excerpts(Words(document)):
            entity_of = {
                (placed.mention.position, placed.mention.label): entity
                for entity in range(len(excerpt.entities))
                for placed in excerpt.mentions_of(entity)
            }
            rows = {pair: row for row, pair in enumerate(excerpt.pairs)}
            truth = torch.zeros(len(rows), len(PREDICATES), dtype=torch.bool)
            for relation in relations:
                ends = relation.subject, relation.object
                s, o = (entity_of.get((end.position, end.label), -1) for end in ends)
                if (s, o) in rows:
                    truth[rows[s, o], PREDICATES.index(relation.predicate)] = True
                    taught.add(relation)
                elif s == o != -1:
                    together.add(relation)
            examples.append(Example(weight, excerpt, truth))
        self.dropped.update(
            "relation joins an entity to itself"
            if relation in together
            else "relation's entities are missing or too far apart"
            for relation in relations
            if relation not in taught
        )
        return examples

    def save(self, folder: Path) -> None:
        self._pairs.save(folder)
