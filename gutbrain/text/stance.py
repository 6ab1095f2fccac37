"""Whether a sentence denies, or only suggests, what it says of two things.

The flags belong to the relation and not to the sentence. A cue counts only in the clause that
ties the two mentions together, and not for what a statement takes for granted: "Kefir did not
help patients with ataxia" leaves them with ataxia, and given kefir.
"""

import re
from typing import NamedTuple

from gutbrain.text import cues
from gutbrain.text.cues import ADVERBS, CHANGE, RELATION, RESULT, VERB, WORD
from gutbrain.text.words import blank_tags


class Stance(NamedTuple):
    negated: bool
    hedged: bool


# The earlier and the later mention are replaced by these, so that their own words are no cues.
_ONE, _TWO = _MARKS = "\ue001\ue002"
#: These say who has or gets what, and where, which a study's result seldom changes.
_CIRCUMSTANCES = frozenset(
    "administered|is a|located in|part of|produced by|strike|target|used by".split("|")
)
#: Their two ends may have one label, and so may merely be listed together.
_OF_LIKES = {"affect", "compared to", "interact"}

_ASIDE = re.compile(rf"\([^(){_MARKS}]*\)|\[[^][{_MARKS}]*\]|, which [^,;{_MARKS}]*(?=,)")
_EXCLUSION = re.compile(
    rf"(?:,? (?:but|and|though) not|, not|,? rather than|,? but neither) (?!only|least|{VERB})"
    r"(?:[^,;.]*? (?:like|such as|including) [^;.]*"
    r"|(?:(?! (?:\w+ly |\w+ed (?:the|a|in|with)\b))[^,;.])*,?)"
)
_TURN = re.compile(
    r"[;:]|\. [\d(©]|\b(?:but(?! also)|whereas|while|whilst|(?:al)?though|however|despite|except"
    r"|nevertheless|because)\b|, (?:and )?(?:yet|as(?! an? | well| compared))\b"
    rf"|, and (?=(?:\S+ ){{1,5}}{VERB})"
)
_CONCESSION = re.compile(
    r"(?:^\W*(?:\w+, )?|\bthat,? )(?:(?:even |al)?though|while|whilst|whereas|despite|since|given"
    r"|because|as|notwithstanding|in the absence of|with|in spite of|due to)\b"
)
# After an opening "Although ...", the first comma that does not go on with a list.
_MAIN_CLAUSE = re.compile(r", (?!(?:and|or|such as|including) |(?:\S+ ){0,2}\S+(?:,| and | or ))")
_NEW_STATEMENT = re.compile(
    r", (?:and )?(?:which|whereby|where|suggesting|indicating|implying|so|thus|with)\b|\bwhose\b"
    rf"|\band (?:\w+ly )?(?:that\b|it\b|we\b|there\b|no\b|{VERB}|\w+ed (?:the|a|an|in|to|with)\b)"
)
_NO_SUBJECT = re.compile(
    rf"[ ,]*(?:(?:\w+ly|also|thus|therefore),? )?"
    rf"(?:{VERB}|(?:its?|the(?:y|ir|se)|this|\w+ed)\b)"
)
_POINTS_BACK = re.compile(r"\b(?:these|this|such|it|them)\b")
_HAS_VERB = re.compile(rf"\b{VERB}|(?<!the)(?<! of)(?<!and)(?<! an)(?<! a)(?<!,) \w+ed\b")
_BOUND = re.compile(
    r"[ ,/(-]*(?:(?:in|of|with|during|induced|related|associated|caused by|patients|the|other"
    r"|and|or|such as|including|like)[ ,/(-]+)*"
)
_LIST = re.compile(r"(?:\W*(?:[\w-]+ ){0,3}[\w-]+,)*\W*(?:(?:[\w-]+ ){0,3}(?:and|or) )?")

