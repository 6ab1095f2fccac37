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
_ABSTRACT = re.compile(
    rf"\b(?:this|our|the (?:present|current|following)) (?:[\w-]+,? ){{0,3}}"
    rf"(?:(?:mini-?)?{_REVIEW}|{_META}|overview|chapter|commentary|editorial|perspective article)\b"
    r"|\b(?:we|this (?:article|paper|manuscript|work)|the authors?) (?:(?:will|also|first|then"
    r"|\w+ly|aims? to) )*(?:review(?:s|ed)?\b(?! (?:\w+ ){0,3}(?:records|charts|cases|patients))"
    r"|summari[sz]es?\b|(?:provides?|gives?|presents?) an? (?:[\w-]+ )?(?:overview|review)\b)"
    rf"|\b(?:conducted|performed|undertook|present) an? (?:[\w-]+ ){{0,2}}(?:{_REVIEW}|{_META})\b"
    rf"|\b(?:{_REVIEW}|{_META}) (?:was|were) (?:conducted|performed|carried out)"
    rf"|\bthe {_REVIEW} (?:also )?(?!board)\w+s\b|\b(?:is|are) reviewed\b"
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
