"""Annotated mentions as spans of words."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from gutbrain.document import Mention
from gutbrain.schema import LABELS
from gutbrain.text.words import Words

TAGS = ("O", *(f"{part}-{label}" for label in LABELS for part in "BI"))


def place_mentions(
    words: Words, dropped: Counter[str], widest: int | None = None, within_sentence: bool = False
) -> dict[Mention, tuple[int, int]]:
    """The words of each mention, in reading order and without overlaps.

    Those that a model with these limits could not give back exactly are counted in `dropped`.
    They stay in the result where they can: a near miss teaches more than a hole.
    """
    placed = {}
    reached = 0
    for mention in sorted(words.document.mentions, key=lambda mention: mention.position):
        first, past = words.span(mention)
        if first < reached:
            dropped["entity shares a word with another"] += 1
            continue
        if first == past or words.mention(first, past, mention.label).position != mention.position:
            dropped["entity does not end at word boundaries"] += 1
        elif widest and past - first > widest:
            dropped[f"entity has over {widest} words"] += 1
        elif within_sentence and words.sentences[first] != words.sentences[past - 1]:
            dropped["entity crosses a sentence end"] += 1
        if first < past:
            placed[mention], reached = (first, past), past
    return placed


def bio_tags(placed: Mapping[Mention, tuple[int, int]], length: int) -> NDArray[np.int64]:
    """Each word's index in TAGS."""
    tags = np.zeros(length, np.int64)
    for mention, (first, past) in placed.items():
        tags[first:past] = TAGS.index(f"I-{mention.label}")
        tags[first] = TAGS.index(f"B-{mention.label}")
    return tags
