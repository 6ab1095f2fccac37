"""Whether a word of doubt is about the relation between two marked mentions."""

import re

from gutbrain.text import cues
from gutbrain.text.cues import CHANGE, RELATION, WORD, words
from gutbrain.text.scope import NEW_STATEMENT, ONE, TWO, Scope, scope

_POSSIBLE = re.compile(
    rf"{ONE}(?<!in .) ?(?:(?!and ){WORD}){{0,2}}(?:may|might) (?:{WORD}){{0,3}}{TWO}"
)
_NAMED = words(rf"{RELATION}(?! mechanism| pathway)", CHANGE)
# After the name of a relation: "of X on A in B" is about X, and takes A in B for granted.
_OF_ANOTHER = re.compile(r" (?:of|that) (?:\S+ ){1,12}(?:on|against|in \w+ing)\b")
_RELATION = words(RELATION)
# A "may" does not reach past the first of these, nor a "we suggest" past the second.
_PLAIN_AGAIN = re.compile(r"\band (?:is|are|was|were|has|have)\b|, with\b|\bdue to\b")
_MOVES_ON = re.compile(r", (?:and )?(?:found|focusing|highlighting|shedding|comparing|providing)\b")
_MEANS = words(r"through|via|by|because of|to")


def is_possible(text: str, predicate: str) -> bool:
    """Whether a circumstance is hedged, which takes a "may" right between the two."""
    if predicate == "strike":  # What a disorder does to an organ is also a study's result.
        clause = scope(text)
        if clause and not (clause.is_list or clause.is_noun_phrase) and is_doubted(clause):
            return True
    return predicate != "administered" and bool(_POSSIBLE.search(text))


def is_doubted(clause: Scope) -> bool:
    """Whether an effect or a link is only possible, suggested, unknown or asked about."""
    return _is_verb_hedged(clause) or _is_framed(clause)


def _is_verb_hedged(clause: Scope) -> bool:
    before, gap, after, has_both = clause
    if "could" in gap and cues.FOUND.search(before):
        gap = gap.replace("could", "can")
    verbs = _PLAIN_AGAIN.split(gap)[-1]
    if cues.MODAL.search(verbs) or cues.PROSPECT.search(verbs) or cues.SUPPOSITION.search(gap):
        return True
    if clause.has_verb:
        return False
    if not has_both:  # The mention is the subject, and its verb is still to come.
        return bool(cues.MODAL.search(after))
    return bool(_MEANS.search(gap) and cues.MODAL.search(before))  # "X may ease A through B"


def _is_framed(clause: Scope) -> bool:
    """By words around the statement: "we suggest that", "the role of A in B is unclear"."""
    before = "" if _MOVES_ON.search(clause.gap) else _MOVES_ON.split(clause.before)[-1]
    *relations, agent = _RELATION.split(before)
    if relations and not clause.has_verb and _OF_ANOTHER.match(agent):
        return False
    head = f"{before} {clause.gap}"
    named = _NAMED.search(head)
    if cues.SUPPOSITION.search(before):
        return bool(named) or not clause.is_noun_phrase
    near = " ".join(before.split()[-9:])
    if (named and cues.PROSPECT.search(near)) or near.endswith("promising"):
        return True
    if cues.HOW.search(head, 0, named.start() if named else len(head)):
        return False
    if cues.OPEN.search(head):
        return True
    if not named:
        return False
    if cues.AIM.search(head, 0, named.start()) or cues.ASKED.search(clause.gap):
        return True
    after = "" if clause.has_verb else NEW_STATEMENT.split(clause.after)[0]
    return bool(cues.ASKED.search(after) or cues.OPEN.search(after))