# Before both mentions, a denial must be of a relation: "no link between", "no change in A after".
_DENIED_RELATION = re.compile(
    rf"(?:{WORD}){{0,6}}(?:{RELATION} (?:{WORD}){{0,3}}(?:between|of|for)|evidence)\b"
    r"|(?:no|(?:not|fail\w* to) (?:observe|find|detect|show|reveal|identify|see)) "
    rf"(?:{WORD}){{0,3}}(?:{CHANGE}|\w*regulation)\b.*"
    rf"(?:\bbetween [^{_MARKS}]*{_ONE}|{_ONE}.*\b(?:between|among|in|with|after|following|by|on)\b)"
)
_NONE_FOUND = re.compile(rf"\b(?:{RELATION}|{CHANGE}) (?:was|were) not (?:found|detected|observed)")
_DENIED_RESULT = re.compile(rf"(?:{WORD}){{0,2}}(?:{RESULT}|similar|comparable|un\w+ed)\b")
_PRESENT = r"(?:develop|exhibit|display|suffer|caus|induc|produc|contain|harbou?r|experienc)\w*"
_GROUPS = rf"\b(?:in|between|among) (?:{WORD}){{0,4}}{_TWO}"
_ABSENCE = re.compile(
    rf"{_ONE} ?(?:(?!and |or )[\w'-]+,? ){{0,8}}(?:without|with no|free (?:of|from)|devoid of"
    rf"|lack(?:ing|ed|s)?(?: of)?|(?:absent|undetect\w+) (?:in|from)|(?:not|never) {ADVERBS}"
    rf"(?:an?|in|have|receiv\w+|present in|part of|{_PRESENT}(?: from| by)?"
    r"|(?:diagnos|expos|detect|found|treat|observ|seen|given|administer|locat)\w* (?:with|to|in)))"
    rf" (?:the |any |an? )?(?:{WORD})?{_TWO}"
    rf"|\bnot {ADVERBS}{_PRESENT} (?:{WORD}){{0,3}}{_ONE} in (?:the )?{_TWO}"
)
_NO_DIFFERENCE = re.compile(
    rf"{_ONE} (?:{WORD}){{0,3}}(?:not?|n't) (?:\w+ly |significant )?"
    rf"(?:differ\w*|greater|higher|lower|more \w+) (?:\w+ly )?{_GROUPS}"
    rf"|\bno (?:\w+ ){{0,2}}differences? (?:{WORD}){{0,6}}{_ONE} (?:{WORD}){{0,3}}{_GROUPS}"
)
_POSSIBLE = re.compile(rf"{_ONE} ?(?:(?!and ){WORD}){{0,2}}(?:may|might) (?:{WORD}){{0,3}}{_TWO}")
_MAY_BE_RELATED = re.compile(rf"\b(?:may|might|could) {ADVERBS}(?:inter)?{RESULT}\W*$")
_NAMED_RELATION = re.compile(rf"\b(?:{RELATION}|{CHANGE})\b")
# A title such as "Effect of kefir on tremor" is the study's question.
_HEADLINE = re.compile(rf" ?(?:the )?(?:effects?|impacts?|efficacy) (?!.*\b{VERB})")


def stance(
    sentence: str, first: tuple[int, int], second: tuple[int, int] | None, predicate: str = ""
) -> Stance:
    """The spans are offsets into the sentence, in either order.

    With no second span, it is the stance of whatever the sentence states of the first.
    """
    text = _marked(sentence, *sorted([first, second] if second else [first]))
    left_out = any((_ONE in part) != (_TWO in part) for part in _EXCLUSION.findall(text))
    text = _EXCLUSION.sub(lambda part: " ".join(["", *re.findall(f"[{_MARKS}]", part[0])]), text)
    if predicate in _CIRCUMSTANCES:
        is_of_groups = predicate in ("located in", "target")
        absent = _ABSENCE.search(text) or (
            is_of_groups and (left_out or _NO_DIFFERENCE.search(text))
        )
        return Stance(bool(absent), bool(_POSSIBLE.search(text)))
    earlier, head, tail = _clauses(text)
    if second and (_are_side_by_side(text, predicate) or not _are_tied(earlier, head, tail)):
        return Stance(False, False)
    is_alone = not second and not _has_its_verb(head)  # Then its verb is still to come.
    is_doubted = _is_doubted(head, tail) or (is_alone and cues.MODAL.search(tail))
    return Stance(left_out or _is_denied(head, tail), bool(is_doubted))


def _marked(sentence: str, *spans: tuple[int, int]) -> str:
    """In lower case, with marks for the mentions, and without the asides that hold neither."""
    text, parts, done = re.sub(f"[{_MARKS}]", " ", blank_tags(sentence)), [], 0
    for (start, end), mark in zip(spans, _MARKS[-len(spans) :], strict=True):
        parts += [text[done:start], mark]
        done = max(done, end)
    text = re.sub(r"\bNO\b", "oxide", "".join([*parts, text[done:]]))
    text = " ".join(_ASIDE.sub(" ", text).lower().split()).replace(" ,", ",")
    return re.sub(r"(\bnot only\b[^;]{0,200}?) but\b(?! also)", r"\1 but also", text)


