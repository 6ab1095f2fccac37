"""What MEDLINE and RIS share: records of tagged lines, which may wrap."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from gutbrain.formats.source import Malformed

Tags = defaultdict[str, list[str]]


def records(lines: Iterable[str], tagged: re.Pattern[str], opening: str) -> Iterator[Tags]:
    """The values of each tag in each record. `tagged` matches a line's tag and its dash."""
    tags: Tags = defaultdict(list)
    values: list[str] = []
    for number, line in enumerate(lines, 1):
        if not (match := tagged.match(line)):
            # Before the first record there may be a database's heading.
            if values and (text := line.strip()):
                values[-1] = f"{values[-1]} {text}".lstrip()
            continue
        if match[1] == opening and tags:
            yield tags
            tags = defaultdict(list)
        elif (match[1] != opening and not tags) or (match[1] == "TI" and "TI" in tags):
            raise Malformed(f"line {number}: a record does not start with its {opening} line")
        values = tags[match[1]]
        values.append(line[match.end() :].strip())
    if not tags:
        raise Malformed(f"no record in it: no line starts with the tag {opening}")
    yield tags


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
