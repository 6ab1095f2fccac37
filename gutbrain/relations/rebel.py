"""REBEL: relations as generated text (Huguet Cabot and Navigli, 2021), as Graphwise tuned it."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM, GenerationConfig

from gutbrain.document import Document, Mention, Relation, without_overlaps
from gutbrain.relations.grounding import Grounder
from gutbrain.relations.mentions import LEAST_SCORE, Placed, place, teachable
from gutbrain.relations.reader import Reader
from gutbrain.relations.triplets import Triplet, linearise, parse
from gutbrain.text.words import Words
from gutbrain.training.encoders import load_encoder, longest_input
from gutbrain.training.recipe import Count, Recipe, Section, Share

log = logging.getLogger(__name__)

_IGNORED = -100


class Settings(Section, frozen=True):
    window: Count
    beams: Count
    most_generated: Count
    most_relations: Count
    dropout: Share


def _within(window: range, mentions: Iterable[Placed]) -> list[Placed]:
    return [m for m in mentions if window.start <= m.first and m.past <= window.stop]


class Rebel:
    def __init__(self, folder: Path, device: str) -> None:
        network, tokenizer = load_encoder(str(folder), AutoModelForSeq2SeqLM)
        self._network = network.to(device).eval()
        self._reader = Reader(tokenizer, network.config.gutbrain_window)

    def annotate(self, document: Document) -> Document:
        """The mentions are those in a relation, each with the score of its best."""
        relations = self._relations(Words(document), None)
        best: dict[Mention, float] = defaultdict(float)
        for relation in relations:
            for end in relation.subject, relation.object:
                best[end] = max(best[end], relation.score)
        mentions = without_overlaps(replace(m, score=score) for m, score in best.items())
        kept = {replace(mention, score=1.0): mention for mention in mentions}
        among = (
            replace(r, subject=kept[r.subject], object=kept[r.object])
            for r in relations
            if r.subject in kept and r.object in kept
        )
        return replace(document, mentions=mentions, relations=tuple(among))

    def relate(self, document: Document) -> Document:
        words = Words(document)
        relations = self._relations(words, place(words, document.mentions))
        return replace(document, relations=tuple(relations))

    def _relations(self, words: Words, given: Sequence[Placed] | None) -> list[Relation]:
        spellings = self._reader.spellings(words)
        best: dict[Relation, float] = defaultdict(float)
        for window in self._reader.windows(words):
            mentions = None if given is None else _within(window, given)
            if mentions is None or len(mentions) > 1:
                ground = Grounder(words, spellings, window, mentions)
                for triplet, score in self._generate(self._reader.text(words, window)).items():
                    if score >= LEAST_SCORE and (relation := ground(triplet)):
                        best[relation] = max(best[relation], score)
        return [replace(relation, score=round(score, 4)) for relation, score in best.items()]

    @torch.inference_mode()
    def _generate(self, text: str) -> dict[Triplet, float]:
        """Each triplet's score is the share of the beams' probability that holds it."""
        ids = torch.tensor([self._reader.encode(text)], device=self._network.device)
        output = self._network.generate(ids, return_dict_in_generate=True, output_scores=True)
        if self._reader.tokenizer.eos_token_id not in output.sequences[0, 1:]:
            log.warning("Relations may be missing: the output for %r was cut off.", text[:40] + "…")
        shares = output.sequences_scores.softmax(0).tolist() if len(output.sequences) > 1 else [1.0]
        scores: dict[Triplet, float] = defaultdict(float)
        for sequence, share in zip(output.sequences.tolist(), shares, strict=True):
            for triplet in parse(self._reader.decode(sequence)):
                scores[triplet] += share
        return scores


@dataclass(frozen=True)
class Example:
    weight: float
    ids: list[int]
    target: list[int]


class RebelLoss(nn.Module):
    def __init__(self, generator: Any) -> None:
        super().__init__()
        self.generator = generator

    def forward(self, batch: Sequence[Example]) -> Tensor:
        def padded(rows: Iterable[list[int]], filler: int) -> Tensor:
            return pad_sequence(list(map(torch.tensor, rows)), True, filler).to(
                self.generator.device
            )

        targets = padded((example.target for example in batch), _IGNORED)
        real = targets != _IGNORED
        # Most of a batch of targets is padding, and the vocabulary is the costliest layer.
        vocabulary = self.generator.get_output_embeddings()
        with vocabulary.register_forward_pre_hook(lambda _, states: states[0][real]):
            logits = self.generator(
                padded((example.ids for example in batch), self.generator.config.pad_token_id),
                attention_mask=padded(([1] * len(example.ids) for example in batch), 0),
                decoder_input_ids=self.generator.prepare_decoder_input_ids_from_labels(targets),
                use_cache=False,
            ).logits
        losses = nn.functional.cross_entropy(logits, targets[real], reduction="none")
        return (losses * losses.new_tensor([e.weight for e in batch for _ in e.target])).mean()


class RebelLearner:
    def __init__(self, recipe: Recipe, start: Path | None) -> None:
        self._settings = settings = recipe.model_settings(Settings)
        generator, tokenizer = load_encoder(
            str(start or recipe.encoder),
            AutoModelForSeq2SeqLM,
            dropout=settings.dropout,  # BART's name for it, and then T5's.
            dropout_rate=settings.dropout,
        )
        config = generator.config
        config.gutbrain_window = min(settings.window, longest_input(config))
        self._reader = Reader(tokenizer, config.gutbrain_window)
        if len(tokenizer) > generator.get_input_embeddings().num_embeddings:
            generator.resize_token_embeddings(len(tokenizer))
        self._longest = min(settings.most_generated, longest_input(config))
        # A checkpoint's own settings may forbid repeats, of which triplets are full.
        generator.generation_config = GenerationConfig(  # type: ignore[no-untyped-call]
            num_beams=settings.beams,
            # As in REBEL's code. A beam's score is then its log probability.
            **({"length_penalty": 0.0} if settings.beams > 1 else {}),
            num_return_sequences=settings.beams,
            max_new_tokens=self._longest,
            decoder_start_token_id=config.decoder_start_token_id,
            eos_token_id=tokenizer.eos_token_id,
            pad_token_id=tokenizer.pad_token_id,
        )
        self.dropped: Counter[str] = Counter()
        self.network = RebelLoss(generator)
        self.encoder = generator

    def examples(self, document: Document, weight: float) -> list[Example]:
        relations = teachable(document, self._settings.most_relations, self.dropped)
        if not relations:
            return []
        relations.sort(key=lambda r: (r.subject.position, r.object.position))
        words = Words(document)
        mentions = place(words, {end for r in relations for end in (r.subject, r.object)})
        examples = []
        taught: set[Relation] = set()
        for window in self._reader.windows(words):
            texts = {
                m.mention: self._reader.text(words, range(m.first, m.past))
                for m in _within(window, mentions)
            }
            triplets = {
                r: Triplet(texts[s], s.label, r.predicate, texts[o], o.label)
                for r in relations
                if (s := r.subject) in texts and (o := r.object) in texts
            }
            taught.update(triplets)
            target = self._target(list(dict.fromkeys(triplets.values())))
            ids = self._reader.encode(self._reader.text(words, window))
            examples.append(Example(weight, ids, target))
        self.dropped.update(
            "relation's entities share no window" for r in relations if r not in taught
        )
        return examples

    def _target(self, triplets: list[Triplet]) -> list[int]:
        while len(ids := self._reader.encode(linearise(triplets))) > self._longest and triplets:
            self.dropped["relation is past the longest output"] += 1
            triplets = triplets[:-1]
        return ids

    def save(self, folder: Path) -> None:
        self.network.generator.save_pretrained(folder)
        self._reader.tokenizer.save_pretrained(folder)
