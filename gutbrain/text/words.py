"""A document as words and sentences, with the way back to character offsets."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator

from gutbrain.document import LOCATIONS, Document, Location, Mention

# Named tags only: the `<` of `p<0.05` is text.
INLINE_TAG = re.compile(r"<(/?)(i|b|u|sub|sup|em|strong)>", re.IGNORECASE)
Splitter = Callable[[str], Iterable[tuple[int, int]]]

_WORD = re.compile(r"[^\W_]+|\S")
_STOP = re.compile(r"""(\w{0,8})[.!?]["'”’)\]]{0,3}(\s*)(?=["'“‘(\[]?(\w\w?))|\n[^\S\n]*\n""")
_ABBREVIATIONS = frozenset("al approx bv ca cf cv dr fig no sp spp ssp st str subsp var vs".split())


def blank_tags(text: str) -> str:
    """Replace inline tags by spaces, so that offsets stay true."""
    return INLINE_TAG.sub(lambda tag: " " * len(tag[0]), text)


def sentence_starts(text: str) -> Iterator[int]:
    """The offsets at which sentences after the first begin, in text without tags."""
    for stop in _STOP.finditer(text):
        before, space, after = stop.groups()
        if after is None:
            yield stop.end()
        elif not after[0].isupper() or before.lower() in _ABBREVIATIONS:
            continue
        elif space:
            if not (len(before) == 1 and text[stop.start() - 1] == "."):  # "e.g. The", "U.S. Food"
                yield stop.end()
        elif len(before) != 1 and after[1:].islower():  # Joined paragraphs: "brain.Several"
            yield stop.end()


def runs(text: str) -> Iterator[tuple[int, int]]:
    """The offsets of runs of letters and digits, and of single symbols."""
    return (word.span() for word in _WORD.finditer(text))


class Words:
    """The words of the title and then the abstract, as `split` finds them outside the tags.

    The attributes are parallel lists. A span of words is a pair (first, past the last).
    """

    def __init__(self, document: Document, split: Splitter = runs) -> None:
        self.document = document
        self.texts: list[str] = []
        self.locations: list[Location] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.sentences: list[int] = []
        self.glued: list[bool] = []
        for location in LOCATIONS:
            self._read(location, split)

    def __len__(self) -> int:
        return len(self.texts)

    def _read(self, location: Location, split: Splitter) -> None:
        source = self.document.text(location)
        text = blank_tags(source)
        boundaries = sentence_starts(text)
        boundary, previous = 0, None
        sentence = self.sentences[-1] if self.sentences else -1
        for start, end in split(text):
            sentence += start >= boundary
            while start >= boundary:
                boundary = next(boundaries, len(text))
            self.texts.append(text[start:end])
            self.locations.append(location)
            self.starts.append(start)
            self.ends.append(end)
            self.sentences.append(sentence)
            gap = " " if previous is None else source[previous:start]
            self.glued.append(not INLINE_TAG.sub("", gap))
            previous = end

    def mention(self, first: int, past: int, label: str, score: float = 1.0) -> Mention:
        """The mention of these words, with the other half of any tag that they half enclose."""
        location, start, end = self.locations[first], self.starts[first], self.ends[past - 1]
        source = self.document.text(location)
        unclosed: list[str] = []
        for closes, name in INLINE_TAG.findall(source, start, end):
            if not closes:
                unclosed.append(name)
            elif unclosed:
                unclosed.pop()
            elif source.endswith(f"<{name}>", 0, start):
                start -= len(f"<{name}>")
        while unclosed and source.startswith(closing := f"</{unclosed.pop()}>", end):
            end += len(closing)
        return self.document.mention(location, start, end, label, score)

    def span(self, mention: Mention) -> tuple[int, int]:
        """The words that a mention touches; an empty span if there are none."""
        title = bisect_left(self.locations, True, key=lambda location: location != "title")
        low, high = (0, title) if mention.location == "title" else (title, len(self))
        first = bisect_right(self.ends, mention.start, low, high)
        return first, bisect_left(self.starts, mention.end, first, high)
