"""From a generated triplet, which has no offsets, to mentions in the text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gutbrain.document import Relation
from gutbrain.relations.mentions import Placed, closest, is_legal
from gutbrain.relations.triplets import Triplet
from gutbrain.text.words import Words

_JOINERS = frozenset("-‐‑_")


@dataclass(frozen=True)
class Grounder:
    words: Words
    #: Each word as the model would write it, squeezed. T5 writes Greek letters as <unk>.
    spellings: Sequence[str]
    #: The words that the model read.
    window: range
    #: If given, the only mentions that a string may be.
    mentions: Sequence[Placed] | None = None

    def __call__(self, triplet: Triplet) -> Relation | None:
        """Between the closest occurrences; none if a string is invented or the triplet illegal."""
        pair = closest(
            self._occurrences(triplet.head, triplet.head_label),
            self._occurrences(triplet.tail, triplet.tail_label),
        )
        relation = Relation(pair[0].mention, triplet.predicate, pair[1].mention) if pair else None
        return relation if relation and is_legal(relation) else None

    def _occurrences(self, text: str, label: str) -> list[Placed]:
        if self.mentions is not None:
            return [m for m in self.mentions if "".join(self.spellings[m.first : m.past]) == text]
        spans = list(self._spans(text))
        # "IBS" is not the start of "IBS-D", unless it stands nowhere else.
        whole = [span for span in spans if not any(map(self._is_joined, span))]
        return [
            Placed(self.words.mention(first, past, label), first, past, self.words.sentences[first])
            for first, past in whole or spans
        ]

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        for first in filter(self.spellings.__getitem__, self.window):
            past, done = first, 0
            while past < self.window.stop and text.startswith(self.spellings[past], done):
                done += len(self.spellings[past])
                past += 1
                if done == len(text):
                    if self.words.locations[first] == self.words.locations[past - 1]:
                        yield first, past
                    break

    def _is_joined(self, word: int) -> bool:
        """Whether a hyphen or an underscore ties this word to the one before."""
        return (
            word < len(self.words)
            and self.words.glued[word]
            and not _JOINERS.isdisjoint(self.words.texts[word - 1 : word + 1])
        )
