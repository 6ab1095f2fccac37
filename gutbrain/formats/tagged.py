"""What MEDLINE and RIS share: records of tagged lines, which may wrap."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from gutbrain.formats.source import Malformed

Tags = defaultdict[str, list[str]]


def records(lines: Iterable[str], tagged: re.Pattern[str], opening: str) -> Iterator[Tags]:
    """The values of each tag in each record. `tagged` matches a line's tag and its dash."""
    tags: Tags = defaultdict(list)
    for number, tag, value in _values(lines, tagged):
        if tag == opening and tags:
            yield tags
            tags = defaultdict(list)
        elif (tag != opening and not tags) or (tag == "TI" and "TI" in tags):
            raise Malformed(f"line {number}: a record does not start with its {opening} line")
        tags[tag].append(value)
    if not tags:
        raise Malformed(f"no record in it: no line starts with the tag {opening}")
    yield tags


def _values(lines: Iterable[str], tagged: re.Pattern[str]) -> Iterator[tuple[int, str, str]]:
    """Each tag's line number, name and unwrapped value. A heading before the first is left out."""
    start, tag = 0, ""
    parts: list[str] = []
    for number, line in enumerate(lines, 1):
        if match := tagged.match(line):
            if tag:
                yield start, tag, " ".join(parts).lstrip()
            start, tag, parts = number, match[1], [line[match.end() :].strip()]
        elif text := line.strip():
            parts.append(text)
    if tag:
        yield start, tag, " ".join(parts).lstrip()


def first(tags: Tags, *names: str) -> str:
    return next((value for name in names for value in tags[name] if value), "")


def forename_first(author: str) -> str:
    """`Cryan, John F` as the corpus has it: `John F Cryan`."""
    surname, _, rest = author.partition(",")
    forename, _, suffix = rest.partition(",")
    return " ".join(f"{forename} {surname} {suffix}".split())


def descriptors(headings: Iterable[str]) -> list[str]:
    """MeSH headings without their qualifiers and major-topic stars."""
    return list(dict.fromkeys(heading.partition("/")[0].lstrip("*") for heading in headings))
