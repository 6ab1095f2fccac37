"""The sentence around a place in a document."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise

from gutbrain.document import LOCATIONS, Document, Location, Stretch
from gutbrain.text.words import INLINE_TAG, Words, blank_tags, sentence_starts

# Longer text with no full stop counts as several sentences, or each relation would quote it all.
_LONGEST = 2_000


class Sentences:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._bounds = {location: _bounds(document.text(location)) for location in LOCATIONS}

    def around(self, location: Location, start: int, end: int) -> Stretch:
        """The sentence that holds a span, or the sentences if it runs over."""
        bounds = self._bounds[location]
        first, last = bisect_right(bounds, start) - 1, bisect_right(bounds, end - 1)
        return location, bounds[first], bounds[last]

    def numbered(self, words: Words) -> list[Stretch]:
        """Each sentence of the document's words, by its number there."""
        firsts = [i for i, n in enumerate(words.sentences) if not i or n != words.sentences[i - 1]]
        return [
            self.around(words.locations[first], words.starts[first], words.ends[past - 1])
            for first, past in pairwise([*firsts, len(words)])
        ]

    def text(self, stretch: Stretch) -> str:
        location, start, end = stretch
        return self._document.text(location)[start:end]

    def quote(self, stretches: Iterable[Stretch]) -> str:
        """Their text in the order given, with an ellipsis where the document has more between."""
        text, previous = "", None
        for location, start, end in dict.fromkeys(stretches):
            if previous not in (None, (location, start)):
                text = text.rstrip() + " … "
            text += self.text((location, start, end))
            previous = location, end
        return text.strip()


def _bounds(text: str) -> list[int]:
    """Each sentence's start, before the tags that open it, and then the end of the text."""
    opening = {tag.end(): tag.start() for tag in INLINE_TAG.finditer(text) if not tag[1]}
    bounds = [0]
    for start in sentence_starts(blank_tags(text)):
        while start in opening:
            start = opening[start]
        bounds.append(start)
    bounds.append(len(text))
    return [*(cut for pair in pairwise(bounds) for cut in range(*pair, _LONGEST)), len(text)]
