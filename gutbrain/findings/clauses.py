"""A sentence cut into clauses: a list of taxa, and the word that says how they changed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gutbrain.findings.sentence import Sentence

# The patterns are over roles; see `roles`.
_PART = re.compile(
    r"\||/|(?<=[^DPGCM]),?&(?=[DPGCMy]{1,5}h)|(?<=T),(?=[DPGCy]{1,5}h[-+])|&(?=D\(y)|,&(?=Dy[-+])"
)
_LIST = re.compile(r"T(?:(?:[,&()eaoik!]|w(?!www)){0,12}T)*")
_CUE = re.compile(r"[-+=~]")
# "higher levels of the genera T", "enriched in patients were T", "fewer producers, such as T"
_LEADS_TO = re.compile(
    r"[-+=~](?:[aoiykw(]{0,12}|[aoiykw&,()]{0,14}(?:e|k,|k\()[aoiykw,(]{0,8}"
    r"|a{0,2}k?(?:bh)?[iBo][DPGCMLyvio&w]{1,12}(?:b|a?o|bhi|,?e)[aoikew(]{0,4}|a{0,2}bhi[aoke]{0,4})T"
)
# "T levels were higher", "T, a producer, showed lower levels", "T in patients was lower"
_FOLLOWS = re.compile(r"[akw,()eoiyDPGCML&vbhn?!]{0,24}")
_OF_MEASURE = re.compile(r"x[woi]k?$|xiwk$")  # "antibodies against T"
_SPLIT = re.compile(r",&|&(?=[ak]{0,2}o)")


@dataclass(frozen=True, slots=True)
class Clause:
    """Every field is a place in the sentence's roles."""

    taxa: range
    #: The word of change, if one governs these taxa.
    cue: int | None
    #: From the cue or the taxa, whichever is first, to where the next clause begins.
    extent: range
    #: The stretch between words of contrast that holds the clause.
    part: range


def clauses(sentence: Sentence) -> Iterator[Clause]:
    cuts = [cut.span() for cut in _PART.finditer(sentence.roles)]
    start = 0
    for end, resume in (*cuts, (len(sentence.roles), 0)):
        governed = list(_governed(sentence.roles, start, end))
        starts = [min(taxa.start, taxa.start if cue is None else cue) for taxa, cue in governed]
        for number, (taxa, cue) in enumerate(governed):
            past = starts[number + 1] if number + 1 < len(starts) else end
            yield Clause(taxa, cue, range(starts[number], max(past, taxa.stop)), range(start, end))
        start = resume


def _governed(roles: str, start: int, end: int) -> Iterator[tuple[range, int | None]]:
    lists = [range(*found.span()) for found in _LIST.finditer(roles, start, end)]
    free = start
    for number, taxa in enumerate(lists):
        limit = lists[number + 1].start if number + 1 < len(lists) else end
        before = _cue_before(roles, free, taxa.start)
        after = _cue_after(roles, taxa.stop, limit, leading=limit < end)
        if _OF_MEASURE.search(roles, max(free, taxa.start - 4), taxa.start):
            yield taxa, None
        elif before is not None and after is not None and roles[before] != "~":
            if cut := _cut(roles, taxa):  # "more A and B, and C was lower"
                yield range(taxa.start, cut), before
                yield range(roles.index("T", cut), taxa.stop), after
            elif roles[taxa.stop : after] == "b" and roles[after] != "~":
                yield taxa, None  # "The fall in A was smaller" compares two changes.
            elif "b" in roles[taxa.stop : after] and roles[after] in ("~", roles[before]):
                yield taxa, before
            elif "&" in roles[taxa.stop : after] or roles[after] in ("~", roles[before]):
                yield taxa, before
                after = None
            else:
                yield taxa, None
        else:
            yield taxa, before if after is None else after
        free = taxa.stop if after is None else after + 1


def _cue_before(roles: str, start: int, taxa: int) -> int | None:
    cue = max(roles.rfind(sign, start, taxa) for sign in "-+=~")
    return cue if cue >= 0 and _LEADS_TO.fullmatch(roles, cue, taxa + 1) else None


def _cue_after(roles: str, taxa: int, limit: int, leading: bool) -> int | None:
    """The next cue, if it looks back to these taxa and not on to others or to another measure."""
    found = _CUE.search(roles, taxa, limit)
    if not found or not _FOLLOWS.fullmatch(roles, taxa, cue := found.start()):
        return None
    gap = roles[taxa:cue].rstrip("n?!e")
    if re.search(r"b[hb]?i?$|bhy$|^b[wk]{1,3}$", gap):
        # In "more T in patients, and diversity was lower" the verb has a subject of its own.
        return None if re.search(r"[&,][wk]+a?b|b.*[&,].*b", gap.lstrip(",&wk)e")) else cue
    if leading and _LEADS_TO.fullmatch(roles, cue, limit + 1):
        return None
    if re.match(r"a?o?[wxDMstk]", roles[cue + 1 : cue + 4]):  # "T reduced anxiety"
        return None
    return cue if re.fullmatch(r"[ak)]*,?[bh]?|.*h", gap) else None


def _cut(roles: str, taxa: range) -> int | None:
    cuts = list(_SPLIT.finditer(roles, taxa.start, taxa.stop))
    return cuts[0].start() if len(cuts) == 1 else None
