"""An abstract's own words for disorders, treatments and groups."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise

from gutbrain.document import Mention
from gutbrain.findings import disorders
from gutbrain.findings.disorders import is_variant
from gutbrain.findings.passage import Passage
from gutbrain.findings.roles import DISORDER, TREATMENT, UNKNOWN_GROUP, Token, scan
from gutbrain.linking.concept import Concept
from gutbrain.text.abbreviations import abbreviations

_WORD = re.compile(r"[^\W_]+")
_LONGEST = 6
_PEOPLE = r"(?:patients?|subjects|individuals|participants|children|adults|women|people|cases)"
_GROUP_BEFORE = re.compile(rf"(?:{_PEOPLE} (?:\w+ )?with|model of)(?: \w+)? $", re.IGNORECASE)
_GROUP_AFTER = re.compile(rf"(?: \(\w+\))? (?:{_PEOPLE}|groups?|mice|rats|model)", re.IGNORECASE)
# The label also covers findings, processes and whole classes of disease.
_NO_DISORDER = re.compile(
    r"dysbios|microb|flora|alter|inflammat(?:ion|ory)$|oxidative|patho(?:log|gen)|symptom|health"
    r"|^(?:(?:neuro\w+|mental|psychiatric|brain|chronic|common|and) )*"
    r"(?:dis(?:ease|order)s?|illness)$|neurodegeneration|barrier|progression|severity|episodes?$",
    re.IGNORECASE,
)
# What stands between two disorders in a title when one is studied within the other.
_WITH = re.compile(
    rf"(?: \(\w+\))?(?: {_PEOPLE})?(?: complicated| comorbid)? with(?:out)? (?:\w+ ){{0,2}}",
    re.IGNORECASE,
)
_WITHIN = re.compile(
    r"(?<!and)(?<!not)(?<!than) (?:in|among) (?:(?!and |or )[\w-]+ ){0,4}$", re.IGNORECASE
)
_QUALIFIED = re.compile(rf"(.+?)(?: {_PEOPLE})? with(?:out)? ")
_GIVEN = ("drug", "dietary supplement", "food")


class Terms:
    """`tokens` are in reading order and do not overlap."""

    def __init__(self, passage: Passage, concepts: Mapping[Mention, Concept]) -> None:
        self._text = text = passage.text
        self._meanings: dict[str, tuple[str, Concept | None]] = {}
        #: Abbreviations for some of those who have a disorder, such as PD-MCI.
        self._subgroups: set[str] = set()
        for mention, concept in concepts.items():
            self._learn(mention, text[slice(*passage.offsets(mention))], concept)
        for short, name in disorders.USUAL_ABBREVIATIONS.items():
            self._meanings[short] = DISORDER, disorders.group(name)
        # Short ones first, since a longer one may be built on them.
        for short, long in sorted(abbreviations(passage.document).items(), key=lambda a: len(a[0])):
            self._define(short, long.replace("’", "'"))

        tokens = [
            Token(DISORDER, *variant.span(), disorders.group_of(variant))
            for variant in disorders.VARIANT.finditer(text)
        ]
        taken = {offset for token in tokens for offset in range(token.start, token.end)}
        tokens += [t for t in self._occurrences() if taken.isdisjoint(range(t.start, t.end))]
        tokens.sort(key=lambda token: token.start)
        title = [t for t in tokens if t.concept and t.end <= len(passage.title)]
        self._titled = {token.concept for token in title}
        self._grouped = Counter(t.concept for t in tokens if self._names_group(t))
        self._parent = self._underlying(title)
        #: The disorder that the paper is about, for sentences that name none.
        self.topic = self._parent or self._topic(tokens)
        self.tokens = [part for token in tokens for part in self._settled(token)]
        studied = {t.concept for t in self.tokens} & self._titled & self._grouped.keys()
        #: Whether a sentence that names no disorder may as well be about another.
        self.several = bool(self._parent) or len(studied) > 1

    def _underlying(self, title: list[Token]) -> Concept | None:
        """What all the cases have, in "insomnia in ataxia" or "ataxia patients with insomnia"."""
        for first, second in pairwise(title):
            one, other = first.concept, second.concept
            if not (one and other) or is_variant(one, other) or is_variant(other, one):
                continue
            gap = self._text[first.end : second.start]
            if _WITH.fullmatch(gap) and one in self._grouped:
                return one
            if _WITHIN.search(gap) and other in self._grouped and disorders.in_table(one):
                return other
        return None

    def _topic(self, tokens: list[Token]) -> Concept | None:
        counts = Counter(token.concept for token in tokens if token.concept)

        def weight(concept: Concept) -> float:
            in_title = (6 if disorders.in_table(concept) else 3) * (concept in self._titled)
            return in_title + 2 * self._grouped[concept] + counts[concept] / 2

        studied = (c for c in counts if c in self._titled or c in self._grouped)
        return max(studied, key=weight, default=None)

    def _settled(self, token: Token) -> Iterator[Token]:
        concept, topic = token.concept, self.topic
        unknown = token._replace(role=UNKNOWN_GROUP, concept=None)
        if concept and topic and is_variant(concept, topic):
            yield token._replace(concept=topic)
        elif self._parent and concept != topic and concept in self._titled:
            yield unknown
        elif concept is None or disorders.in_table(concept) or concept in self._titled:
            yield token
        elif concept in self._grouped:  # It may be a subtype, a symptom or a second disorder.
            yield unknown
        if _key(self._text[token.start : token.end]) in self._subgroups:
            yield unknown._replace(start=token.end)

    def _learn(self, mention: Mention, term: str, concept: Concept) -> None:
        if mention.label == "DDF" and not _NO_DISORDER.search(term):
            if disorders.VARIANT.search(f"{term} {concept.name}") or _has_role(term, "MCL"):
                return
            if term.isupper() and concept.name == term:  # An abbreviation that is never defined.
                self._meanings.setdefault(_key(term), ("P", None))
            else:
                self._meanings.setdefault(_key(term), (DISORDER, disorders.unqualified(concept)))
        elif mention.label in _GIVEN and not _has_role(term, "M"):
            self._meanings.setdefault(_key(term), (TREATMENT, None))

    def _define(self, short: str, long: str) -> None:
        """An abbreviation means what this abstract says, whatever it usually means."""
        key = _key(short)
        variant = disorders.VARIANT.search(long)
        words = _WORD.findall(long.lower())
        inner = (self._meanings.get(w) for w in (_key(long), *_WORD.findall(long)))
        if parent := self._built_on(short, long):
            self._meanings[key] = DISORDER, parent
            self._subgroups.add(key)
        elif (words and words[0] in ("non", "no")) or "without" in words:
            self._meanings[key] = "L", None
        elif variant:
            self._meanings[key] = DISORDER, disorders.group_of(variant)
        elif _has_role(long, "C"):
            self._meanings[key] = "C", None
        elif _has_role(long, "M"):
            self._meanings[key] = "M", None
        elif meaning := next(filter(None, inner), None):
            self._meanings[key] = meaning
        elif _has_role(long, TREATMENT):
            self._meanings[key] = TREATMENT, None
        elif short in disorders.USUAL_ABBREVIATIONS:
            del self._meanings[key]
        if key in self._meanings:
            self._meanings.setdefault(
                key[:-1] if key[-1] == "s" else f"{key}s", self._meanings[key]
            )

    def _built_on(self, short: str, long: str) -> Concept | None:
        """The disorder that an abbreviation narrows: PD, for "PD with constipation (C-PD)"."""
        if (head := _QUALIFIED.match(long)) and (parent := self._disorder(head[1])):
            return parent
        parts = _WORD.findall(short)
        parent = next(filter(None, map(self._disorder, parts)), None) if len(parts) > 1 else None
        others = set(map(disorders.group_of, disorders.VARIANT.finditer(long))) - {parent}
        return parent if others or "normal" in long else None

    def _disorder(self, term: str) -> Concept | None:
        return self._meanings.get(_key(term), ("", None))[1] or disorders.group_named(term)

    def _occurrences(self) -> Iterator[Token]:
        """The longest term at each word."""
        openers = {key.partition(" ")[0].lower() for key in self._meanings}
        words = list(_WORD.finditer(self._text))
        reach = 0
        for number, word in enumerate(words):
            if word.start() < reach or word[0].lower() not in openers:
                continue
            for last in reversed(words[number : number + _LONGEST]):
                if meaning := self._meanings.get(_key(self._text[word.start() : last.end()])):
                    reach = last.end()
                    yield Token(meaning[0], word.start(), reach, meaning[1])
                    break

    def _names_group(self, token: Token) -> bool:
        return token.role == DISORDER and bool(
            _GROUP_AFTER.match(self._text, token.end)
            or _GROUP_BEFORE.search(self._text, max(0, token.start - 45), token.start)
        )


def _key(term: str) -> str:
    """Letter case matters only in abbreviations: "AN" is not "an"."""
    return " ".join(w.lower() if w[1:].islower() else w for w in _WORD.findall(term))


def _has_role(term: str, roles: str) -> bool:
    return any(token.role in roles for token in scan(term, 0, len(term)))
