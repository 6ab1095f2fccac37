"""Who is compared with whom in a stretch of a sentence."""

import re
from dataclasses import dataclass, replace

from gutbrain.findings.sentence import Sentence
from gutbrain.linking.concept import Concept

# The patterns are over roles; see `roles`.
_REFERENCE = re.compile(r"v[aoiwy]{0,6}(?:[DPGCLMUt](?:[DPGCLMUtyoiw]|&(?=[iDPGCLMU])){0,12})?")
_STRAY_CONTROLS = re.compile(r"(?<![ioB&yG])(?<![ioB&]w)C(?!w?(?:h|b[-+]|&|b?$))")
_ALSO = re.compile(r"[PG]{0,2},?&?[PGyi]{0,3}")
_SUBGROUP = re.compile(r"[DP]G?[y,]?U|UD")
CASES = frozenset("DPM")
CONTROLS = frozenset("CL")
_GROUPS = CASES | CONTROLS | {"U"}


@dataclass(frozen=True, slots=True)
class Side:
    """The groups on one side of a comparison."""

    roles: frozenset[str] = frozenset()
    #: One, or several that are joined by "and".
    disorders: tuple[Concept, ...] = ()
    #: The group is narrowed by something more, as in "ataxia with insomnia".
    narrowed: bool = False
    #: The disorder that the group is said to be without.
    lacks: Concept | None = None

    def __bool__(self) -> bool:
        return bool(self.roles)

    @property
    def cases(self) -> bool:
        return not CASES.isdisjoint(self.roles)

    @property
    def controls(self) -> bool:
        return not CONTROLS.isdisjoint(self.roles)

    def opposes(self, other: "Side") -> bool:
        """These are plainly cases, and the others plainly controls."""
        return self.cases and other.controls and not (self.controls or other.cases)


@dataclass(frozen=True, slots=True)
class Comparison:
    #: Those in whom the change is seen.
    subject: Side = Side()
    #: Those after "than" or "compared with".
    reference: Side = Side()

    def __bool__(self) -> bool:
        return bool(self.subject or self.reference)

    def continued(self) -> "Comparison":
        """What the next sentence takes over if it names no group. It never turns a direction."""
        if self.subject.controls:
            return Comparison()
        return Comparison(self.subject) if self.reference.controls else self

    def completed(self, other: "Comparison") -> "Comparison":
        """What this leaves unsaid, from elsewhere in the sentence."""
        subject = self.subject or other.subject
        if subject.cases and not subject.disorders and other.subject.cases:
            subject = replace(subject, disorders=other.subject.disorders)
        # "Higher in patients than in controls, while B was higher in controls."
        if self.subject.opposes(other.subject) or other.subject.opposes(self.subject):
            return Comparison(subject, self.reference or other.subject)
        turned = self.subject.controls and other.reference.controls
        return Comparison(subject, self.reference or (Side() if turned else other.reference))


def compared(sentence: Sentence, start: int, end: int) -> Comparison:
    references = [
        index
        for found in _REFERENCE.finditer(sentence.roles, start, end)
        for index in range(*found.span())
    ]
    # Controls turn a direction round, so they must plainly be where the change is seen.
    stray = {found.start() for found in _STRAY_CONTROLS.finditer(sentence.roles, start, end)}
    others = sorted(set(range(start, end)).difference(references, stray))
    reference = _side(sentence, references)
    if references and (not reference or "t" in (sentence.roles[index] for index in references)):
        reference = replace(reference, roles=reference.roles | {"U"})
    unclear = Side(frozenset("U" if stray.difference(references) else ""))
    return Comparison(_side(sentence, others) or unclear, reference)


def _side(sentence: Sentence, places: list[int]) -> Side:
    groups = [place for place in places if sentence.roles[place] in _GROUPS]
    disorders: dict[Concept, None] = {}
    narrowed, last, lacks = False, 0, None
    for place in groups:
        role, _, _, concept = sentence.tokens[place]
        if role == "L":
            lacks = concept
        elif concept and concept not in disorders:
            gap = sentence.roles[last + 1 : place] if place - last < 9 else "w"
            if not disorders or ({",", "&"} & set(gap) and _ALSO.fullmatch(gap)):
                disorders[concept] = None
            elif re.fullmatch(r"[PG]?(?:yw?)?", gap):
                narrowed = True
        if concept:
            last = place
    narrowed |= any(_SUBGROUP.match(sentence.roles, place) for place in groups)
    roles = frozenset(sentence.roles[place] for place in groups)
    return Side(roles, tuple(disorders)[: 1 if narrowed else None], narrowed, lacks)
