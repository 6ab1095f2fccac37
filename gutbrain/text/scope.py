"""The part of a sentence that ties two mentions together, found without a parser."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gutbrain.text.cues import CHANGE, VERB, WORD, words
from gutbrain.text.words import blank_tags

#: These stand for the earlier and the later mention, so that their own words are no cues.
ONE, TWO = _MARKS = "\ue001\ue002"

_MARK = re.compile(f"[{_MARKS}]")
_ABBREVIATION = re.compile(rf" ?\( ?([{_MARKS}]) ?\)")
_NOT_ONLY = re.compile(r"not only\b([^;]{0,200}?),? but\b(?: also)?")
_ASIDE = re.compile(rf"\([^(){_MARKS}]*\)|\[[^][{_MARKS}]*\]|, which [^,;{_MARKS}]{{0,200}}(?=, )")
# "But not" and its phrase: up to the end of its examples, of its list, or of the phrase itself.
_EXCLUSION = re.compile(
    rf"(?:,? (?:but|and|though) not|, not|,? rather than|,? but neither) "
    rf"(?!only|least|just|solely|(?:\w+ )?all\b|{VERB})"
    r"(?:[^,;.]{0,80}? (?:like|such as|including) [^;.]{0,200}"
    r"|(?:[^,;.]{1,30}, ){1,6}[^,;.]{0,30}?or [^,;.]{1,30}(?=[;.]|$)"
    rf"|(?:(?! (?:\w+ly |\w+ed (?:the|a|in|with)\b|in |{VERB}))[^,;.:]){{0,200}},?)"
)
_TURN = re.compile(
    r"[;:]|\. [\d(©]|\b(?:but(?! also)|whereas|while|whilst|(?:al)?though|however|despite|except"
    r"|nevertheless|because(?! of)|given that)\b|, (?:and )?yet\b"
    rf"|, as (?!an? |well|compared)(?=(?:\S+ ){{0,12}}{VERB})"
)
# An "and" with a subject and a verb after it; or a word after which earlier verbs do not count.
_AND_CLAUSE = re.compile(
    rf"(,)? (and)(?= (?(1)(?:\S+ ){{1,5}}|(?:\S+ ){{1,2}}){VERB})|\b(?:that|whether|if|between)\b"
)
_OPENING = re.compile(
    r"(?:^\W*(?:\w+, )?|\bthat,? )(?:(?:even |al)?though|while|whilst|whereas|despite|since|given"
    r"|because|as|notwithstanding|in the absence of|with|in spite of|due to|unlike|under"
    r"|compared (?:to|with)|in (?:contrast|addition) to|among \w+ who)\b"
)
# After an opening "Although ...", the first comma that does not go on with a list.
_MAIN_CLAUSE = re.compile(
    rf", (?!(?:and|or|such as|including) |{VERB}|(?:\S+ ){{0,2}}\S+(?:,(?! such)| and | or ))"
)
#: Within a clause, these begin another statement, which may share the subject.
NEW_STATEMENT = re.compile(
    r", (?:and )?(?:which|whereby|where|so|thus|with(?!in)|(?!including|compar)[a-z]{3,}ing)\b"
    rf"|\bwhose\b|\band (?=(?:that|it|we|there|no)\b|(?:\w+ly )?{VERB}|\w+ly \w+ed\b"
    r"|\w+ed (?:the|an?|in|to|with)\b)"
)
_NO_SUBJECT = re.compile(
    rf"[ ,]*(?:(?:\w+ly|also|thus|therefore),? )?"
    rf"(?:{VERB}|(?:its?|the(?:y|ir|se)|this|\w+ed)\b)"
)
# A null result that names no cause of its own: "there was no change in B", "B was unaffected".
_NO_AGENT = re.compile(
    rf"[ ,]*(?:(?:there (?:was|were)|we \w+) )?no (?:{WORD}){{0,2}}(?:{CHANGE}|effects?) "
    rf"|[ ,]*(?:{WORD}){{0,4}}{TWO} (?:{WORD}){{0,3}}(?:(?:was|were) not (?:\w+ly )?"
    r"(?:affected|altered|changed|improved)|did not (?:\w+ly )?(?:change|differ|improve)"
    r"|(?:was|were|remained) un(?:changed|affected|altered))"
)
_FRONTED = re.compile(r" ?(?:after|following|in|during|on|upon|with)\b[^,]*")
_POINTS_BACK = words(r"these|this|such|it|them")
_OWNS = words(r"its|their|the (?:\w+ )?(?:link|association|relationship)s?")
_ANY_VERB = re.compile(rf"\b{VERB}|(?<!the)(?<! of)(?<!and)(?<! an)(?<! a)(?<!,) \w+ed\b(?!,)")
_VERB = re.compile(rf"\b{VERB}")

# A list after these is of the things related, until it has ended: "between X and Y in A and B".
_PAIRS = re.compile(
    r"\b(?:between|among|linking|(?:association|correlation|interaction)s? (?:of|with))\b"
    r"(?!.* and .*\bin\b)"
)
_LIST = re.compile(
    rf"[\w-]*(?:\)?[,/] ?(?:(?:{WORD}){{0,3}}[\w-]+, ){{0,20}}(?:{WORD}){{0,4}}| ?\(?)"
    rf"(?:(?:and|or|such as|including|like) (?:{WORD}|(?:{WORD}){{1,2}}of )?)?"
)
_LISTS = re.compile(r"[,(/]|\b(?:and|or|such as|including|like)\b")
_PREPOSITION = words(
    r"in|on|for|against|with|to|by|from|through|via|after|following|between|(?<!such )as"
)
_NOUN_PHRASE = re.compile(
    r"\W*(?:(?:\w+(?:tion|ment|ity|nce|sis)s?|levels?|changes|profiles?|seen|observed) )?"
    r"(?:in|of|among|with|during|from|on|(?:induced|caused) by)\b"
    r"|\W*(?:induced|related|associated)\W*$"
)


class Scope(NamedTuple):
    """A clause, cut at the two mentions."""

    before: str
    gap: str
    after: str
    #: False if the earlier mention is not in the clause. Then `gap` is all before the later one.
    has_both: bool

    @property
    def has_verb(self) -> bool:
        """Then what follows the later mention is another statement."""
        return bool(_VERB.search(self.gap))

    @property
    def is_list(self) -> bool:
        """The two are side by side, so that the verb is not about their relation."""
        if not self.has_both or self.has_verb or _PREPOSITION.search(self.gap):
            return False
        if _PAIRS.search(" ".join(self.before.split()[-12:])) and _LISTS.search(self.gap):
            return False
        if self.gap.endswith(", ") and _FRONTED.fullmatch(self.before):
            return False
        gap = self.gap.lstrip(" )")
        return not gap or bool(_LISTS.search(gap) and _LIST.fullmatch(gap))

    @property
    def is_noun_phrase(self) -> bool:
        """As "bacteria in patients with ataxia", which takes their relation for granted."""
        return self.has_both and not self.has_verb and bool(_NOUN_PHRASE.match(self.gap))


def marked(sentence: str, *spans: tuple[int, int]) -> str:
    """In lower case, with marks for the mentions, and without the asides that hold neither."""
    text, parts, done = _MARK.sub(" ", blank_tags(sentence)), [], 0
    for (start, end), mark in zip(sorted(spans), _MARKS[-len(spans) :], strict=True):
        parts += [text[done:start], mark]
        done = max(done, end)
    text = re.sub(r"NO\b", "oxide", "".join([*parts, text[done:]]))  # Nitric oxide is no denial.
    text = _ABBREVIATION.sub(r" \1", text)
    text = (
        " ".join(_ASIDE.sub(" ", text).lower().split()).replace(" ,", ",").replace("and/or", "or")
    )
    return _NOT_ONLY.sub(r"\1 and", text)


def without_exclusions(text: str) -> tuple[str, str]:
    """Without each "but not ...", except for its marks; and the marks that stood in one."""
    left_out = "".join(_MARK.findall("".join(_EXCLUSION.findall(text))))
    return _EXCLUSION.sub(lambda part: " ".join(["", *_MARK.findall(part[0])]), text), left_out


def scope(text: str) -> Scope | None:
    """The later mention's clause, if it has the earlier one or borrows it from another clause."""
    if (opening := _OPENING.search(text)) and (main := _MAIN_CLAUSE.search(text, opening.end())):
        text = f"{text[: main.start()]};{text[main.start() + 1 :]}"
    clauses = [clause for part in _TURN.split(text) for clause in _coordinated(part)]
    head, _, after = next((clause for clause in clauses if TWO in clause), "").partition(TWO)
    before, one, gap = head.rpartition(ONE)
    earlier = next((clause for clause in clauses if ONE in clause), None)
    if one or earlier is None or _borrows(earlier.partition(ONE)[0], head, after):
        return Scope(before, gap, after, bool(one))
    return None


def _coordinated(text: str) -> Iterator[str]:
    """Cut at each "and" with a verb on both sides. With none before, it only ends a list."""
    start = searched = 0
    for found in _AND_CLAUSE.finditer(text):
        verb = _ANY_VERB if found[1] else _VERB
        if found[2] and verb.search(text[searched : found.start()].lstrip()):
            yield text[start : found.start()]
            start = found.end()
        searched = found.end()
    yield text[start:]


def _borrows(before: str, head: str, after: str) -> bool:
    """Whether a clause takes up an earlier one's subject or object, which `before` leads up to."""
    if _NO_AGENT.match(head + TWO + after):
        return True
    if _ANY_VERB.search(before.rpartition(" that ")[2].lstrip()):
        is_short = after.count(" ") < 4
        return not _ANY_VERB.search(head) and bool(_POINTS_BACK.search(after) or is_short)
    is_subtitle = not _ANY_VERB.search(head + after)
    return is_subtitle or bool(_NO_SUBJECT.match(head) or _OWNS.search(head))
