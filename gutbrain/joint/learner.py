"""The joint model's training examples and loss."""

import json
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from gutbrain.document import Document, Mention
from gutbrain.errors import UsageError
from gutbrain.joint.arrays import Array, Inputs
from gutbrain.joint.lexicon import Lexicon, LexiconBuilder
from gutbrain.joint.network import JointNetwork
from gutbrain.joint.pairs import LEGAL, candidate_pairs
from gutbrain.joint.spans import WIDEST, candidate_spans, encoder_inputs
from gutbrain.joint.swapping import Swapper
from gutbrain.joint.weights import load_network, save_network
from gutbrain.schema import LABELS, PREDICATES, TRIPLES
from gutbrain.text.subwords import Subwords
from gutbrain.text.words import Words
from gutbrain.training.encoders import load_encoder, longest_input
from gutbrain.training.placing import bio_tags, place_mentions
from gutbrain.training.recipe import Count, Recipe, Section, Share


class Settings(Section, frozen=True):
    window: Count
    head_size: Count
    masking: Share
    tag_loss: Share
    relation_loss: Share
    most_relations: Count
    swapping: Share = 0.0
    averaging: Share = 0.0


@dataclass(frozen=True)
class Example:
    weight: float
    annotator: int
    windows: list[Inputs]
    tags: Array
    spans: Inputs
    span_labels: Array
    #: The pairs, the predicates that each allows, and those that hold.
    relations: tuple[Inputs, Array, Array] | None


class JointLoss(nn.Module):
    def __init__(self, joint: JointNetwork, settings: Settings, mask_id: int) -> None:
        super().__init__()
        self.joint, self.settings, self.mask_id = joint, settings, mask_id

    def forward(self, draws: Sequence[Callable[[], Example]]) -> Tensor:
        batch = [draw() for draw in draws]
        windows = [self._tensors(window) for example in batch for window in example.windows]
        for window in windows:
            masked = torch.rand_like(window["ids"], dtype=torch.float) < self.settings.masking
            window["ids"] = window["ids"].masked_fill(masked, self.mask_id)
        states = iter(self.joint.words.batch(windows))
        losses = [
            example.weight * self._loss(example, torch.cat([next(states) for _ in example.windows]))
            for example in batch
        ]
        # Losses are sums, so that every annotation counts alike. An abstract has about 30 mentions.
        return torch.stack(losses).mean() / 30

    def _loss(self, example: Example, states: Tensor) -> Tensor:
        logits = self.joint.spans(
            states, annotator=example.annotator, **self._tensors(example.spans)
        )
        loss = cross_entropy(logits, self._tensor(example.span_labels), reduction="sum")
        tags = cross_entropy(self.joint.tags(states), self._tensor(example.tags), reduction="sum")
        loss = loss + self.settings.tag_loss * tags
        if example.relations:
            pairs, legal, truth = example.relations
            logits = self.joint.pairs(states, annotator=example.annotator, **self._tensors(pairs))
            loss = loss + self.settings.relation_loss * binary_cross_entropy_with_logits(
                logits, self._tensor(truth).float(), self._tensor(legal).float(), reduction="sum"
            )
        return loss

    def _tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self.joint.tags.weight.device)

    def _tensors(self, inputs: Inputs) -> dict[str, Tensor]:
        return {name: self._tensor(array) for name, array in inputs.items()}


