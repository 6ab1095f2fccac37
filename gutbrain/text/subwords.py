"""Words as an encoder's input, for WordPiece, BPE and SentencePiece vocabularies alike."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

from tokenizers import Tokenizer

from gutbrain.text.windows import Window, windows
from gutbrain.text.words import Words

# The encoder sees only the start of a monster such as a DNA sequence. Its offsets stay whole.
_MOST_PIECES = 16


class Passage(NamedTuple):
    """Word `window.seen[i]` is `ids[bounds[i]:bounds[i + 1]]`."""

    window: Window
    ids: list[int]
    bounds: list[int]


class Subwords:
    """Tokenises word by word, so no subword straddles two words and no offsets need repair."""

    def __init__(self, tokenizer: Tokenizer, limit: int) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        self.tokenizer = tokenizer
        probe = tokenizer.encode("a")
        plain = [i for i, special in enumerate(probe.special_tokens_mask) if not special]
        self._prefix, self._suffix = probe.ids[: plain[0]], probe.ids[plain[-1] + 1 :]
        self.room = limit - len(self._prefix) - len(self._suffix)
        #: The place of the first word in a wrapped input.
        self.offset = len(self._prefix)
        self._filler = probe.ids[plain[-1]]
        self.pieces = lru_cache(maxsize=1 << 15)(self._encode)

    def _encode(self, word: str, glued: bool) -> Sequence[int]:
        word = word.encode(errors="replace").decode()  # The tokenizer refuses lone surrogates.
        ids = self.tokenizer.encode(word if glued else f" {word}", add_special_tokens=False).ids
        # Normalisers delete invisible characters, but every word needs a state.
        return ids[: min(_MOST_PIECES, self.room)] or [self._filler]

    def wrap(self, ids: Iterable[int]) -> list[int]:
        """Between the encoder's special tokens."""
        return [*self._prefix, *ids, *self._suffix]

    def passages(self, words: Words) -> Iterator[Passage]:
        pieces = list(map(self.pieces, words.texts, words.glued))
        costs = list(map(len, pieces))
        for window in windows(words.sentences, costs, self.room):
            seen = slice(window.seen.start, window.seen.stop)
            ids = self.wrap(chain.from_iterable(pieces[seen]))
            yield Passage(window, ids, list(accumulate(costs[seen], initial=self.offset)))
