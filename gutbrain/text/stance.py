"""Whether a sentence denies, or only suggests, what it says of two things.

The flags belong to the relation and not to the sentence. So a cue counts only in the clause of
the later mention, where the statement is completed, and not for what a statement takes for
granted: "Kefir did not help patients with ataxia" leaves them with ataxia, and given kefir.
"""

import re
from typing import NamedTuple

from gutbrain.text.words import blank_tags


class Stance(NamedTuple):
    negated: bool
    hedged: bool


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{'|'.join(patterns)})(?![\w-])")


# The earlier and the later mention are replaced by these, so that their own words are no cues.
_ONE, _TWO = "\ue001", "\ue002"
_MARKS = f"[{_ONE}{_TWO}]"
#: These say who has or gets what, and where, which a study's result seldom changes.
_CIRCUMSTANCES = frozenset(
    "administered|is a|located in|part of|produced by|strike|target|used by".split("|")
)
#: Their two ends may have one label, and so may merely be listed together.
_OF_LIKES = {"affect", "compared to", "interact"}

_WORD = r"[\w'-]+ "
_ADVERBS = r"(?:(?:\w+ly|yet|been|be|well|so far|still|also|very|even|to) )*"
_VERB = (
    r"(?:is|are|was|were|has|have|had|did|does|do|can|could|may|might|remains?|showed|shows?"
    r"|seem(?:s|ed)?|appear(?:s|ed)?|led|leads?|plays?)\b"
)
_RELATION = (
    r"(?:associations?|links?|relat(?:ion|ionship)s?|correlations?|connections?|interactions?"
    r"|interplay|causality|effects?|impacts?|influences?|roles?|efficacy|benefits?|contribution)"
)
_RESULT = (
    r"(?:signific|differ|chang|alter|affect|associat|correlat|relat|link|increas|decreas|reduc"
    r"|improv|influenc|observ|found|detect|seen|evident|modif|var[yi]|effect|impact|predict)\w*"
)

_ASIDE = re.compile(
    rf"\([^(){_ONE}{_TWO}]*\)|\[[^][{_ONE}{_TWO}]*\]|, which [^,;{_ONE}{_TWO}]*(?=,)"
)
_TURN = re.compile(
    r"[;:]|\. [\d(©]|\b(?:but(?! also)|whereas|while|whilst|(?:al)?though|however|despite|except"
    r"|nevertheless|because)\b|, (?:and )?(?:yet|as(?! an? | well| compared))\b"
)
_CONCESSION = re.compile(
    r"(?:^\W*(?:\w+, )?|\bthat,? )(?:(?:even |al)?though|while|whilst|whereas|despite|since|given"
    r"|because|as|notwithstanding|in the absence of|with|in spite of|due to)\b"
)
# After an opening "Although ...", the first comma that does not go on with a list.
_MAIN_CLAUSE = re.compile(
    r", (?!(?:and|or|such as|including) |(?:\S+ ){0,2}\S+(?:,| and | or ))"
)
_NEW_STATEMENT = re.compile(
    rf", (?:and )?(?:which|whereby|where|suggesting|indicating|implying|so|thus|with)\b"
    rf"|\band (?:\w+ly )?(?:that\b|it\b|we\b|there\b|no\b|{_VERB}|\w+ed (?:the|a|an|in|to|with)\b)"
    rf"|, and (?=(?:\S+ ){{1,4}}{_VERB})"
)

