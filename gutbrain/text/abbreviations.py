"""The abbreviations that an abstract defines, and its terms with those spelled out."""

import re
from collections.abc import Iterator

from gutbrain.document import LOCATIONS, Document
from gutbrain.text.words import INLINE_TAG

_BRACKETS = re.compile(r"( ?)[(\[]([^()\[\]]{2,120})[)\]]")
_CLAUSE_END = re.compile(r"[;:\[\]]|[.!?]\s+(?=[A-Z])|\)[,.]")
_PART = re.compile(r"[^\W_]+(?:['’]s)?")
_TOKEN = re.compile(r"[^\W_]+(?:[-‐‑/][^\W_]+)*")
_SHORT_GENUS = re.compile(r"\b([A-Z][a-z]?)\. ?([a-z]{3,})\b")
_BINOMIAL = re.compile(r"\b([A-Z][a-z]{3,}) ([a-z]{3,})\b")
_LOCANTS = re.compile(r"(?<!\S)(?:\d[\d,']{0,9}|\w)-$")  # The start of "1-methyl" or "L-dopa"
_MINOR_WORDS = frozenset("a an and by for in of on or the to with".split())
_REACH = 200


def plain(text: str) -> str:
    """Without inline tags, and with single spaces."""
    return " ".join(INLINE_TAG.sub("", text).split())


def abbreviations(document: Document) -> dict[str, str]:
    """Short form to long form, after Schwartz and Hearst (2003). The first definition counts."""
    found: dict[str, str] = {}
    for location in LOCATIONS:
        for short, long in _definitions(plain(document.text(location))):
            found.setdefault(short, long)
    return found


def _definitions(text: str) -> Iterator[tuple[str, str]]:
    for brackets in _BRACKETS.finditer(text):
        inside = re.split(r"[;,] ", brackets[2])[0].strip()
        before = text[max(0, brackets.start() - _REACH) : brackets.start()]
        if not brackets[1]:  # "poly(I:C)"
            continue
        before = _CLAUSE_END.split(before)[-1].strip()
        if _is_short(inside) and (long := _long_form(inside, before)):
            yield inside, long
        elif _is_short(last := before.rpartition(" ")[2]) and _long_form(last, inside) == inside:
            yield last, inside  # "AD (alcohol dependence)"


def _is_short(text: str) -> bool:
    return (
        2 <= len(text) <= 12
        and text.count(" ") <= 1
        and text[0].isalnum()
        and text != text.lower()
        and not re.search(r"[=<>%]|\b(19|20)\d\d$|^[A-Z][a-z]{4,}$|^[A-Z][a-z]?\. ", text)
    )


def _long_form(short: str, before: str) -> str | None:
    letters = [c for c in re.sub(r"(?<=[A-Z])s$", "", short).lower() if c.isalnum()]
    starts = (_by_initials(letters, before), _by_letters(letters, before))
    start = next((start for start in starts if start is not None), None)
    if start is None:
        return None
    if locants := _LOCANTS.search(before, 0, start):
        start = locants.start()
    long = before[start:].strip("\"'“”‘’ ,")
    words = long.split()
    sound = (
        len(short) < len(long)
        and len(words) <= min(len(letters) + 5, 2 * len(letters))
        and not re.search(rf"(?<!\w){re.escape(short)}(?!\w)", long)
        and words[0] not in _MINOR_WORDS
        and long.count("(") == long.count(")")
    )
    return long if sound else None


def _by_initials(letters: list[str], before: str) -> int | None:
    """Tried first, since the letters of "SS" all fit in the last word of "social stress"."""
    parts = [part for part in _PART.finditer(before) if part[0] not in _MINOR_WORDS]
    last = parts[-len(letters) :]
    return last[0].start() if [part[0][0].lower() for part in last] == letters else None


def _by_letters(letters: list[str], before: str) -> int | None:
    """The shortest ending that has the letters in order, with the first at a word's start."""
    at = len(before)
    for index in reversed(range(len(letters))):
        at -= 1
        while at >= 0 and (
            before[at].lower() != letters[index]
            or (index == 0 and at > 0 and (before[at - 1].isalnum() or before[at - 1] in "'’"))
        ):
            at -= 1
        if at < 0:
            return None
    return at


class Glossary:
    """Spells out a document's terms by its own abbreviations and genus names."""

    def __init__(self, document: Document) -> None:
        self.long_forms = abbreviations(document)
        for short, long in list(self.long_forms.items()):
            # "SCFAs" also defines "SCFA", and the other way round.
            if re.search(r"[A-Z]s?$", short):
                self.long_forms.setdefault(short[:-1] if short[-1] == "s" else f"{short}s", long)
        text = plain(f"{document.title} {document.abstract}")
        self._genera: dict[tuple[str, str], set[str]] = {}
        for genus, epithet in _BINOMIAL.findall(text):
            for initial in (genus[:1], genus[:2]):
                self._genera.setdefault((initial, epithet), set()).add(genus)

    def expand(self, text: str) -> str:
        """So that "PD patients" becomes "Parkinson's disease patients"."""
        text = _BRACKETS.sub(lambda b: "" if b[2] in self.long_forms else b[0], plain(text))
        text = self.long_forms.get(text) or _TOKEN.sub(self._token, text)
        return " ".join(_SHORT_GENUS.sub(self._species, text).split())

    def _token(self, token: re.Match[str]) -> str:
        whole = self.long_forms.get(token[0])
        return whole or _PART.sub(lambda part: self.long_forms.get(part[0], part[0]), token[0])

    def _species(self, short: re.Match[str]) -> str:
        genera = self._genera.get((short[1], short[2]), ())
        return f"{min(genera)} {short[2]}" if len(genera) == 1 else short[0]