class JointLearner:
    def __init__(
        self, recipe: Recipe, corpus: Sequence[tuple[Document, float]], start: Path | None
    ) -> None:
        if not corpus:
            raise UsageError("the recipe gives the joint model no abstracts to train on")
        self.settings = recipe.model_settings(Settings)
        self.dropped: Counter[str] = Counter()
        self._lexicons = LexiconBuilder(((Words(d), weight) for d, weight in corpus), WIDEST)
        self._swapper = Swapper(corpus)
        self._annotators = sorted({document.annotator for document, _ in corpus})
        self._inherited = Lexicon.load(start / "lexicon.json").entries if start else {}
        self._start = start
        if start:
            joint, self._tokenizer = load_network(start)
        else:
            pretrained, self._tokenizer = load_encoder(recipe.encoder)
            joint = JointNetwork(pretrained, self.settings.head_size)
        best = max(weight for _, weight in corpus)
        experts = Counter(document.annotator for document, weight in corpus if weight == best)
        shares = torch.tensor([experts[name] / experts.total() for name in self._annotators])
        for head in (joint.spans.head, joint.pairs.head):
            head.meet(shares)
        self.encoder = joint.words.pretrained
        self._window = min(self.settings.window, longest_input(self.encoder.config))
        self._subwords = Subwords(self._tokenizer.backend_tokenizer, self._window)
        mask_id = self._tokenizer.mask_token_id or self._tokenizer.unk_token_id or 0
        self.network = JointLoss(joint, self.settings, mask_id)

    def examples(self, document: Document, weight: float) -> list[Callable[[], Example]]:
        words = Words(document)
        if not words:
            return []
        example = self._example(words, weight, {document.id}, self.dropped)
        return [partial(self._draw, document, example)]

    def _draw(self, document: Document, plain: Example) -> Example:
        """The abstract as it is, or in half the passes with some of its terms swapped."""
        if not self.settings.swapping or random.random() < 0.5:
            return plain
        retold, donors = self._swapper.swap(document, self.settings.swapping)
        # A borrowed term is as new to the lexicon as it was in the abstract that it came from.
        return self._example(Words(retold), plain.weight, {document.id, *donors}, Counter())

    def _example(
        self, words: Words, weight: float, unseen: set[str], dropped: Counter[str]
    ) -> Example:
        matches = self._lexicons.without(words, unseen).matches(words)
        (spans,) = candidate_spans(words, matches, block=len(words))
        placed = place_mentions(words, dropped, WIDEST, within_sentence=True)
        tags = bio_tags(placed, len(words))
        span_labels = np.full(len(spans["ranges"]), len(LABELS))
        for mention, (first, past) in placed.items():
            span_labels[(spans["ranges"] == (first, past)).all(-1)] = LABELS.index(mention.label)
        windows = list(encoder_inputs(words, matches, self._subwords))
        annotator = self._annotators.index(words.document.annotator)
        relations = self._relations(words, placed, dropped)
        return Example(weight, annotator, windows, tags, spans, span_labels, relations)

    def _relations(
        self, words: Words, placed: dict[Mention, tuple[int, int]], dropped: Counter[str]
    ) -> tuple[Inputs, Array, Array] | None:
        relations = words.document.relations
        # An abstract with no relations was mostly not annotated for them, and one with
        # hundreds had every mention linked to every other.
        if len(relations) > self.settings.most_relations:
            dropped["relation is in an abstract with too many"] += len(relations)
            return None
        if not relations or not placed:
            return None
        labels = np.array([LABELS.index(mention.label) for mention in placed])
        mentions, pairs = candidate_pairs(words, np.array(list(placed.values())), labels)
        positions = [mention.position for mention in placed]
        rows = {(positions[s], positions[o]): row for row, (s, o) in enumerate(pairs["ends"])}
        legal = LEGAL[labels[pairs["ends"][:, 0]], labels[pairs["ends"][:, 1]]]
        truth = np.zeros_like(legal)
        for relation in relations:
            ends = relation.subject.position, relation.object.position
            if (relation.subject.label, relation.predicate, relation.object.label) not in TRIPLES:
                dropped["relation is outside the schema"] += 1
            elif ends[0] == ends[1] or not set(ends).issubset(positions):
                dropped["relation lacks two usable entities"] += 1
            elif ends not in rows:
                dropped["relation's entities are too far apart"] += 1
            else:
                truth[rows[ends], PREDICATES.index(relation.predicate)] = True
        return (mentions | pairs, legal, truth) if rows else None

    def save(self, folder: Path) -> None:
        joint = self.network.joint
        for head in (joint.spans.head, joint.pairs.head):
            head.settle()
        if self._start and self.settings.averaging:
            earlier = load_network(self._start)[0].state_dict()
            for name, weights in joint.state_dict().items():
                weights.lerp_(earlier[name], self.settings.averaging)
        save_network(joint, self._tokenizer, folder)
        Lexicon({**self._inherited, **self._lexicons.lexicon().entries}).save(
            folder / "lexicon.json"
        )
        (folder / "joint.json").write_text(json.dumps({"window": self._window}))