_EXCLUSION = re.compile(
    rf"(?:,? (?:but|and|though) not|, not|,? rather than|,? but neither) (?!only|least|{_VERB})"
    r"(?:[^,;.]*? (?:like|such as|including) [^;.]*"
    r"|(?:(?! (?:\w+ly |\w+ed (?:the|a|in|with)\b))[^,;.])*,?)"
)
_STUDIED = (
    r"(?:underst|known|clear|elucidat|investigat|studied|explor|examin|tested|clarifi|establish"
    r"|determin|characteri[sz]|defin|decipher|evaluat|assess|reported|revealed|prove|confirm"
    r"|describ|address|research|document|conclusive|certain)\w*"
)
_OPEN = _any(
    rf"not (?:\w+ly |yet |been |be |well )*(?=\w+(?:ed|n|d|r|ve)\b){_STUDIED}",
    r"un(?:clear|known|certain|explored|determined|resolved|defined|proven|derstudied|derexplored)",
    r"elusive|controversial|inconclusive|ambiguous|obscure|debated|(?:under|matter of) debate",
    r"(?:poorly|incompletely|rarely|less|insufficiently) (?:well )?(?:understood|known|\w+ed)",
    rf"(?:remains?|needs?|yet) to be {_ADVERBS}\w+|little is known|(?:is|are|remains?) {_ADVERBS}"
    r"(?:lacking|limited|scarce|sparse|needed|warranted|required)",
    rf"(?:no|few) (?:{_WORD})?(?:stud(?:y|ies)|research|reports?|trials?)",
)
_NO_DENIAL = _any(
    r"not (?:been )?(?:only|just|solely|merely|every|least|limited|exclusively|all|surprising\w*|necessarily|always)",
    rf"no (?:{_WORD}){{0,3}}(?:cures?|treatments?|therap\w+|drugs?|biomarkers?|doubt|consensus)",
    r"(?:whether|with|if) or (?:not|without)|with and without|or not|if not|no longer|no matter",
    r"(?<!is )(?<!are )not \w+ing|(?<=mice |rats )not|none of the (?:current|available)",
    r"previously (?:not|un\w+)|not previously|similar(?: to|ly)|no \d+",
    rf"(?:who|that|which|those) (?:{_VERB} )?not (?:respond|meet|receiv|fulfil)\w*",
)
_DENIAL = _any(
    r"not|no|neither|none|never|cannot|\w+n['’]t|fail(?:s|ed|ing|ure)? to|unable to|ineffective",
    r"un(?:changed|affected|altered|related|correlated)|insignificant|non-?significant(?:ly)?",
    rf"(?:lack(?:s|ed)?|lack of|absence of|little|negligible) (?:{_WORD})?{_RELATION}",
    rf"without (?:any |\w+ly )?(?:(?:affect|alter|chang|influenc|modify|impact|caus)ing|{_RESULT})",
    rf"(?:was|were|is|are|remained) {_ADVERBS}(?:similar|comparable|independent of)",
)
#: A denial that comes before both mentions must be of a relation, as in "no link between".
_DENIED_RELATION = re.compile(
    rf"(?:{_WORD}){{0,6}}(?:{_RELATION} (?:{_WORD}){{0,3}}(?:between|of|for)|evidence"
    r"|(?:difference|change|alteration|shift|increase|decrease|reduction|improvement)s?"
    r"|\w*regulation)\b"
)
_DENIED_RESULT = re.compile(rf"(?:{_WORD}){{0,2}}(?:{_RESULT}|similar|comparable|un\w+ed)\b")
_NO_RELATION_FOUND = re.compile(
    rf"\b(?:{_RELATION}|differences?|changes?) (?:was|were) not (?:found|detected|observed|seen)"
)
_PRESENT = r"(?:develop|exhibit|display|suffer|caus|induc|produc|contain|harbou?r|experienc)\w*"
_ABSENCE = re.compile(
    rf"{_ONE} ?(?:(?!and |or )[\w'-]+,? ){{0,8}}(?:without|with no|free (?:of|from)|devoid of"
    rf"|lack(?:ing|ed|s)?(?: of)?|(?:absent|undetect\w+) (?:in|from)|(?:not|never) {_ADVERBS}"
    rf"(?:an?|in|have|receiv\w+|present in|part of|{_PRESENT}(?: from| by)?"
    r"|(?:diagnos|expos|detect|found|treat|observ|seen|given|administer|locat)\w* (?:with|to|in)))"
    rf" (?:the |any |an? )?(?:{_WORD})?{_TWO}"
    rf"|\bnot {_ADVERBS}{_PRESENT} (?:{_WORD}){{0,3}}{_ONE} in (?:the )?{_TWO}"
)
_POSSIBLE = re.compile(
    rf"{_ONE} ?(?:(?!and ){_WORD}){{0,2}}(?:may|might|could) (?:{_WORD}){{0,4}}{_TWO}"
)

