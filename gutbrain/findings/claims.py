"""What each clause of a sentence claims: the kind of evidence, and a direction if it is sure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gutbrain.findings.clauses import Clause, clauses
from gutbrain.findings.comparison import Comparison, compared
from gutbrain.findings.finding import Direction, Kind
from gutbrain.findings.sentence import Sentence
from gutbrain.findings.study import Study
from gutbrain.linking.concept import Concept

_DIRECTIONS: dict[str, Direction] = {"+": "increased", "-": "decreased", "=": "unchanged"}
_OPPOSITE = {"+": "-", "-": "+"}
# The patterns are over roles; see `roles`.
# A clause's own words end where a second predicate begins: "..., and correlated with age".
_SECOND_PREDICATE = re.compile(r"&[abw]?[rhbct]|,[bw]?[rct]|,h|[&,]b?[-+~]|(?<=[DPGC]),w")
_CHAIN = re.compile(
    r"(?:[ak)]{0,3},?[&,]{1,2}w?[-+][aoiykw(e,]{0,10}T[Tak,&()e]{0,40}?){0,4}"
    r"[ak)]{0,3}(,?b?[rct].{0,8})"
)
# "rose and fell, respectively", "either rose or fell"
_IN_TURN = re.compile(r"[-+]a?[&,][-+].*R|(?:\+&-|-&\+)(?![aoikw]*T|[aw]*x)")
_SORTED_BY = re.compile(r"[PGU]y[-+]a?o?k?Ta?h")  # "patients with more T had"
_FAILED = re.compile(r"[^T]*!")  # "fell, but the difference was not significant"
_RANKING = re.compile(r"(?:est|ant)$")  # "highest" may rank the taxa, and not the groups.
_VERB = re.compile("[bh]")
_OF_DISORDER = re.compile(r"(?<![-+])[DM][PG]?b?h?b?ry?(?:[w~,ey]{0,4}|[-+~][^bhrDPGCM]{0,80})$")
_RELATES = re.compile(r"r(?:.{0,7}|y[^bhDPGCM]{0,80})$")
_WITH_DISORDER = re.compile(r"[ak)]*b?h?b?ry?w?D[PG]?(?![swx]|[PG]?i[DP])")


@dataclass(frozen=True, slots=True)
class Claim:
    clause: Clause
    kind: Kind
    direction: Direction | None
    #: Those that the sentence names for it.
    disorders: tuple[Concept, ...]
    comparison: Comparison


def claims(sentence: Sentence, study: Study, before: Comparison) -> Iterator[Claim]:
    """A clause that reports no result gives none.

    A sentence that names no group goes on with the comparison `before` it.
    """
    found = list(clauses(sentence))
    reader = _Reader(sentence, study)
    for clause, comparison in zip(found, reader.comparisons(found), strict=True):
        if not comparison and not study.treats and sentence.reports:
            comparison = before.continued()
        if kind := reader.kind(clause, comparison):
            direction = reader.direction(clause, comparison) if kind == "case-control" else None
            side = comparison.reference if comparison.subject.controls else comparison.subject
            yield Claim(clause, kind, direction, side.disorders, comparison)


class _Reader:
    def __init__(self, sentence: Sentence, study: Study) -> None:
        self.sentence = sentence
        self.roles = sentence.roles
        self.study = study
        self.animal = sentence.animal
        #: Once something is said to act, the rest of the sentence tells its effects.
        self.acted = False

    def comparisons(self, found: list[Clause]) -> list[Comparison]:
        """A clause that names no group shares that of its part, or else of a neighbour."""
        own = [compared(self.sentence, c.extent.start, self._end(c)) for c in found]
        leads: dict[range, Comparison] = {}
        for clause in found:
            if clause.part not in leads:
                leads[clause.part] = compared(self.sentence, clause.part.start, clause.extent.start)
        filled = [c.completed(leads[clause.part]) for c, clause in zip(own, found, strict=True)]
        for at in reversed(range(len(found) - 1)):
            if found[at].part == found[at + 1].part:
                filled[at] = filled[at].completed(filled[at + 1])
        for at in range(1, len(found)):
            filled[at] = filled[at].completed(filled[at - 1])
        for at in reversed(range(len(found) - 1)):
            filled[at] = filled[at].completed(filled[at + 1])
        opening = compared(self.sentence, 0, found[0].part.start) if found else Comparison()
        return [comparison.completed(opening) for comparison in filled]

    def kind(self, clause: Clause, comparison: Comparison) -> Kind | None:
        roles, cue = self.roles, clause.cue
        lead = roles[clause.part.start : clause.extent.start]
        own = roles[clause.extent.start : self._end(clause)] + self._shared(clause)
        whole = lead + roles[clause.extent.start : clause.part.stop]
        if self.study.genetic:
            return "genetic" if re.search(r"[-+rsc]", whole) or "D" in whole else None
        if cue is not None and cue < clause.taxa.start and self.sentence.is_action(cue):
            self.acted |= not re.search(r"[DM][PG]?$", lead) or "T" in lead
        self.acted |= "t" in roles[: clause.extent.start] and not self._plainly(comparison, lead)
        if cue is None and not self.acted and re.match(r"[^t]*r", whole):
            return "correlation"
        if self.acted or "t" in own or (cue is None and "t" in whole):
            return "intervention" if re.search(r"[-+=~th]", whole) else None
        if cue is None:
            if re.search(r"T[w)]{0,3}[-+]", own):  # "T reduced anxiety"
                return "intervention"
            return "other" if "c" in whole else None
        related = "r" in own or (_RELATES.search(lead) if comparison.subject else "r" in lead)
        if (related and not self._of_diagnosis(clause, lead)) or self._covaries(clause, cue):
            return "correlation"
        if "c" in own or ("s" in own and not comparison.reference.controls):
            return "other"
        if self._against_controls(comparison, lead):
            return "case-control"
        return "intervention" if self.study.treats else "other"

    def direction(self, clause: Clause, comparison: Comparison) -> Direction | None:
        assert clause.cue is not None
        roles, subject = self.roles, comparison.subject
        sign = roles[clause.cue]
        said = roles[max(clause.part.start, clause.extent.start - 4) : self._end(clause)]
        aside = roles[clause.part.stop : clause.part.stop + 3]  # "fell, but not significantly"
        if "?" in said or re.match(r"\|b?[?n]", aside):
            return None
        if sign != "=":
            if "!" in said or _FAILED.match(roles, clause.taxa.stop):
                return None
            if not subject and _RANKING.search(self.sentence.word(clause.cue)):
                return None
            if "n" in said or (subject.cases and subject.controls):
                return None
            if _IN_TURN.match(roles, clause.cue, clause.extent.stop):
                return None
            if subject.controls:
                sign = _OPPOSITE.get(sign, sign)
        return _DIRECTIONS.get(sign)

    def _end(self, clause: Clause) -> int:
        last = max(clause.taxa.stop, 0 if clause.cue is None else clause.cue + 1)
        second = _SECOND_PREDICATE.search(self.roles, last, clause.extent.stop)
        return second.start() if second and clause.cue is not None else clause.extent.stop

    def _shared(self, clause: Clause) -> str:
        """In "more A and less B were linked to pain", the end belongs to both."""
        shared = _CHAIN.match(self.roles, clause.taxa.stop, clause.part.stop)
        if not shared or (
            shared[1][0] == "," and _VERB.search(self.roles, clause.part.start, clause.taxa.start)
        ):
            return ""
        return shared[1]

    def _plainly(self, comparison: Comparison, lead: str) -> bool:
        """Cases against controls, in a part of the sentence that has no treatment."""
        near = lead if self.study.treats else lead.rpartition(",")[2]
        return "t" not in near and comparison.subject.cases and comparison.reference.controls

    def _covaries(self, clause: Clause, cue: int) -> bool:
        """ "T rose with age", or the taxon is what sorts people into groups."""
        if cue > clause.taxa.start:
            return bool(re.match(r"y[wsx]", self.roles[cue + 1 : cue + 3]))
        return bool(_SORTED_BY.match(self.roles, max(0, cue - 2)))

    def _of_diagnosis(self, clause: Clause, lead: str) -> bool:
        """ "Ataxia was associated with more T" compares those who have it with those who do not."""
        rest = self._shared(clause) or self.roles[clause.taxa.stop : clause.taxa.stop + 12]
        said = _OF_DISORDER.search(lead) or _WITH_DISORDER.match(rest)
        return bool(said) and self.study.controlled

    def _against_controls(self, comparison: Comparison, lead: str) -> bool:
        subject, reference = comparison.subject, comparison.reference
        if "U" in subject.roles and not subject.cases:
            return (
                self.animal
                and self.study.models
                and not self.study.treats
                and (reference.controls or not reference)
            )
        if subject.controls and not subject.cases:
            if "C" not in subject.roles and not (reference.cases or subject.lacks):
                return False
            return (
                not reference.controls
                and "U" not in reference.roles
                and (reference.cases or not self.study.treats)
            )
        if reference and not reference.controls:  # Subtypes, or two disorders.
            return False
        if "C" not in reference.roles | subject.roles:
            lacks = reference.lacks or subject.lacks
            if subject.narrowed or re.search("[sc]", lead):
                return False
            if lacks and subject.disorders and lacks not in subject.disorders:
                return False
        if not comparison and not self.sentence.reports:  # "More T damages the barrier"
            return False
        if self.animal:
            return subject.cases or (reference.controls and not self.study.treats)
        if self.study.treats:
            untreated = self.study.has_healthy and "t" not in self.roles
            return "D" in subject.roles and (reference.controls or subject.controls or untreated)
        return subject.cases or self.study.controlled or self.study.review
