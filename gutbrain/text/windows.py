"""The one routine that fits text of any length to an encoder."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple


class Window(NamedTuple):
    """The encoder reads the words in `seen`. Each word is in the `owned` of exactly one window."""

    seen: range
    owned: range


def windows(sentences: Sequence[int], costs: Sequence[int], limit: int) -> Iterator[Window]:
    """Cut words into windows that cost at most `limit`, of even size, at sentence ends.

    `sentences` numbers each word's sentence. A sentence over the limit is cut between words,
    and its pieces see a quarter of the limit on each side, so no mention loses its context.
    """
    spent = [0, *accumulate(costs)]
    start = end = 0
    for _, words in groupby(sentences):
        past = end + sum(1 for _ in words)
        remaining = spent[-1] - spent[start]
        even = remaining / -(-remaining // limit)
        without, with_ = spent[end] - spent[start], spent[past] - spent[start]
        rest_fits = remaining - without <= (-(-remaining // limit) - 1) * limit
        if end > start and (with_ > limit or (rest_fits and even - without < with_ - even)):
            yield Window(range(start, end), range(start, end))
            start = end
        if spent[past] - spent[start] > limit:
            yield from _overlapping(spent, start, past, limit)
            start = past
        end = past
    if end > start:
        yield Window(range(start, end), range(start, end))


def _overlapping(spent: Sequence[int], start: int, past: int, limit: int) -> Iterator[Window]:
    first = start
    while first < past:
        last = max(first + 1, bisect_right(spent, spent[first] + limit // 2, first, past + 1) - 1)
        margin = min(limit // 4, (limit - spent[last] + spent[first]) // 2)
        left = bisect_left(spent, spent[first] - margin, start, first)
        right = bisect_right(spent, spent[last] + margin, last + 1, past + 1) - 1
        yield Window(range(left, right), range(first, last))
        first = last
