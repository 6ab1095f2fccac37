"""What an abstract as a whole tells: the design, the host and the body site."""

import re
from collections import Counter
from collections.abc import Iterable
from copy import copy

from gutbrain.findings.passage import Passage
from gutbrain.text.genre import is_review

_HOSTS = {
    "human": r"(?:in|out)?patients?|participants|subjects|individuals|volunteers|children|women|men"
    r"|people|persons|infants|adolescents|(?<!young )adults|humans|healthy controls|students|users"
    r"|abusers",
    "mouse": r"mice|mouse|murine",
    "rat": r"rats?",
    "other animal": r"monkeys?|macaques?|pigs?|piglets|dogs?|zebrafish|drosophila|flies|chickens?"
    r"|hens|hamsters?|horses|cats|voles|shrews|(?:honey ?)?bees",
}
_SITES = {
    "gut": r"gut(?!-brain)|intestin\w+|fa?ecal|fa?eces|stools?|colon(?:ic)?|ca?ec(?:al|um)|ileal"
    r"|duoden\w+|rectal|gastrointestinal (?:micro|tract)\w*",
    "oral": r"oral(?! (?:admin|gavage|supplement|treatment|dos|intake|probiotic))"
    r"|saliva(?:ry)?|mouth|\w*gingival|buccal|tongue|dental|oropharyn\w+",
    "other": r"(?:nasal|nasopharyn\w+|vaginal|skin|urinary|ocular|lung|blood|serum|plasma|brain)"
    r"(?= (?:micro|bacteri|swab|cavity))",
}


def _any_of(table: dict[str, str]) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(f'({words})' for words in table.values())})\b")


_HOST, _SITE = _any_of(_HOSTS), _any_of(_SITES)
_GENETIC = re.compile(r"mendelian randomi[sz]|genetically predicted|two-sample mr|gwas summary")
_OWN_WORK = re.compile(
    r"\b(?:we|our|here(?:in)?|(?:this|present|current) (?:\S+ ){0,2}(?:study|work|research|trial)"
    r"|aim(?:ed|s)?|objective|results|sequenc\w+|16 ?s|(?:was|were) (?:\w+ly )?(?:recruited"
    r"|enrolled|collected|included|analy[sz]ed|performed|used|divided|assessed|conducted))\b|^to "
)
_CITING = re.compile(
    r"\b(?:previous|prior|earlier|recent|other|several|many) (?:\w+ )?(?:stud|research|report|work)"
    r"\w* (?:ha[sv]e? )?(?:\w+ )?(?:show|found|report|suggest|indicat|demonstrat|reveal)"
    r"|\bha(?:s|ve) (?:\w+ly |also )?been (?:\w+ly )?(?:reported|shown|associated|linked|found)"
)
_POOLING = re.compile(r"meta-?analy")
#: In sentences. A longer abstract that tells of no work of its own is a review's.
_SHORT = 5
_TREATING = re.compile(
    r"\b(?:effects? of|impact of|efficacy|treatment(?!-)|\w*therap|supplement|administ"
    r"|intervention|trial|diet|\w+biotic|transplant"
    r"|ameliorat|alleviat|attenuat|improv|protect|neuroprotect|revers|rescu"
    r"|prevent|mitigat|restor|reliev|suppress|inhibit|modulat|regulates|reduces|exert|antidepress)"
)
_GIVING = re.compile(
    r"\b(?:mice|rats|treated|treatment|administ|supplement|interven|receiv|given|fed|transplant)"
)
_STRAIN = re.compile(r"model|knock-?out")
_INDUCED = re.compile(r"\b(?:mptp|rotenone|6-ohda|cums|csds)\b")
_TRIAL = re.compile(r"\b(?:placebo|randomi[sz]ed|randomly (?:assigned|allocated))\b")
_EXPERIMENTAL = re.compile(r"\b(?:animal|rodent|in.vi(?:tro|vo)|preclinical|elegans)")
_HEALTHY = re.compile(r"\b(?:healthy|matched) (?:\w+ )?(?:controls|subjects|individuals)")
_CONTROLLED = re.compile(r"\b(?:controls?|healthy|hcs?|without|non-\w+|neurotypical|sham)\b")


