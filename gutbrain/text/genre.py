"""Whether a paper reviews others' work."""

import re

from gutbrain.document import Document

_TYPE = re.compile(r"(?<!peer )review|meta-analysis", re.I)
# Reading patients' charts is primary research, and so is work that was "peer reviewed".
_REVIEW = r"(?<!chart )(?<!record )(?<!records )(?<!retrospective )(?<!peer )(?<!peer-)review"
_META = r"meta-?\s?analy[sz](?:is|es|ed)"
_TITLE = re.compile(
    rf"\b(?:(?:mini)?{_REVIEW}|{_META}|an? overview|an update|bibliometric|current (?:evidence|"
    r"knowledge|perspectives?|understanding)|recent advances)\b",
    re.I,
)
_AUTHORS = (
    r"\b(?:we|(?:this|the) (?:article|paper|manuscript|work|report|study)|the authors?) "
    r"(?:(?:will|have|also|first|then|\w+ly|aim(?:s|ed)? to) )*"
)
_NOT_RECORDS = r"(?! (?:\w+ ){0,3}(?:records|charts|cases|patients))"
_ABSTRACT = re.compile(
    r"\b(?:this|our|the (?:present|current|following)) (?:[\w-]+,? ){0,3}"
    rf"(?:(?:mini-?)?{_REVIEW}|{_META}|overview|chapter|commentary|editorial|perspective article)\b"
    rf"|{_AUTHORS}(?:review(?:s|ed)?\b{_NOT_RECORDS}|summari[sz]e[sd]?\b"
    r"|(?:provides?|gives?|presents?) an? (?:[\w-]+ )?(?:overview|review)\b)"
    r"|\b(?:here(?:in)?|in this (?:article|paper)),? we discuss"
    rf"|\b(?:conducted|performed|undertook) an? (?:[\w-]+ ){{0,2}}(?:{_REVIEW}|{_META})\b"
    rf"|\b(?:{_REVIEW}|{_META}) (?:was|were) (?:conducted|performed|carried out)"
    rf"|\bthe {_REVIEW} (?:also )?(?:\w+s|article)\b|\b(?:is|are) (?:reviewed|summari[sz]ed)\b"
    rf"|\bto review\b{_NOT_RECORDS}|\bliterature review\b|\breview of (?:\w+ ){{0,2}}literature"
    r"|\b(?-i:PRISMA|PROSPERO|Embase|EMBASE|Cochrane|Web of Science)\b",
    re.I,
)


def is_review(document: Document) -> bool:
    """A review or a meta-analysis, by its publication types or by what it calls itself."""
    return bool(
        any(map(_TYPE.search, document.publication_types))
        or _TITLE.search(document.title)
        or _ABSTRACT.search(document.abstract)
    )
