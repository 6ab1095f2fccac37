"""A document as one text, so that the rules need a single kind of offset."""

import re
from bisect import bisect_right
from itertools import pairwise

from gutbrain.document import Document, Mention
from gutbrain.findings.finding import Span
from gutbrain.text.sentences import Sentences
from gutbrain.text.words import blank_tags

_PLAIN = str.maketrans("‐‑–’′_\xa0\u2009\u202f", "---''    ")
# A longer one is cut up, since the time that a sentence takes grows faster than its length.
_LONGEST_TITLE = 2_000
# Results often begin with "16S rRNA" or "7 genera", and the usual rule wants a capital letter.
_BEFORE_NUMBER = re.compile(r"\. (?=16 ?[Ss]\b)|(?<=[a-z]{4})\. (?=\d+ [a-z])")


class Passage:
    """The title, a line break and the abstract, with tags blanked and punctuation made plain."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.title = blank_tags(document.title).translate(_PLAIN)
        self.text = f"{self.title}\n{blank_tags(document.abstract).translate(_PLAIN)}"
        self._shift = len(self.title) + 1
        sentences = Sentences(document)
        starts = {
            0,
            self._shift,
            *(s.end() for s in _BEFORE_NUMBER.finditer(self.text, self._shift)),
        }
        starts.update(range(0, len(self.title), _LONGEST_TITLE))
        start = 0
        while start < len(document.abstract):
            start = sentences.around("abstract", start, start + 1)[2]
            starts.add(self._shift + start)
        self._starts = sorted(starts)
        #: The start and end of each. The title is the first, even if it is empty.
        self.sentences = list(pairwise(self._starts))

    def sentence_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def offsets(self, mention: Mention) -> tuple[int, int]:
        shift = 0 if mention.location == "title" else self._shift
        return mention.start + shift, mention.end + shift

    def span(self, start: int, end: int) -> Span:
        if start < self._shift:
            return Span("title", start, min(end, len(self.title)))
        return Span("abstract", start - self._shift, end - self._shift)
