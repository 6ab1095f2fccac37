"""Whether a sentence denies, or only suggests, what it says of two things."""

import re
from typing import NamedTuple


class Stance(NamedTuple):
    negated: bool
    hedged: bool


def stance(
    sentence: str, first: tuple[int, int], second: tuple[int, int] | None, predicate: str = ""
) -> Stance:
    """The spans are offsets into the sentence. With no second, the statement about the first."""
    before = sentence[: max(first, second or first)[1]].lower()
    return Stance(
        bool(re.search(r"\b(no|not|neither)\b", before)),
        bool(re.search(r"\b(may|might|could|whether|suggests?)\b", before)),
    )
