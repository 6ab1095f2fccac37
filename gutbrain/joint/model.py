"""Decoding, which is the same whether torch or onnxruntime runs the network."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from gutbrain.document import Document, Mention, Relation, without_overlaps
from gutbrain.joint.arrays import Array, Inputs, Part
from gutbrain.joint.lexicon import Lexicon
from gutbrain.joint.pairs import LEGAL, candidate_pairs
from gutbrain.joint.spans import Matches, candidate_spans, encoder_inputs
from gutbrain.machine import allowed_cores
from gutbrain.schema import LABELS, PREDICATES
from gutbrain.text.subwords import Subwords
from gutbrain.text.words import Words

# Below these scores, far under any useful threshold, an annotation is not kept at all.
_LEAST_MENTION = 0.2
_LEAST_RELATION = 0.02
# First words, or pairs, per call of a head. It bounds the memory that a long text needs.
_BLOCK = 512
# Abstracts are read one to a core, but a long text gets a core for each so many words.
_WORDS_PER_CORE = 2000


class JointModel:
    def __init__(self, folder: Path, parts: tuple[Part, Part, Part]) -> None:
        self._encode, self._classify_spans, self._classify_pairs = parts
        self._lexicon = Lexicon.load(folder / "lexicon.json")
        window = json.loads((folder / "joint.json").read_bytes())["window"]
        self._subwords = Subwords(Tokenizer.from_file(str(folder / "tokenizer.json")), window)

    def annotate(self, document: Document) -> Document:
        words = Words(document)
        if not words:
            return replace(document, mentions=(), relations=())
        matches = self._lexicon.matches(words)
        states = self._states(words, matches)
        mentions = tuple(self._mentions(words, matches, states))
        return replace(
            document, mentions=mentions, relations=self._relations(words, states, mentions)
        )

    def relate(self, document: Document) -> Document:
        words = Words(document)
        if not words or len(document.mentions) < 2:
            return replace(document, relations=())
        relations = self._relations(words, self.word_states(words), document.mentions)
        return replace(document, relations=relations)

    def word_states(self, words: Words) -> Array:
        """The encoder's vector for each of one or more words."""
        return self._states(words, self._lexicon.matches(words))

    def _states(self, words: Words, matches: Matches) -> Array:
        inputs = encoder_inputs(words, matches, self._subwords)
        cores = min(allowed_cores(), len(words) // _WORDS_PER_CORE)
        if cores < 2:
            return np.concatenate(list(map(self._encode, inputs)))
        with ThreadPoolExecutor(cores) as pool:
            rows = chain.from_iterable(pool.map(self._encode, inputs))
            first = next(rows)
            # Filled in place: joining the windows afterwards would hold the states twice.
            return np.fromiter(chain([first], rows), (first.dtype, len(first)), len(words))

    def _mentions(self, words: Words, matches: Matches, states: Array) -> Iterator[Mention]:
        spans, chances = self._likely_spans(words, matches, states)
        candidates = {
            words.mention(first, past, LABELS[row.argmax()], float(row.max())): row
            for (first, past), row in zip(spans.tolist(), chances, strict=True)
        }
        chosen = without_overlaps(candidates)
        # Annotators give a string one label throughout an abstract, so its repeats vote.
        votes: dict[str, Array] = defaultdict(lambda: np.zeros(len(LABELS)))
        for mention in chosen:
            votes[mention.text.lower()] += candidates[mention]
        for mention in chosen:
            tally = votes[mention.text.lower()]
            score = candidates[mention].sum() * tally.max() / tally.sum()
            yield replace(mention, label=LABELS[tally.argmax()], score=round(float(score), 4))

    def _likely_spans(self, words: Words, matches: Matches, states: Array) -> tuple[Array, Array]:
        """The spans that may be mentions, and each one's chance of each label."""
        spans, chances = [], []
        for candidates in candidate_spans(words, matches, _BLOCK):
            ranges, features = candidates["ranges"], candidates["features"]
            low, high = ranges.min(), ranges.max()
            inputs = {"states": states[low:high], "ranges": ranges - low, "features": features}
            logits = self._classify_spans(inputs)
            odds = np.exp(logits - logits.max(-1, keepdims=True))
            labelled = (odds / odds.sum(-1, keepdims=True))[:, :-1]
            likely = labelled.max(-1) >= _LEAST_MENTION
            spans.append(ranges[likely])
            chances.append(labelled[likely])
        return np.concatenate(spans), np.concatenate(chances)

    def _relations(
        self, words: Words, states: Array, given: Sequence[Mention]
    ) -> tuple[Relation, ...]:
        placed = {m: span for m in given if (span := words.span(m))[0] < span[1]}
        mentions = sorted(placed, key=lambda mention: mention.position)
        if len(mentions) < 2:
            return ()
        labels = np.array([LABELS.index(mention.label) for mention in mentions])
        confidence = np.array([mention.score for mention in mentions])
        described, pairs = candidate_pairs(words, np.array([placed[m] for m in mentions]), labels)
        relations = []
        for start in range(0, len(pairs["ends"]), _BLOCK):
            some = {key: array[start : start + _BLOCK] for key, array in pairs.items()}
            s, o = some["ends"].T
            logits = self._classify_pairs(_cropped(states, described, some))
            chances = 0.5 + 0.5 * np.tanh(logits / 2)
            # The head has learned the chance of a relation given that both mentions are right.
            scores = (
                chances * LEGAL[labels[s], labels[o]] * (confidence[s] * confidence[o])[:, None]
            )
            relations += [
                Relation(
                    mentions[s[i]], PREDICATES[p], mentions[o[i]], round(float(scores[i, p]), 4)
                )
                for i, p in np.argwhere(scores >= _LEAST_RELATION)
            ]
        return tuple(relations)


def _cropped(states: Array, mentions: Inputs, pairs: Inputs) -> Inputs:
    """The pair head's input, with only the stretch of text and of mentions that these pairs use."""
    lists = mentions["lists"][pairs["ends"]]
    used = slice(lists.min(), lists.max())
    ranges = mentions["ranges"][used]
    low, high = ranges.min(), ranges.max()
    return {
        "states": states[low:high],
        "ranges": ranges - low,
        "lists": mentions["lists"][used] - used.start,
        "mention_features": mentions["mention_features"][used],
        "ends": pairs["ends"] - used.start,
        "gaps": pairs["gaps"] - low,
        "features": pairs["features"],
    }
