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
_HAVING = re.compile(r"(?:s|men) (?:also )?(?:had|harbou?red)\b|ers (?:show|exhibit|display)")
# "Dorea was higher in patients and Rothia in controls"
_GAPPED = re.compile(
    r"([-+])a?i[DPGCLy]{1,4},?[&|]k?T(?:[,&]{1,2}T){0,20}(?=i[DPGCL]{1,3}(?:$|[,|]))"
)
_PAST = re.compile(r"\b(?:was|were|did|included)\b")
_JOINED = re.compile(r" *(?:[/:]|-?to-?) *")

#: A pattern of roles, and the one role that its first group becomes. "" removes the group.
_REWRITES = tuple(
    (re.compile(pattern), role)
    for pattern, role in (
        (r"(\([^()T]{0,30}![^()T]{0,30}\))", "!"),
        (r"T(\(\+\))", "+"),  # "Dorea (increased)"
        (r"T(\(-\))", "-"),
        (r"T(\|)[-+][^()T]{0,8}\)", "b"),  # "(Dorea and Rothia; both increased)"
        (r"(\((?:[^()T]|\([^()T]{0,30}\)){0,60}\))", ""),  # Statistics, and abbreviations.
        (r"V[DPGywso]{1,8}?([y&])w?C", "v"),
        (r"(V)", WORD),
        (r"T(,?\|nT(?:[,&]{1,2}T){0,9},?)b", ""),  # "Dorea, but not Rothia, was"
        (r"T(,w{1,3}k,)b", ""),  # "Dorea, a butyrate producer, was"
        (r"nT(n)T~", "&"),  # "neither Dorea nor Rothia differed"
        (r"nT&T(~)", "="),
        (r"(f)w?[DM](?!t)", "i"),  # "after stroke"
        (r"(f)", "t"),
        (r"T(,?/)b[-+]", ""),  # "Dorea, which was higher"
        (r"(?<![DM])(G)(?:y(?!w{0,3}[DPMLs])|W)", UNKNOWN_GROUP),  # "those who slept badly"
        (r"(W)", WORD),
        (r"[DP]G?y(w)(?![w,]{0,3}[DPMLTaks+-])", UNKNOWN_GROUP),  # "patients with wearing-off"
        (r"(Uo[CDPGy]{1,4})", UNKNOWN_GROUP),  # "mothers of patients"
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
        past = _PAST.search(text, start, end)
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
        self._repeat_cues()
        self.roles = self._roles()
        #: It tells what was seen, and not what holds in general.
        self.reports = bool(past or re.search("h|Ta?[-+]", self.roles))

    def word(self, place: int) -> str:
        return self.text[self.tokens[place].start : self.tokens[place].end]

    def is_action(self, cue: int) -> bool:
        """Whether something does the changing: "kefir increased", not "showed increased"."""
        token = self.tokens[cue]
        word = self.word(cue).lower()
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
        """ "The XY group", "XY mice" and "smokers" are not known to be cases or controls."""
        roles = self._roles()
        for match in re.finditer(r"w(?=G)|(?<=[-+aT]i)w(?![wo]{0,2}[DPMC])", roles):
            token = self.tokens[place := match.start()]
            if not self.word(place).islower() or self.text.startswith(" group", token.end):
                self.tokens[place] = token._replace(role=UNKNOWN_GROUP)
        for match in re.finditer(r"(?<![DPCLM])w(?=h[-+])", roles):
            token = self.tokens[place := match.start()]
            if _HAVING.search(self.text, token.end - 3, self.tokens[place + 1].end):
                self.tokens[place] = token._replace(role=UNKNOWN_GROUP)

    def _repeat_cues(self) -> None:
        for match in reversed(list(_GAPPED.finditer(self._roles()))):
            self.tokens.insert(match.end(), self.tokens[match.start(1)])
