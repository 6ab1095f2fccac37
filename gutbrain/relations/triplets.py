"""Graphwise's typed linearisation of relations, and the way back from generated text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gutbrain.schema import LABELS, PREDICATES

MARKERS = ("<triplet>", "<subj>", "<rel>")


class Triplet(NamedTuple):
    head: str
    head_label: str
    predicate: str
    tail: str
    tail_label: str


def linearise(triplets: Iterable[Triplet]) -> str:
    return " ".join(
        f"<triplet> {t.head} %{t.head_label}% <subj> {t.predicate} <rel> {t.tail} %{t.tail_label}%"
        for t in triplets
    )


def squeezed(text: str) -> str:
    """Tokenizers do not give spaces back as they were, and some not letter case."""
    return "".join(text.split()).casefold()


_LABELS = {squeezed(label): label for label in LABELS}
_PREDICATES = {squeezed(predicate): predicate for predicate in PREDICATES}
# A mention may hold a `%` too, so the label is between the last two.
_TYPED = re.compile(r"(.+)%([^%]+)%")


def parse(text: str) -> list[Triplet]:
    """The well-formed triplets, each once, with their mentions squeezed. The rest is skipped."""
    triplets = []
    for part in squeezed(text).split("<triplet>"):
        subject, _, rest = part.partition("<subj>")
        name, _, object_ = rest.partition("<rel>")
        head, tail = _typed(subject), _typed(object_)
        if head and tail and name in _PREDICATES:
            triplets.append(Triplet(*head, _PREDICATES[name], *tail))
    return list(dict.fromkeys(triplets))


def _typed(text: str) -> tuple[str, str] | None:
    match = _TYPED.fullmatch(text)
    if match and match[2] in _LABELS and not any(marker in text for marker in MARKERS):
        return match[1], _LABELS[match[2]]
    return None
