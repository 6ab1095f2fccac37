"""The part that each word of a sentence plays in a statement about abundance.

A role is one character, so that a sentence becomes a short string and its grammar a few
regular expressions. "Dorea was less abundant in ataxia than in controls" is `Tb-aiDviC`.
`vocabulary` lists the roles of ordinary words; those below are found in other ways.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gutbrain.findings.vocabulary import VOCABULARY
from gutbrain.linking.concept import Concept

TAXON, DISORDER, TREATMENT, UNKNOWN_GROUP, WORD = "TDtUw"

_ROLES = [role for role, _ in VOCABULARY]
_SIGNS = {";": "|", ",": ",", ":": "e", "(": "(", "[": "(", ")": ")", "]": ")", "+": TREATMENT}
_WORDS = "|".join(f"({'|'.join(words.split())})" for _, words in VOCABULARY).replace("_", " ")
_SCANNER = re.compile(rf"\b(?:{_WORDS})\b|[^\W_]+|[;,:()\[\]+]", re.IGNORECASE)


class Token(NamedTuple):
    role: str
    start: int
    end: int
    concept: Concept | None = None


def scan(text: str, start: int, end: int) -> Iterator[Token]:
    for word in _SCANNER.finditer(text, start, end):
        role = _ROLES[word.lastindex - 1] if word.lastindex else _SIGNS.get(word[0], WORD)
        if role:
            yield Token(role, *word.span())