# After "we found that", "could" is only the past of "can".
_MODAL = _any(r"may|might|could(?! not)|would")
_ABILITY = re.compile(
    r"\b(?:show|found|demonstrat|reveal|report|confirm|prove|observ)\w* that\b[^;]*?\bcould\b"
)
_DOUBT = _any(
    r"suggest(?:s|ed|ing|ive)?|hypothes\w+|postulat\w+|speculat\w+|propos(?:e|es|ed)|posit|whether",
    r"impl(?:y|ies|ying)|(?:thought|believed|presumed|suspected|supposed|purported) to|presumably",
    r"(?:appear|seem)(?:s|ed)? to|possibly|probably|potentially|perhaps|(?<!more )(?<!less )likely",
    rf"(?:potential|possible|putative|plausible)(?! (?:{_WORD}){{0,2}}(?:mechanism|pathway)s?)",
    r"promis(?:e|ing)|candidates?|possibility",
)
_ASKS = (
    r"(?:investigat|examin|explor|evaluat|assess|test|determin|analy[sz]|compar|elucidat|clarif)"
)
_AIM = _any(
    r"aim(?:s|ed|ing)?|objectives?|purpose|goal|sought|set out",
    rf"(?:we|study|review|paper|article|work|trial|research) (?:(?!that ){_WORD}){{0,2}}"
    rf"(?:{_ASKS}(?:[ey]?[sd]?|ed|ie[sd])|studied|looked at)(?! that)",
    r"(?:explor|investigat|examin)ing",
    rf"to (?:\w+ )?(?:{_ASKS}[ey]?|study)",
)
_REVIEWING = re.compile(
    rf"\b(?:review|summari[sz]|discuss|focus)\w* (?:\S+ ){{0,8}}{_RELATION} (?:of|between)\b"
)
_ASKED = re.compile(rf"\b(?:was|were|is|are|will be) {_ADVERBS}(?:{_ASKS}\w*|studied)\b(?! with)")
_MAY_BE_RELATED = re.compile(
    rf"\b(?:may|might|could) {_ADVERBS}(?:inter)?(?:relat|link|associat|connect)\w+\W*$"
)
_HEADLINE = re.compile(rf"(?:the )?(?:effects?|impacts?|efficacy|influence) (?!.*\b{_VERB})")
#: What is asked or unknown here is only how, so that the relation itself is granted.
_HOW = re.compile(r"\b(?:how|mechanisms?|pathways?|patho\w+ underlying|a?etiology)\b")
_BOUND = re.compile(
    r"[ ,/(-]*(?:(?:in|of|with|during|induced|related|associated|caused by|patients|the|other"
    r"|and|or|such as|including|like)[ ,/(-]+)*"
)
_LIST = re.compile(r"(?:\W*(?:[\w-]+ ){0,3}[\w-]+,)*\W*(?:(?:[\w-]+ ){0,3}(?:and|or) )?")


def stance(
    sentence: str, first: tuple[int, int], second: tuple[int, int] | None, predicate: str = ""
) -> Stance:
    """The spans are offsets into the sentence, in either order.

    With no second span, it is the stance of whatever the sentence states of the first.
    """
    text = _marked(sentence, *sorted([first, second] if second else [first]))
    excluded = [found[0] for found in _EXCLUSION.finditer(text)]
    left_out = any((_ONE in part) != (_TWO in part) for part in excluded)
    text = _EXCLUSION.sub(lambda found: " ".join(["", *re.findall(_MARKS, found[0])]), text)
    if predicate in _CIRCUMSTANCES:
        absent = bool(_ABSENCE.search(text)) or (left_out and predicate in ("located in", "target"))
        return Stance(absent, bool(_POSSIBLE.search(text)))
    if second and _are_side_by_side(text, predicate):
        return Stance(False, False)
    head, tail = _clause(text)
    return Stance(left_out or _is_denied(head, tail), _is_doubted(head, tail))


