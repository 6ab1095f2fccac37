"""GLiNER (Zaratiana et al., 2024), through the `gliner` package.

The package cuts off text past its limits, so it is only ever given windows that fit.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from gliner import GLiNER
from torch import Tensor, nn
from transformers import AutoConfig
from transformers.utils.hub import cached_file

from gutbrain.document import Document, Mention, without_overlaps
from gutbrain.errors import GutbrainError
from gutbrain.schema import LABELS
from gutbrain.text.windows import Window, windows
from gutbrain.text.words import Words
from gutbrain.training.encoders import fetching, longest_input
from gutbrain.training.placing import place_mentions
from gutbrain.training.recipe import Count, Recipe, Section, Share

#: GLiNER reads the labels as text, and "DDF" would mean nothing to it.
_PROMPTS = {label: "disease, disorder or finding" if label == "DDF" else label for label in LABELS}
_LABELS = {prompt: label for label, prompt in _PROMPTS.items()}
_LEAST_SCORE = 0.1
_LONGEST_WORD = 32


class Settings(Section, frozen=True):
    window: Count = 384
    #: These three shape a GLiNER built on a bare encoder. A checkpoint brings its own.
    hidden_size: Count = 256
    max_width: Count = 12
    dropout: Share = 0.1


class _Reader:
    """Text as a given GLiNER's own words, in windows within both of its limits."""

    def __init__(self, gliner: Any) -> None:
        self._processor = gliner.data_processor
        self._tokenizer = self._processor.transformer_tokenizer
        prompt = self._processor.tokenize_inputs([[]], [list(_LABELS)])["input_ids"].shape[1]
        longest = min(self._tokenizer.model_max_length, longest_input(gliner.config.encoder_config))
        # A word has at least one subword, so this also keeps to the limit on words.
        self._room = min(gliner.config.max_len, longest - prompt)
        #: Checkpoints such as NuNER Zero label single words, which are then joined.
        self.word_by_word = gliner.config.max_width == 1

    def words(self, document: Document) -> Words:
        return Words(document, lambda text: (w[1:] for w in self._processor.words_splitter(text)))

    def windows(self, words: Words) -> Iterator[tuple[Window, list[str]]]:
        if not words:
            return
        texts = [word[:_LONGEST_WORD] for word in words.texts]
        encoded = self._tokenizer(
            texts, is_split_into_words=True, add_special_tokens=False, verbose=False
        )
        pieces = Counter(encoded.word_ids())
        # A word with no subword, such as a zero-width space, would shift those after it.
        texts = [text if pieces[i] else "." for i, text in enumerate(texts)]
        costs = [pieces[i] or 2 for i in range(len(texts))]
        for window in windows(words.sentences, costs, self._room):
            yield window, texts[window.seen.start : window.seen.stop]


class Gliner:
    def __init__(self, folder: Path, device: str) -> None:
        self._gliner = _checkpoint(str(folder)).to(device).eval()
        self._reader = _Reader(self._gliner)

    def annotate(self, document: Document) -> Document:
        words = self._reader.words(document)
        spans = sorted(self._spans(words))
        if self._reader.word_by_word:
            spans = _joined(spans, words)
        mentions = (
            words.mention(first, past, label, round(score, 4))
            for first, past, label, score in spans
            if words.locations[first] == words.locations[past - 1]
        )
        return replace(document, mentions=without_overlaps(mentions), relations=())

    def _spans(self, words: Words) -> Iterator["_Span"]:
        for (seen, owned), texts in self._reader.windows(words):
            batch = self._gliner.collate_batch(
                [{"tokenized_text": texts, "ner": None}], list(_LABELS)
            )
            output = self._gliner.run_batch(batch, _LEAST_SCORE)
            for span in self._gliner.decode_batch(output, batch, _LEAST_SCORE)[0]:
                if (first := seen.start + span.start) in owned:
                    yield first, seen.start + span.end + 1, _LABELS[span.entity_type], span.score


_Span = tuple[int, int, str, float]


def _joined(spans: Sequence[_Span], words: Words) -> list[_Span]:
    """Join neighbouring words of one label. A doubtful word does not join a confident one."""
    joined: list[_Span] = []
    for first, past, label, score in spans:
        if joined:
            start, end, last_label, last_score = joined[-1]
            touch = end == first and words.locations[start] == words.locations[first]
            if touch and label == last_label and (score >= 0.5) == (last_score >= 0.5):
                joined[-1] = start, past, label, min(score, last_score)
                continue
        joined.append((first, past, label, score))
    return joined


