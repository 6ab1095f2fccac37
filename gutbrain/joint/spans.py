"""The encoder's input, and the candidate spans."""

from collections.abc import Iterator, Mapping

import numpy as np

from gutbrain.joint.arrays import Array, Inputs, features
from gutbrain.joint.lexicon import Entry
from gutbrain.text.subwords import Subwords
from gutbrain.text.words import Words

WIDEST = 12
WORD_FEATURES = 6
SPAN_FEATURES = 5

Matches = Mapping[tuple[int, int], Entry]


def encoder_inputs(words: Words, matches: Matches, subwords: Subwords) -> Iterator[Inputs]:
    """One input per window. Their word states, end to end, are the document's."""
    described = _word_features(words, matches)
    for (seen, owned), ids, bounds in subwords.passages(words):
        per_subword = np.repeat(described[seen.start : seen.stop], np.diff(bounds), axis=0)
        yield {
            "ids": np.array(ids, np.int64),
            "features": np.pad(per_subword, ((bounds[0], len(ids) - bounds[-1]), (0, 0))),
            "bounds": np.array(
                bounds[owned.start - seen.start : owned.stop - seen.start + 1], np.int64
            ),
        }


def _word_features(words: Words, matches: Matches) -> Array:
    """What an uncased encoder cannot see, and the lexicon's best match at each word."""
    label, rate, support = np.zeros((3, len(words)), np.int64)
    ranked = sorted(
        matches.items(), key=lambda match: (match[1].rate > 0, match[0][1] - match[0][0])
    )
    for (first, past), entry in ranked:
        label[first:past] = 2 * entry.label + 2
        label[first] -= 1
        rate[first:past] = entry.rate + 1
        support[first:past] = entry.support + 1
    in_title = [location == "title" for location in words.locations]
    return features(list(map(_case, words.texts)), words.glued, in_title, label, rate, support)


def _case(word: str) -> int:
    """Zero is left for the encoder's special tokens."""
    if word.islower():
        return 1
    if word.isupper():
        return 2
    if word.istitle():
        return 3
    return 4 if word.lower() != word else 5


def candidate_spans(words: Words, matches: Matches, block: int) -> Iterator[Inputs]:
    """Every span of up to WIDEST words within a sentence, for `block` first words at a time."""
    sentences = np.array([*words.sentences, *[-1] * WIDEST])
    ahead = np.lib.stride_tricks.sliding_window_view(sentences, WIDEST)[: len(words)]
    within = ahead == ahead[:, :1]
    known = np.zeros((len(words), WIDEST, 3), np.int8)
    for (start, end), entry in matches.items():
        known[start, end - start - 1] = entry.label + 1, entry.rate + 1, entry.support + 1
    glued = np.array([*words.glued, False])
    for start in range(0, len(words), block):
        rows, extra = np.nonzero(within[start : start + block])
        first, past = start + rows, start + rows + extra + 1
        label, rate, support = known[first, extra].T
        cuts = 2 * glued[first] + glued[past]
        entries = 6 * label + rate, 6 * label + support, 6 * rate + support
        yield {"ranges": np.stack([first, past], -1), "features": features(extra, cuts, *entries)}