def _marked(sentence: str, *spans: tuple[int, int]) -> str:
    """In lower case, with marks for the mentions, and without the asides that hold neither."""
    text, parts, done = re.sub(_MARKS, " ", blank_tags(sentence)), [], 0
    for (start, end), mark in zip(spans, (_ONE, _TWO)[-len(spans) :], strict=True):
        parts += [text[done:start], mark]
        done = max(done, end)
    text = re.sub(r"\bNO\b", "oxide", "".join([*parts, text[done:]]))
    text = " ".join(_ASIDE.sub(" ", text).lower().split()).replace(" ,", ",")
    return re.sub(r"(\bnot only\b[^;]{0,200}?) but\b(?! also)", r"\1 but also", text)


def _are_side_by_side(text: str, predicate: str) -> bool:
    """In one list or one noun phrase, so that the sentence's verb is not about their relation."""
    before, _, gap = text.partition(_TWO)[0].partition(_ONE)
    if re.search(rf"\b(?:between|{_RELATION} of) (?:\S+ ){{0,4}}$", before):
        return False
    if predicate not in _OF_LIKES:
        return gap in (" or ", ", ")
    is_listed = _LIST.fullmatch(gap) and not re.search(rf"\b{_VERB}", gap)
    return bool(is_listed or _BOUND.fullmatch(gap))


def _clause(text: str) -> tuple[str, str]:
    """The later mention's clause: up to the mention, and after it."""
    if (opening := _CONCESSION.search(text)) and (main := _MAIN_CLAUSE.search(text, opening.end())):
        text = f"{text[: main.start()]};{text[main.start() + 1 :]}"
    head, _, tail = text.partition(_TWO)
    return _TURN.split(head)[-1], _TURN.split(tail)[0]


def _is_denied(head: str, tail: str) -> bool:
    head, tail = (_NO_DENIAL.sub("", _OPEN.sub("", part)) for part in (head, tail))
    start = max((found.start() for found in _NEW_STATEMENT.finditer(head)), default=0)
    if denials := list(_DENIAL.finditer(head, start)):
        rest = head[denials[-1].start() :]
        if _ONE not in rest or rest.startswith(("neither", "none")):
            return True
        return bool(_DENIED_RELATION.match(rest) or _NO_RELATION_FOUND.search(head))
    tail = re.split(r"\b(?:that|who|which)\b", _NEW_STATEMENT.split(tail)[0])[0]
    if (denial := _DENIAL.search(tail)) is None or _has_its_verb(head):
        return False
    rest = tail[denial.start() :]
    if _ONE in head:  # "The effect of kefir on tremor was not significant"
        is_main_verb = re.search(rf"\b{_VERB} ?$", tail[: denial.start()]) or re.match(_VERB, rest)
        return bool(is_main_verb and _DENIED_RESULT.match(rest))
    # "Tremor eased with kefir, whereas milk had no effect", unless that has an object of its own.
    return rest.count(" ") <= 4 or bool(re.search(r"\b(?:these|this|such|it|them)\b", rest))


def _is_doubted(head: str, tail: str) -> bool:
    modals = len(_MODAL.findall(head)) - bool(_ABILITY.search(head))
    if modals > 0 or _DOUBT.search(head) or tail.rstrip(" \"'”").endswith("?"):
        return True
    how = _HOW.search(head)
    if how and not re.search(rf"\b{_RELATION}\b", head[: how.start()]):
        return False
    if _AIM.search(head) or _OPEN.search(head) or _HEADLINE.match(f"{head} {tail}".lstrip()):
        return True
    if _REVIEWING.search(head) and not _DENIAL.search(head):
        return True
    if _has_its_verb(head):
        return False
    tail = _NEW_STATEMENT.split(tail)[0]
    is_asked = re.search(rf"\b{_RELATION}\b", head) and _ASKED.search(tail)
    return bool(is_asked or _OPEN.search(tail) or _MAY_BE_RELATED.search(tail))


def _has_its_verb(head: str) -> bool:
    """Then what follows the later mention is another statement."""
    return bool(re.search(rf"\b{_VERB}", head.rpartition(_ONE)[2]))