def _clauses(text: str) -> tuple[list[str], str, str]:
    """The clauses before the later mention's; and its own, up to the mention and after it."""
    if (opening := _CONCESSION.search(text)) and (main := _MAIN_CLAUSE.search(text, opening.end())):
        text = f"{text[: main.start()]};{text[main.start() + 1 :]}"
    clauses = _TURN.split(text)
    place = next((n for n, clause in enumerate(clauses) if _TWO in clause), 0)
    head, _, tail = clauses[place].partition(_TWO)
    return clauses[:place], head, tail


def _are_side_by_side(text: str, predicate: str) -> bool:
    """In one list or one noun phrase, so that the sentence's verb is not about their relation."""
    before, _, gap = text.partition(_TWO)[0].partition(_ONE)
    if re.search(rf"\b(?:between|{RELATION} of) (?:\S+ ){{0,4}}$", before):
        return False
    if predicate not in _OF_LIKES:
        return gap in (" or ", ", ")
    is_listed = _LIST.fullmatch(gap) and not re.search(rf"\b{VERB}", gap)
    return bool(is_listed or _BOUND.fullmatch(gap))


def _are_tied(earlier: list[str], head: str, tail: str) -> bool:
    """In one clause, or else the later clause borrows the earlier one's subject or object."""
    if _ONE in head:
        return True
    before = next((clause.partition(_ONE)[0] for clause in earlier if _ONE in clause), "")
    if _HAS_VERB.search(before.rpartition(" that ")[2].lstrip()):
        return not _HAS_VERB.search(head) and bool(_POINTS_BACK.search(tail) or tail.count(" ") < 4)
    return bool(_NO_SUBJECT.match(head) or re.search(r"\b(?:its|their)\b", head))


def _is_denied(head: str, tail: str) -> bool:
    head, tail = (cues.NO_DENIAL.sub("", cues.OPEN.sub("", part)) for part in (head, tail))
    start = max((found.start() for found in _NEW_STATEMENT.finditer(head)), default=0)
    if denials := list(cues.DENIAL.finditer(head, start)):
        rest = head[denials[-1].start() :]
        if _ONE not in rest or rest.startswith(("neither", "none")):
            return True
        return bool(_DENIED_RELATION.match(rest) or _NONE_FOUND.search(head))
    tail = re.split(r"\b(?:that|who|which)\b", _NEW_STATEMENT.split(tail)[0])[0]
    if (denial := cues.DENIAL.search(tail)) is None or _has_its_verb(head):
        return False
    if _ONE not in head:  # "Tremor eased with kefir, whereas milk had no effect"
        return True
    rest = tail[denial.start() :]  # "The effect of kefir on tremor was not significant"
    is_main_verb = re.search(rf"\b{VERB} ?$", tail[: denial.start()]) or re.match(VERB, rest)
    return bool(is_main_verb and _DENIED_RESULT.match(rest))


def _is_doubted(head: str, tail: str) -> bool:
    head = cues.ABILITY.sub(r"\1can", head)
    before, _, gap = head.rpartition(_ONE)
    if cues.MODAL.search(gap) or cues.SUPPOSITION.search(head) or "?" in tail:
        return True
    named = _NAMED_RELATION.search(head)
    if cues.PROSPECT.search(gap) or (named and cues.PROSPECT.search(" ".join(before.split()[-7:]))):
        return True
    if cues.HOW.search(head, 0, named.start() if named else len(head)):
        return False
    if cues.OPEN.search(head) or _HEADLINE.match(f"{head} {tail}"):
        return True
    if named and cues.AIM.search(head):
        return True
    if _has_its_verb(head):
        return False
    tail = _NEW_STATEMENT.split(tail)[0]
    is_asked = named and (cues.ASKED.search(tail) or cues.OPEN.search(tail))
    return bool(is_asked or _MAY_BE_RELATED.search(tail))


def _has_its_verb(head: str) -> bool:
    """Then what follows the later mention is another statement."""
    return bool(re.search(rf"\b{VERB}", head.rpartition(_ONE)[2]))
