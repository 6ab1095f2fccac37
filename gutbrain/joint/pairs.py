"""The candidate mention pairs, and what their layout in the text says."""

from collections.abc import Sequence

import numpy as np

from gutbrain.joint.arrays import Array, Inputs, bucket, features
from gutbrain.schema import LABELS, PREDICATES, TRIPLES
from gutbrain.text.words import Words

MOST_SENTENCES_APART = 3
# These two keep the work linear in a sentence that lists hundreds of taxa.
MOST_MENTIONS_APART = 32
_LONGEST_LIST = 64
MENTION_FEATURES = 7
PAIR_FEATURES = 12

#: LEGAL[subject label, object label, predicate]
LEGAL = np.array([[[(s, p, o) in TRIPLES for p in PREDICATES] for o in LABELS] for s in LABELS])

_JOINERS = frozenset(", ( ) [ ] / & ; . - and or nor as well the a an spp sp".split())
_WORD_GAPS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 80)
_COUNTS = (1, 2, 3, 4, 6, 9, 14)


def candidate_pairs(words: Words, spans: Array, labels: Array) -> tuple[Inputs, Inputs]:
    """Describe mentions, given in reading order, and each pair of them that could be related."""
    first, past = spans.T
    sentence = np.array(words.sentences)[first]
    strings = [" ".join(words.texts[a:b]).lower() for a, b in spans]
    _, earliest, string = np.unique(strings, return_index=True, return_inverse=True)

    # A relation to one item of a list usually holds for all, so pairs are also seen list to list.
    group = np.cumsum(_starts_list(words, spans, labels)) - 1
    head, tail = np.searchsorted(group, group), np.searchsorted(group, group, "right")
    index = np.arange(len(spans))
    mentions = {
        "ranges": spans,
        "lists": np.stack([head, tail], axis=-1),
        "mention_features": features(
            labels,
            2 * (index == head) + (index == tail - 1),
            bucket(tail - head, _COUNTS),
            _bracketing(words, spans),
            bucket(np.bincount(string)[string], _COUNTS),
            earliest[string] == index,
            np.minimum(sentence, 4) + 5 * np.minimum(words.sentences[-1] - sentence, 2),
        ),
    }

    s, o = _near(sentence, labels)
    left, right = np.minimum(s, o), np.maximum(s, o)
    side = np.sign(o - s)
    listed = group[s] == group[o]
    gap_start = np.where(listed, past[left], past[tail[left] - 1])
    gap_end = np.maximum(gap_start, np.where(listed, first[right], first[head[right]]))
    distance = np.maximum(first[right] - past[left], 0) + 1
    lists_before = np.cumsum(
        np.eye(len(LABELS), dtype=np.int64)[labels] * (index == head)[:, None], 0
    )
    between = np.maximum(lists_before[np.maximum(head[right] - 1, 0)] - lists_before[left], 0)
    rivals = [np.minimum(between[np.arange(len(s)), labels[end]], 3) for end in (s, o)]
    marks = [_count_before(words, mark) for mark in (",", ";:")]
    commas, stops = (np.minimum(mark[gap_end] - mark[gap_start], 3) for mark in marks)
    _, same_strings = np.unique(string[s] * len(spans) + string[o], return_inverse=True)
    closest = np.full(len(s), len(words) + 1)
    np.minimum.at(closest, same_strings, distance)
    apart = sentence[o] - sentence[s]
    together = np.bincount(same_strings, apart == 0, len(s))[same_strings].astype(np.int64)
    label_pair = labels[s] * len(LABELS) + labels[o]
    pairs = {
        "ends": np.stack([s, o], axis=-1),
        "gaps": np.stack([gap_start, gap_end], axis=-1),
        "features": features(
            label_pair,
            bucket(side * distance, _WORD_GAPS),
            bucket(side * (gap_end - gap_start + 1), _WORD_GAPS),
            bucket(apart, _COUNTS),
            bucket(o - s, _COUNTS),
            bucket(group[o] - group[s], _COUNTS),
            8 * rivals[0] + 2 * rivals[1] + (side > 0),
            4 * commas + stops,
            string[s] == string[o],
            2 * (distance == closest[same_strings]) + (apart == 0),
            2 * np.minimum(together, 3) + (apart == 0),
            2 * (sentence[left] == 0) + (apart == 0),
        ),
    }
    return mentions, pairs


def _near(sentence: Array, labels: Array) -> tuple[Array, Array]:
    """The subjects and objects of the legal pairs that are close enough."""
    steps = np.arange(-MOST_MENTIONS_APART, MOST_MENTIONS_APART + 1)
    reach = np.arange(len(labels))[:, None] + steps[steps != 0]
    s, column = np.nonzero((reach >= 0) & (reach < len(labels)))
    o = reach[s, column]
    close = abs(sentence[s] - sentence[o]) <= MOST_SENTENCES_APART
    keep = close & LEGAL.any(-1)[labels[s], labels[o]]
    return s[keep], o[keep]


def _starts_list(words: Words, spans: Array, labels: Array) -> list[bool]:
    starts, head = [True], 0
    for i in range(1, len(spans)):
        gap = words.texts[spans[i - 1, 1] : spans[i, 0]]
        starts.append(
            not gap
            or i - head == _LONGEST_LIST
            or labels[i] != labels[i - 1]
            or words.sentences[spans[i, 0]] != words.sentences[spans[i - 1, 0]]
            or not _JOINERS.issuperset(map(str.lower, gap))
        )
        head = i if starts[i] else head
    return starts


def _bracketing(words: Words, spans: Array) -> Sequence[int]:
    """Whether a mention is in brackets, fills them like an abbreviation, or precedes them."""
    depth = _count_before(words, "([") - _count_before(words, ")]")
    opening = np.searchsorted(words.sentences, words.sentences)
    padded = [*words.texts, ""]
    return [
        4 * (depth[a] > depth[opening[a]])
        + 2 * (padded[a - 1] + padded[b] == "()")
        + (padded[b] == "(")
        for a, b in spans
    ]


def _count_before(words: Words, symbols: str) -> Array:
    wanted = set(symbols)
    return np.cumsum([0, *(word in wanted for word in words.texts)])
