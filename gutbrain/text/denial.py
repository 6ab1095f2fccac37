"""Whether a negative word is about the relation between two marked mentions."""

import re

from gutbrain.text import cues
from gutbrain.text.cues import ADVERBS, CHANGE, RELATION, RESULT, VERB, WORD, words
from gutbrain.text.scope import NEW_STATEMENT, ONE, TWO, Scope

_HAS = r"(?:develop|exhibit|display|suffer|caus|induc|produc|contain|harbou?r|experienc|show)\w*"
_SEEN = r"(?:diagnos|detect|found|treat|observ|seen|locat|present)\w*"
# Words that lead on to the thing itself, and not to a change in it.
_SOME = rf"(?:(?!{CHANGE}|{RELATION}\b|in )[\w'-]+,? ){{0,4}}"
_GROUPS = rf"\b(?:in|between|among) (?:(?!than ){WORD}){{0,4}}{TWO}"

_WITHOUT = re.compile(
    rf"{ONE} ?(?:(?!and |or |those |than |{VERB})[\w'-]+,? ){{0,6}}"
    r"(?:without|(?:with|but) no|free (?:of|from)|devoid of|lack(?:ing|ed|s)?(?: of)?)"
    rf" (?:the |any |an? )?(?:history of )?(?:{WORD})?{TWO}"
)
_ABSENT = (
    # "Mice did not develop ataxia", "Dorea was not detected in infants"
    re.compile(
        rf"{ONE},? ?(?:(?!and |or )[\w'-]+,? ){{0,8}}(?:(?:absent|undetect\w+) (?:in|from)"
        rf"|(?:had|{_HAS}) no|(?:not|never) {ADVERBS}(?:an?|in|have|affect|taking|receiv\w+|part of"
        rf"|{_HAS}|{_SEEN} (?:with|in)|(?:exposed|subjected|given|administered) to)) {_SOME}{TWO}"
    ),
    # "Rotenone did not cause ataxia in mice"
    re.compile(rf"(?:not|failed to) {ADVERBS}{_HAS} {_SOME}{ONE} (?:{WORD}){{0,8}}in {_SOME}{TWO}"),
    # "No patients had ataxia", "No ataxia was seen in mice"
    re.compile(rf"no(?:ne of the)? {ONE} (?:had|{_HAS}|(?:was|were) {_SEEN} in) {_SOME}{TWO}"),
    re.compile(rf"no {TWO} (?:was|were) {_SEEN}"),
)
_NO_DIFFERENCE = (
    re.compile(
        rf"{ONE} (?:{WORD}){{0,3}}not? (?:\w+ly |significant )?"
        rf"(?:differ\w*|greater|higher|lower|more \w+) (?:\w+ly )?{_GROUPS}"
    ),
    re.compile(
        rf"no (?:\w+ ){{0,2}}differences? (?:{WORD}){{0,6}}{ONE} (?:{WORD}){{0,3}}{_GROUPS}"
    ),
)
# An exposure is its sentence's subject, and also reached the group in which it did nothing.
_EXPOSURE = re.compile(rf"(?:^|, |that )(?:{WORD})?{ONE} (?!was |were |is |are )")
_TAKEN_BACK = re.compile(
    rf"{TWO}.{{0,100}}?\b(?:(?:the|this|these) (?:{CHANGE}|{RELATION}|results?)|this|although|but)"
    r" (?:(?:was |were )?not (?:statistically )?significant(?:ly)?(?! \w+ed)"
    r"|did not (?:reach|achieve) (?:statistical )?significance)\b"
)

_DENIED_RELATION = re.compile(
    rf"(?:{WORD}){{0,6}}(?:{RELATION} (?:{WORD}){{0,3}}(?:between|among|of|for)|evidence|support)\b"
    r"|neither|nor|none"
)
_DENIED_CHANGE = re.compile(
    r"(?:no|(?:not|fail\w* to) (?:observe|find|detect|show|reveal|identify|see)) "
    rf"(?:{WORD}){{0,3}}(?:{CHANGE}|risk|\w*regulation)\b"
)
_COMPARED = words(r"between|among|in|with|after|following|by|on")
_NONE_FOUND = re.compile(rf"\b(?:{RELATION}|{CHANGE}) (?:was|were) not (?:found|detected|observed)")
_DENIED_RESULT = re.compile(rf"(?:{WORD}){{0,2}}(?:{RESULT}|similar|comparable|un\w+ed)\b")
_RELATIVE = words(r"that(?! of| in)|who|which")


def is_without(text: str) -> bool:
    """As "adults without ataxia", but not "with or without"."""
    return bool(_WITHOUT.search(text))


def is_absent(text: str, predicate: str, left_out: str) -> bool:
    """Whether one thing is said not to have, get or be the other."""
    if any(pattern.search(text) for pattern in _ABSENT):
        return True
    if predicate not in ("located in", "target"):
        return False
    is_spared = left_out == TWO and not _EXPOSURE.search(text)
    return is_spared or is_taken_back(text) or any(p.search(text) for p in _NO_DIFFERENCE)


def is_taken_back(text: str) -> bool:
    """As "Kefir eased tremor, but the difference was not significant"."""
    return "significan" in text and bool(_TAKEN_BACK.search(text))


def is_denied(clause: Scope, left_out: str) -> bool:
    """Whether an effect or a link is denied. `left_out` has the marks after a "but not"."""
    if left_out == TWO or (left_out == ONE and not clause.is_noun_phrase):
        return True
    if not cues.DENIAL.search(f"{clause.before}{ONE}{clause.gap}{TWO}{clause.after}"):
        return False
    before, gap, after = (cues.NO_DENIAL.sub("", cues.OPEN.sub("", part)) for part in clause[:3])
    *earlier, gap = NEW_STATEMENT.split(gap)
    if cues.DENIAL.search(gap):
        return True
    before = "" if earlier else NEW_STATEMENT.split(before)[-1]
    if denials := list(cues.DENIAL.finditer(before)):
        # Ahead of both, it must be of their relation: "no link between", "no change in A after".
        rest = before[denials[-1].start() :]
        if _DENIED_CHANGE.match(rest):
            return "between" in rest or bool(_COMPARED.search(gap))
        return bool(_DENIED_RELATION.match(rest) or _NONE_FOUND.search(before))
    after = _RELATIVE.split(NEW_STATEMENT.split(after)[0])[0]
    if clause.has_verb or (denial := cues.DENIAL.search(after)) is None:
        return False
    if not clause.has_both:  # "Tremor eased with kefir, whereas milk had no effect"
        return True
    rest = after[denial.start() :]  # "The effect of kefir on tremor was not significant"
    is_main_verb = re.search(rf"\b{VERB} ?$", after[: denial.start()]) or re.match(VERB, rest)
    return bool(is_main_verb and _DENIED_RESULT.match(rest))
