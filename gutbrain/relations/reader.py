"""Words as the text that a generator reads and writes."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from gutbrain.relations.triplets import MARKERS, squeezed
from gutbrain.text.windows import windows
from gutbrain.text.words import Words

# The model sees only the start of a monster such as a DNA sequence. Its offsets stay whole.
_LONGEST_WORD = 64
# T5 has learned to write these between pieces of text. New tokens would take it long to learn.
_SENTINELS = {marker: f"<extra_id_{number}>" for number, marker in enumerate(MARKERS)}


class Reader:
    def __init__(self, tokenizer: Any, window: int) -> None:
        """The tokenizer gets the markers as new tokens, unless its sentinels can stand in."""
        self.tokenizer = tokenizer
        self._stand_ins = (
            _SENTINELS if tokenizer.get_vocab().keys() >= {*_SENTINELS.values()} else {}
        )
        if not self._stand_ins:
            tokenizer.add_tokens(list(MARKERS))
        self._room = max(1, window - tokenizer.num_special_tokens_to_add())
        self._word = lru_cache(maxsize=1 << 15)(self._cost_and_spelling)

    def windows(self, words: Words) -> list[range]:
        costs = [self._word(text, glued)[0] for text, glued in _visible(words, range(len(words)))]
        return [window.seen for window in windows(words.sentences, costs, self._room)]

    def spellings(self, words: Words) -> list[str]:
        return [self._word(text, glued)[1] for text, glued in _visible(words, range(len(words)))]

    def text(self, words: Words, span: range) -> str:
        return "".join(t if glued else f" {t}" for t, glued in _visible(words, span)).lstrip()

    def encode(self, text: str) -> list[int]:
        for marker, stand_in in self._stand_ins.items():
            text = text.replace(marker, stand_in)
        return list(self.tokenizer(text, verbose=False).input_ids)

    def decode(self, ids: Iterable[int]) -> str:
        """With the markers, and the unknown token, which stands for a word that it cannot write."""
        silent = (
            self.tokenizer.pad_token_id,
            self.tokenizer.bos_token_id,
            self.tokenizer.eos_token_id,
        )
        text: str = self.tokenizer.decode([id_ for id_ in ids if id_ not in silent])
        for marker, stand_in in self._stand_ins.items():
            text = text.replace(stand_in, marker)
        return text

    def _cost_and_spelling(self, word: str, glued: bool) -> tuple[int, str]:
        ids = self.tokenizer(word if glued else f" {word}", add_special_tokens=False).input_ids
        return max(1, len(ids)), squeezed(self.decode(ids))


def _visible(words: Words, span: range) -> Iterator[tuple[str, bool]]:
    for i in span:  # The tokenizer refuses lone surrogates.
        yield words.texts[i][:_LONGEST_WORD].encode(errors="replace").decode(), words.glued[i]