@dataclass(frozen=True)
class Example:
    weight: float
    #: GLiNER's record. Its spans count words, and include their end.
    record: dict[str, Any]


def _cross_entropy(logits: Tensor, labels: Tensor, *_: object, **__: object) -> Tensor:
    """The package's default loss, but from the logits.

    Its own clamps the probabilities, which leaves a confident mistake with no gradient: a label
    that has sunk too low never comes back.
    """
    return nn.functional.binary_cross_entropy_with_logits(
        logits.float(), labels.float(), (labels >= 0).float(), reduction="none"
    )


class GlinerLoss(nn.Module):
    def __init__(self, gliner: Any) -> None:
        super().__init__()
        self.gliner = gliner
        gliner.model._loss = _cross_entropy
        self._collate = gliner.data_collator_class(
            gliner.config, data_processor=gliner.data_processor, prepare_labels=True
        )

    def forward(self, batch: Sequence[Example]) -> Tensor:
        # The package sums its loss over a batch, so each weight gets a batch of its own.
        by_weight = defaultdict(list)
        for example in batch:
            by_weight[example.weight].append(example.record)
        losses = [weight * self._loss(records) for weight, records in by_weight.items()]
        return torch.stack(losses).sum() / len(batch)

    def _loss(self, records: list[dict[str, Any]]) -> Any:
        inputs = self._collate(records, entity_types=[list(_LABELS)] * len(records))
        device = self.gliner.device
        moved = {k: v.to(device) if isinstance(v, Tensor) else v for k, v in inputs.items()}
        return self.gliner(**moved).loss


class GlinerLearner:
    def __init__(self, recipe: Recipe, start: Path | None) -> None:
        settings = recipe.model_settings(Settings)
        name = str(start or recipe.encoder)
        if _config_file(name):
            gliner = _checkpoint(name)
        elif any(stage.epochs for stage in recipe.stages):
            gliner = _on_bare_encoder(name, settings)
        else:
            raise GutbrainError(
                f"cannot load {name} as a GLiNER checkpoint, which zero-shot use needs"
            )
        gliner.config.max_len = settings.window
        self._reader = _Reader(gliner)
        self.dropped: Counter[str] = Counter()
        self.network = GlinerLoss(gliner)
        self.encoder = gliner.model.token_rep_layer.bert_layer

    def examples(self, document: Document, weight: float) -> list[Example]:
        words = self._reader.words(document)
        word_by_word = self._reader.word_by_word
        widest = None if word_by_word else self.network.gliner.config.max_width
        spans: list[tuple[int, int, Mention]] = []
        for mention, (first, past) in place_mentions(words, self.dropped, widest).items():
            ends = [(i, i) for i in range(first, past)] if word_by_word else [(first, past - 1)]
            spans += [(start, end, mention) for start, end in ends]
        examples = []
        for (seen, _), texts in self._reader.windows(words):
            ner = [
                (first - seen.start, last - seen.start, _PROMPTS[mention.label])
                for first, last, mention in spans
                if first in seen and last in seen
            ]
            examples.append(Example(weight, {"tokenized_text": texts, "ner": ner}))
        return examples

    def save(self, folder: Path) -> None:
        self.network.gliner.save_pretrained(folder, safe_serialization=True)


def _config_file(name: str) -> str | None:
    """None for a bare encoder."""
    try:
        return cached_file(name, "gliner_config.json")
    except (OSError, ValueError):
        return None


def _checkpoint(name: str) -> Any:
    with fetching(name):
        config = json.loads(Path(_config_file(name) or name).read_bytes())
        encoder = config.get("encoder_config") or _encoder_config(config["model_name"]).to_dict()
        _refuse_code(name, encoder)
        return GLiNER.from_pretrained(name)


def _on_bare_encoder(name: str, settings: Settings) -> Any:
    with fetching(name):
        _refuse_code(name, _encoder_config(name).to_dict())
        shape = {key: getattr(settings, key) for key in ("hidden_size", "max_width", "dropout")}
        return GLiNER.from_config({"model_name": name, **shape})


def _encoder_config(name: str) -> Any:
    return AutoConfig.from_pretrained(name, trust_remote_code=False)


def _refuse_code(name: str, encoder_config: dict[str, Any]) -> None:
    """The package would run an encoder's own Python code without asking."""
    if encoder_config.get("auto_map"):
        raise GutbrainError(
            f"{name}: its encoder brings code of its own, which gutbrain will not run"
        )
