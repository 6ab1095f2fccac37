"""Hugging Face token classification, with BIO tags on scispaCy's tokens (Graphwise, section 4)."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import torch
from numpy.typing import NDArray
from scispacy.custom_tokenizer import combined_rule_tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForTokenClassification

from gutbrain.document import Document, Mention
from gutbrain.text.subwords import Passage, Subwords
from gutbrain.text.words import Splitter, Words
from gutbrain.training.encoders import load_encoder, longest_input
from gutbrain.training.placing import TAGS, bio_tags, place_mentions
from gutbrain.training.recipe import Count, Recipe, Section

_INSIDE = np.array([tag.startswith("I-") for tag in TAGS])
#: _MAY_FOLLOW[previous, next]: an I tag only continues its own label.
_MAY_FOLLOW = np.array([[b[0] != "I" or a[2:] == b[2:] for b in TAGS] for a in TAGS])


class Settings(Section, frozen=True):
    window: Count


def scispacy_splitter() -> Splitter:
    """The tokenizer of `en_core_sci_sm`, which needs none of that package's weights."""
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # From its patterns.
        tokenize = combined_rule_tokenizer(spacy.blank("en"))
    return lambda text: ((t.idx, t.idx + len(t)) for t in tokenize(text) if not t.is_space)


def _first_subwords(passage: Passage) -> list[int]:
    """A word is tagged at its first subword."""
    seen, owned = passage.window
    return passage.bounds[owned.start - seen.start : owned.stop - seen.start]


class Tagger:
    def __init__(self, folder: Path, device: str) -> None:
        network, tokenizer = load_encoder(str(folder), AutoModelForTokenClassification)
        self._network = network.to(device).eval()
        self._subwords = Subwords(tokenizer.backend_tokenizer, network.config.gutbrain_window)
        self._split = scispacy_splitter()

    def annotate(self, document: Document) -> Document:
        words = Words(document, self._split)
        return replace(
            document, mentions=tuple(self._mentions(words)) if words else (), relations=()
        )

    def _mentions(self, words: Words) -> Iterator[Mention]:
        scores = np.concatenate([self._log_chances(p) for p in self._subwords.passages(words)])
        if 0 < (title := words.locations.count("title")) < len(words):
            scores[title, _INSIDE] = -np.inf
        tags = best_tags(scores)
        chances = np.exp(scores[np.arange(len(tags)), tags])
        starts = np.flatnonzero(~_INSIDE[tags]).tolist()
        for first, past in zip(starts, [*starts[1:], len(tags)], strict=True):
            if label := TAGS[tags[first]][2:]:
                yield words.mention(first, past, label, round(float(chances[first:past].min()), 4))

    @torch.inference_mode()
    def _log_chances(self, passage: Passage) -> Any:
        logits = self._network(torch.tensor([passage.ids], device=self._network.device)).logits
        return logits[0, _first_subwords(passage)].log_softmax(-1).cpu().numpy()


def best_tags(scores: NDArray[np.float32]) -> NDArray[np.int64]:
    """The well-formed BIO sequence with the highest total of `scores[word, tag]`, by Viterbi."""
    totals = np.where(_INSIDE, -np.inf, scores[0])
    came_from = []
    for row in scores[1:]:
        options = np.where(_MAY_FOLLOW, totals[:, None], -np.inf)
        came_from.append(options.argmax(0))
        totals = options.max(0) + row
    tags = [totals.argmax()]
    for previous in reversed(came_from):
        tags.append(previous[tags[-1]])
    return np.array(tags[::-1])


@dataclass(frozen=True)
class Example:
    ids: Tensor
    tags: Tensor
    #: The tier's weight at each tagged subword, and zero elsewhere.
    weights: Tensor


class TaggerLoss(nn.Module):
    def __init__(self, classifier: Any) -> None:
        super().__init__()
        self.classifier = classifier

    def forward(self, batch: Sequence[Example]) -> Tensor:
        rows = ((e.ids, torch.ones_like(e.ids), e.tags, e.weights) for e in batch)
        ids, mask, tags, weights = (
            pad_sequence(list(column), batch_first=True).to(self.classifier.device)
            for column in zip(*rows, strict=True)
        )
        logits = self.classifier(ids, attention_mask=mask).logits
        losses = nn.functional.cross_entropy(logits.transpose(1, 2), tags, reduction="none")
        return (losses * weights).sum() / weights.count_nonzero()


class TaggerLearner:
    def __init__(self, recipe: Recipe, start: Path | None) -> None:
        window = recipe.model_settings(Settings).window
        classifier, self._tokenizer = load_encoder(
            str(start or recipe.encoder),
            AutoModelForTokenClassification,
            id2label=dict(enumerate(TAGS)),
            label2id={tag: index for index, tag in enumerate(TAGS)},
        )
        config = classifier.config
        config.gutbrain_window = min(window, longest_input(config))
        self._subwords = Subwords(self._tokenizer.backend_tokenizer, config.gutbrain_window)
        self._split = scispacy_splitter()
        self.dropped: Counter[str] = Counter()
        self.network = TaggerLoss(classifier)
        self.encoder = classifier.base_model

    def examples(self, document: Document, weight: float) -> list[Example]:
        words = Words(document, self._split)
        word_tags = torch.from_numpy(bio_tags(place_mentions(words, self.dropped), len(words)))
        examples = []
        for passage in self._subwords.passages(words):
            ids, tagged = torch.tensor(passage.ids), _first_subwords(passage)
            tags, weights = torch.zeros_like(ids), torch.zeros(len(ids))
            tags[tagged], weights[tagged] = word_tags[list(passage.window.owned)], weight
            examples.append(Example(ids, tags, weights))
        return examples

    def save(self, folder: Path) -> None:
        self.network.classifier.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
