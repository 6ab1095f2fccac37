"""Greedy decoding that can only spell a reply in the form that was asked for.

The notation is `a | b; c | d`, or `none` for no rows: T5's vocabulary has no braces or newline.
Every option is a known string, so the tokens allowed at each step are those of a trie.
"""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from statistics import fmean
from typing import Any

import torch

from gutbrain.llm.questions import Form, Reply, Rows

#: Takes the tokens written since its last call, and returns the logits of the next one.
Step = Callable[[list[int]], torch.Tensor]

_FIELD, _ROW, _END, _NOTHING = " |", ";", "", "none"
_MOST_FREE_TOKENS = 12


def spell(rows: Rows) -> str:
    return f"{_ROW} ".join(f"{_FIELD} ".join(row) for row in rows) or _NOTHING


class Vocabulary:
    """`stops` are the tokens with which the model may end its turn."""

    def __init__(self, tokenizer: Any, stops: Sequence[int]) -> None:
        self.tokenizer, self.stops = tokenizer, stops

    def encode(self, texts: list[str]) -> list[list[int]]:
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        return list(self.tokenizer(texts, **options)["input_ids"])

    @cached_property
    def wordlike(self) -> list[int]:
        """The tokens that free text is made of."""
        texts = self.tokenizer.batch_decode([[token] for token in range(len(self.tokenizer))])
        return [token for token, text in enumerate(texts) if re.fullmatch(r" ?[A-Za-z]+", text)]


class Writer:
    """Writes one reply."""

    def __init__(self, vocabulary: Vocabulary, step: Step) -> None:
        self._vocabulary, self._step = vocabulary, step
        self._unread: list[int] = []
        self._logits: torch.Tensor | None = None
        self._chances: list[float] = []

    def reply(self, form: Form) -> Reply:
        rows: list[tuple[str, ...]] = []
        ending = _ROW
        while ending != _END:
            row, ending = self._row(form, len(rows))
            # Greedy decoding that repeats a row is in a loop, and has nothing more to say.
            if not row or (row in rows and len(rows) >= form.least):
                break
            rows.append(row)
        return Reply(tuple(rows), fmean(self._chances or [0.0]))

    def _row(self, form: Form, done: int) -> tuple[tuple[str, ...], str]:
        row: list[str] = []
        last = [_ROW] * (done + 1 < form.most) + [_END] * (done + 1 >= form.least)
        for endings in [[_FIELD]] * (len(form.fields) - 1) + [last]:
            slots, space = form.next_slots(row), " " if done or row else ""
            free = "" if all(slot.options for slot in slots) else self._free_text(endings)
            options = [option for slot in slots for option in slot.options]
            # A small model would often relate a thing to itself.
            values = [option for option in options if option not in row] or options
            ways = {
                (value, ending): ending if free else space + value + ending
                for value in ([free] if free else values)
                for ending in endings
            }
            if not (space or free or form.least):
                ways["", _END] = _NOTHING
            value, ending = self._pick(ways)
            if not value:
                return (), _END
            row.append(value)
        return tuple(row), ending

    def _spellings(self, text: list[int], ending: str) -> list[list[int]]:
        return [[*text, stop] for stop in self._vocabulary.stops] if ending == _END else [text]

    def _pick(self, ways: dict[tuple[str, str], str]) -> tuple[str, str]:
        """The value and ending whose text the model spells. It is asked only where they part."""
        texts = self._vocabulary.encode(list(ways.values()))
        left = [
            (way, tokens)
            for way, text in zip(ways, texts, strict=True)
            for tokens in self._spellings(text, way[1])
        ]
        depth = 0
        while not (spelt := [way for way, tokens in left if len(tokens) == depth]):
            token = self._best(sorted({tokens[depth] for _, tokens in left}))
            self._unread.append(token)
            left = [(way, tokens) for way, tokens in left if tokens[depth] == token]
            depth += 1
        return spelt[0]

    def _free_text(self, endings: list[str]) -> str:
        """A few words, up to where the model would rather end them."""
        texts = zip(self._vocabulary.encode(endings), endings, strict=True)
        closers = [tokens[0] for text in texts for tokens in self._spellings(*text)]
        written: list[int] = []
        while len(written) < _MOST_FREE_TOKENS:
            token = self._best(self._vocabulary.wordlike + (closers if written else []))
            if token in closers:
                break
            written.append(token)
            self._unread.append(token)
        return str(self._vocabulary.tokenizer.decode(written)).strip()

    def _best(self, allowed: list[int]) -> int:
        if len(allowed) == 1:
            return allowed[0]
        if self._unread or self._logits is None:
            self._logits, self._unread = self._step(self._unread), []
        chance, best = self._logits[allowed].float().log_softmax(0).max(0)
        self._chances.append(float(chance))
        return allowed[int(best)]
