"""Mention replacement: an abstract retold with other abstracts' terms, so context must be read."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate

from gutbrain.document import LOCATIONS, Document, Mention, without_overlaps


class Swapper:
    def __init__(self, corpus: Iterable[tuple[Document, float]]) -> None:
        donors = defaultdict(list)
        for document, weight in corpus:
            for kind, text in dict.fromkeys((_kind(m), m.text) for m in document.mentions):
                if "<" not in text:
                    donors[kind].append((text, document.id, weight))
        # Squared, or the low tiers' many mistakes would be copied into the experts' abstracts.
        self._donors = {
            kind: (terms, list(accumulate(weight**2 for *_, weight in terms)))
            for kind, terms in donors.items()
        }

    def swap(self, document: Document, share: float) -> tuple[Document, set[str]]:
        """`document` with about `share` of its terms replaced throughout, and the donors' ids."""
        mentions = without_overlaps(document.mentions)
        terms, donors = {}, set()
        for kind, text in dict.fromkeys((_kind(m), m.text) for m in mentions):
            if "<" not in text and kind in self._donors and random.random() < share:
                choices, weights = self._donors[kind]
                ((terms[kind, text], donor, _),) = random.choices(choices, cum_weights=weights)
                donors.add(donor)
        texts, moved = {}, {}
        for location in LOCATIONS:
            source, written, read = document.text(location), "", 0
            for mention in (m for m in mentions if m.location == location):
                written += source[read : mention.start]
                text = terms.get((_kind(mention), mention.text), mention.text)
                moved[mention.position] = replace(
                    mention, start=len(written), end=len(written) + len(text), text=text
                )
                written, read = written + text, mention.end
            texts[location] = written + source[read:]
        relations = tuple(
            replace(r, subject=moved[r.subject.position], object=moved[r.object.position])
            for r in document.relations
            if r.subject.position in moved and r.object.position in moved
        )
        retold = replace(document, title=texts["title"], abstract=texts["abstract"])
        return replace(retold, mentions=tuple(moved.values()), relations=relations), donors


def _kind(mention: Mention) -> tuple[str, bool, bool]:
    """An abbreviation stands in for an abbreviation, and a capital keeps its sentence's start."""
    text = mention.text
    return mention.label, " " not in text and text[1:] != text[1:].lower(), text[:1].isupper()
