"""A sentence as a string of roles, with what does not bear on its claims left out."""

import re
from collections.abc import Iterable

from gutbrain.findings.roles import TREATMENT, UNKNOWN_GROUP, WORD, Token, scan

_VERB = re.compile(r"(?:ed|es|ing|s|ase|uce|ote|ess|ich)$")
_NOUN = re.compile(r"(?:tions|ments|ncies|loss|excess|less)$")
_ARTICLE = re.compile(r" +the\b")
_PREPOSITION = re.compile(r" +(?:in|of|with|by|among)\b")
_MODEL = re.compile("(M)")
_EXPERIMENTAL = re.compile("(E)")
_MEANS = ("by ", "via ", "through ")
_JOINED = re.compile(r" *(?:[/:]|-?to-?) *")

#: A pattern of roles, and the one role that its first group becomes. "" removes the group.
_REWRITES = tuple(
    (re.compile(pattern), role)
    for pattern, role in (
        (r"(\((?:[^()T]|\([^()T]{0,30}\)){0,60}\))", ""),  # Statistics, and abbreviations.
        (r"(f)w?[DM](?!t)", "i"),  # "after stroke"
        (r"(f)", "t"),
        (r"T(,?/)b[-+]", ""),  # "Dorea, which was higher"
        (r"(?<![DM])(G)(?:y(?!w{0,3}[DPMLs])|W)", UNKNOWN_GROUP),  # "those who slept badly"
        (r"(W)", WORD),
        (r"(UP|(?<!D)Pyw?U)", UNKNOWN_GROUP),
        (r"T(k?,?[oi]k?e?Tk?)", ""),  # "Dorea, of the family Lachnospiraceae"
        (r"([PG]{0,2}L[DMw][PG]{0,2}|[PG]{1,2}L)", "L"),  # "patients without ataxia"
        (r"(C[CPG]{1,3})", "C"),  # "control patients"
        (r"[DM]([DM]?t)[PG]", "t"),
        (r"(\+\+|\+~|~\+)", "+"),  # "more enriched"
        (r"(--|\+-|-\+|-~|~-)", "-"),  # "a greater decrease", "less enriched"
    )
)


class Sentence:
    """`roles[i]` is the role of `tokens[i]`."""

    def __init__(
        self, text: str, start: int, end: int, known: Iterable[Token], animal: bool
    ) -> None:
        self.text = text
        self.animal = animal
        self.tokens: list[Token] = []
        for token in known:
            if token.start >= start:
                self.tokens += [*scan(text, start, token.start), token]
                start = token.end
        self.tokens += scan(text, start, end)
        # "The model group" has the disorder only among animals, where "the experimental group"
        # may as well be treated.
        self._rewrite(*((_EXPERIMENTAL, UNKNOWN_GROUP) if animal else (_MODEL, WORD)))
        self._rewrite(_EXPERIMENTAL, "P")
        self._mark_ratios()
        for pattern, role in _REWRITES:
            self._rewrite(pattern, role)
        self._mark_unknown_groups()
        self.roles = self._roles()

    def is_action(self, cue: int) -> bool:
        """Whether something does the changing: "kefir increased", not "showed increased"."""
        token = self.tokens[cue]
        word = self.text[token.start : token.end].lower()
        if not _VERB.search(word) or _NOUN.search(word) or _PREPOSITION.match(self.text, token.end):
            return False
        by_doing = word.endswith("ing") and self.text.endswith(_MEANS, 0, token.start)
        if by_doing or _ARTICLE.match(self.text, token.end):
            return True
        if not cue or self.roles[cue - 1] not in f"{TREATMENT}{UNKNOWN_GROUP}{WORD}MT":
            return False
        between = self.text[self.tokens[cue - 1].end : token.start].split()
        return all(word.endswith("ly") or word in ("also", ")") for word in between)

    def _roles(self) -> str:
        return "".join(token.role for token in self.tokens)

    def _rewrite(self, pattern: re.Pattern[str], role: str) -> None:
        kept: list[Token] = []
        done = 0
        for match in pattern.finditer(self._roles()):
            first, past = match.span(1)
            kept += self.tokens[done:first]
            if role:
                run = self.tokens[first:past]
                concept = next((token.concept for token in run if token.concept), None)
                kept.append(Token(role, run[0].start, run[-1].end, concept))
            done = past
        self.tokens = kept + self.tokens[done:]

    def _mark_ratios(self) -> None:
        """The ratio of two taxa is the abundance of neither."""
        for match in re.finditer(r"(?=(Te?T))", roles := self._roles()):
            first, last = match.start(1), match.end(1) - 1
            near = roles[max(0, first - 3) : first] + roles[last + 1 : last + 6]
            gap = self.tokens[first].end, self.tokens[last].start
            if "x" in near and _JOINED.fullmatch(self.text, *gap):
                for index in (first, last):
                    self.tokens[index] = self.tokens[index]._replace(role="x", concept=None)

    def _mark_unknown_groups(self) -> None:
        """ "The XY group" and "XY mice" are not known to be either cases or controls."""
        for match in re.finditer(r"w(?=G)|(?<=[-+aT]i)w(?![wo]{0,2}[DPMC])", self._roles()):
            token = self.tokens[match.start()]
            word = self.text[token.start : token.end]
            if not word.islower() or self.text.startswith(" group", token.end):
                self.tokens[match.start()] = token._replace(role=UNKNOWN_GROUP)
