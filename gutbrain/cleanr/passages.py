"""A stretch of an abstract as an LLM reads it, and the way from a quoted string back to offsets."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from gutbrain.document import Document, Mention
from gutbrain.text.windows import windows
from gutbrain.text.words import INLINE_TAG, Words, runs

#: The most words, counting symbols, in a span that a local model can choose.
_WIDEST = 10
_JOINERS = ("-", "‐", "‑", "_")


class Passage:
    def __init__(self, words: Words, seen: range) -> None:
        self._words, self._seen = words, seen
        self.text = self._spell(seen.start, seen.stop)

    def named(self, mentions: Iterable[Mention]) -> dict[Mention, str]:
        """Those of the mentions that lie in the passage, in reading order, as it spells them."""
        spans = {m: self._words.span(m) for m in sorted(mentions, key=lambda m: m.position)}
        return {
            mention: self._spell(first, past)
            for mention, (first, past) in spans.items()
            if self._seen.start <= first < past <= self._seen.stop
        }

    def candidates(self) -> tuple[str, ...]:
        """Every short run of whole words within a sentence."""
        words = self._words
        spans = (
            (first, past)
            for first in self._seen
            for past in range(first + 1, min(first + _WIDEST, self._seen.stop) + 1)
            if words.texts[first].isalnum() and words.texts[past - 1].isalnum()
        )
        return tuple(dict.fromkeys(self._spell(*span) for span in spans if self._is_whole(*span)))

    def ground(self, quoted: str, label: str) -> list[Mention]:
        """Each place where the string stands as whole words, in any spacing.

        Letter case is ignored, except in an abbreviation, so that `AS` does not find `as`.
        """
        plain = INLINE_TAG.sub("", quoted)
        words = (re.escape(plain[start:end]) for start, end in runs(plain))
        pattern = r"\s*".join(word if word.isupper() else f"(?i:{word})" for word in words)
        starts, ends = self._edges
        spans = (
            (starts[match.start(1)], ends[match.end(1)])
            for match in re.finditer(f"(?=({pattern}))", self.text)
            if match[1] and match.start(1) in starts and match.end(1) in ends
        )
        return [self._words.mention(*span, label) for span in spans if self._is_whole(*span)]

    def split(self, characters: int) -> Iterator["Passage"]:
        """Pieces of at most this length, cut at sentence ends."""
        words, first = self._words, self._seen.start
        costs = [len(words.texts[i]) + (not words.glued[i]) for i in self._seen]
        for seen, _ in windows(words.sentences[first : self._seen.stop], costs, characters):
            yield Passage(words, range(first + seen.start, first + seen.stop))

    @cached_property
    def _edges(self) -> tuple[dict[int, int], dict[int, int]]:
        """By offset in `text`, the word that starts there, and the one after that which ends."""
        starts, ends, reached = {}, {}, 0
        for word in self._seen:
            start = reached + (self.text[reached] == " ")
            reached = start + len(self._words.texts[word])
            starts[start], ends[reached] = word, word + 1
        return starts, ends

    def _is_whole(self, first: int, past: int) -> bool:
        """The guidelines count a hyphenated string as one word: `IBS-D` holds no `IBS`."""
        words = self._words

        def joined(word: int) -> bool:
            if not 0 < word < len(words) - 1:
                return False
            return words.texts[word] in _JOINERS and words.glued[word] and words.glued[word + 1]

        one_sentence = words.sentences[first] == words.sentences[past - 1]
        return one_sentence and not joined(first - 1) and not joined(past)

    def _spell(self, first: int, past: int) -> str:
        words = self._words
        text = "".join(" " * (not words.glued[i]) + words.texts[i] for i in range(first, past))
        return text.lstrip().encode(errors="replace").decode()


def passages(document: Document, characters: int) -> Iterator[Passage]:
    words = Words(document)
    return Passage(words, range(len(words))).split(characters)