class Study:
    def __init__(self, passage: Passage) -> None:
        # Lowering changes the length of a few letters, such as the Turkish İ.
        self._text = text = passage.text.replace("İ", "I").lower()
        self._sentences = passage.sentences
        title = text[: len(passage.title)]
        self.genetic = bool(_GENETIC.search(text))
        #: An unknown strain of animal is then the model of the disorder.
        self.models = bool(_STRAIN.search(title)) and not _INDUCED.search(text)
        self.controlled = bool(_CONTROLLED.search(text))
        self.review = is_review(passage.document)
        #: A group that the sentence leaves unnamed may then be a treated one.
        self.treats = not self.review and bool(
            _TRIAL.search(text) or (_TREATING.search(title) and _GIVING.search(text))
        )
        #: It has people without the disorder, whatever else it does.
        self.has_healthy = bool(_HEALTHY.search(text)) and not _TRIAL.search(text)
        own = (
            number
            for number, (start, end) in enumerate(passage.sentences)
            if number and _OWN_WORK.search(text[start:end])
        )
        #: What comes before this sentence, the title apart, is background.
        self._opening = next(own, 0)
        body = passage.sentences[self._opening][0]
        # An abstract on a disorder says so if it is about animals, and need not if about people.
        unsaid = None if _EXPERIMENTAL.search(text) else "human"
        self._host = self._prevailing(_HOST, _HOSTS, len(title), body) or unsaid
        self._site = self._prevailing(_SITE, _SITES, len(title), body)

    def is_background(self, sentence: int) -> bool:
        cites = _CITING.search(self._text, *self._sentences[sentence])
        return not self.review and bool(0 < sentence < self._opening or cites)

    def is_pooled(self, sentence: int) -> bool:
        """From a review or a meta-analysis, even in a paper that does not call itself one."""
        narrates = not self._opening and len(self._sentences) > _SHORT
        return (
            self.review or narrates or bool(_POOLING.search(self._text, *self._sentences[sentence]))
        )

    def cited(self) -> "Study":
        """For earlier work, which need not share this study's design or host."""
        other = copy(self)
        other.genetic = other.treats = other.models = False
        other.controlled, other._host = True, "human"
        return other

    def host(self, *stretches: tuple[int, int]) -> str | None:
        """That of the first stretch to name just one, else the paper's. Likewise `site`."""
        unnamed = self._host == "human" and _EXPERIMENTAL.search(self._text, *stretches[-1])
        return self._only(_HOST, _HOSTS, stretches) or (None if unnamed else self._host)

    def site(self, *stretches: tuple[int, int]) -> str | None:
        return self._only(_SITE, _SITES, stretches) or self._site

    def _only(
        self, pattern: re.Pattern[str], table: dict[str, str], stretches: Iterable[tuple[int, int]]
    ) -> str | None:
        named = (set(self._named(pattern, table, *stretch)) for stretch in stretches)
        return next((names.pop() for names in named if len(names) == 1), None)

    def _named(self, pattern: re.Pattern[str], table: dict[str, str], *span: int) -> list[str]:
        names = list(table)
        return [names[(word.lastindex or 0) - 1] for word in pattern.finditer(self._text, *span)]

    def _prevailing(
        self, pattern: re.Pattern[str], table: dict[str, str], title: int, body: int
    ) -> str | None:
        """What the title and the paper's own work name most, else what its background does."""
        counts = Counter(self._named(pattern, table, 0, title) * 3)
        counts.update(self._named(pattern, table, body) or self._named(pattern, table, title))
        return counts.most_common(1)[0][0] if counts else None
