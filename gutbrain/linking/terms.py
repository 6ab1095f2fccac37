"""The normal form under which two spellings of a term are the same."""

import re
import unicodedata
from functools import lru_cache

from gutbrain.text.abbreviations import plain

_GREEK = dict(zip("αβγδεκμω", "alpha beta gamma delta epsilon kappa mu omega".split(), strict=True))
_WORD = re.compile(r"[α-ω]|[^\W\d_α-ω]+|\d+|\+")
_POSSESSIVE = re.compile(r"(?<=[a-z])['’ʼ′]s\b")
_BRITISH = re.compile(r"(?<=\w{3})our(?=al|s?$)|(?<=\w)ae(?=\w\w)|^oe|(?<=rh)oe|(?<=^c)oe")
_AMERICAN = {"our": "or", "ae": "e", "oe": "e"}
_IRREGULAR = {
    "analyses": "analysis",
    "children": "child",
    "fibre": "fiber",
    "fibres": "fiber",
    "men": "man",
    "mice": "mouse",
    "viruses": "virus",
    "women": "woman",
}
_SAME = (
    (re.compile(r"\b(microbiota|microflora|flora)\b"), "microbiome"),
    (re.compile(r"\b(gastro ?intestinal|enteric)(?= microbiome)|\bintestinal(?= )"), "gut"),
    (re.compile(r"(?<= )(disorder|illness)\b"), "disease"),
    (re.compile(r"\binterleukin(?= \d)"), "il"),
)


@lru_cache(maxsize=8192)
def normalised(term: str) -> str:
    """Lower-case singular words in American spelling: "IL-6 levels" is "il 6 level"."""
    text = unicodedata.normalize("NFKD", plain(term))
    text = _POSSESSIVE.sub("", "".join(c for c in text if not unicodedata.combining(c)))
    # In capitals a final S is no plural: AIDS is not an aid.
    text = re.sub(r"\b[A-Z]{2,4}S\b", lambda word: f"{word[0]}\0", text).lower()
    words = (
        word[0] if text.startswith("\0", word.end()) else _word(word[0])
        for word in _WORD.finditer(text)
    )
    return " ".join(words)


def _word(word: str) -> str:
    if known := _GREEK.get(word) or _IRREGULAR.get(word):
        return known
    word = _BRITISH.sub(lambda letters: _AMERICAN[letters[0]], word)
    if len(word) < 4 or word.endswith(("ss", "us", "is")):
        return word
    return re.sub(r"(?<=ss)es$|s$", "", re.sub(r"(?<=\w\w)ies$", "y", word))


def canonical(key: str) -> str:
    """A normalised term with one word for each that the field uses interchangeably."""
    for words, usual in _SAME:
        key = words.sub(usual, key)
    return key


def signature(key: str) -> str:
    """What two normalised terms share if they surely mean the same. Spaces part only numbers."""
    return re.sub(r"(?<!\d) | (?!\d)", "", canonical(key))


def is_acronym(term: str) -> bool:
    """Letters alone, mostly capitals: "AD" and "SCFAs", but not the symbol "IL-6"."""
    return bool(re.fullmatch(r"[A-Za-z]{1,5}s?", term)) and sum(map(str.isupper, term)) > 1
