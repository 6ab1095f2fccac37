"""Tables of articles: CSV, TSV, and the organisers' CSV with its `|`."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TextIO

from gutbrain.document import Document
from gutbrain.formats.answers import LINK_FIELDS, answered, scored_records
from gutbrain.formats.fields import (
    EXTRAS,
    MAX_CHARACTERS,
    Fields,
    flat_metadata,
    is_blank,
    positions,
)
from gutbrain.formats.source import Malformed, Source
from gutbrain.task.extraction import Extraction
from gutbrain.task.subtasks import SUBTASKS

SUFFIXES = (".csv", ".tsv", ".tab")
#: The header may come after a title or a note, but no later than this.
HEADER_ROWS = 30

#: A row's number in its file, and its cells.
Row = tuple[int, list[str]]

_ORGANISERS = ["pmid", "title", "authors", "journal", "year", "abstract"]
_ROLES = {"subject": 1, "predicate": 2, "object": 3}
# What a spreadsheet would run. It is written after an apostrophe, which reading removes.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")


def header_fields(cells: Sequence[str]) -> dict[str, int]:
    """The columns of a row that may be a header; none for any other row."""
    found = positions(tuple(cell[:60] for cell in cells))
    return found if found.keys() & {"pmid", "title", "abstract"} else {}


def find_header(rows: Sequence[Row]) -> int | None:
    """The place of the first row that names the most fields."""
    counts = [len(header_fields(cells)) for _, cells in rows]
    return counts.index(max(counts)) if any(counts) else None


def delimiter(source: Source) -> str | None:
    """The separator under which the head has a header. None if it is not a table."""
    best, most = None, 0
    for separator in "\t,;|" if source.suffix in (".tsv", ".tab") else ",\t;|":
        for line in source.head.split("\n")[:HEADER_ROWS]:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            count = len(header_fields(cells))
            # Prose can list "journal, title, abstract" too, with spaces and among other words.
            prose = count < 2 or (f"{separator} " in line and count < len(cells))
            if count > most and (source.suffix in SUFFIXES or not prose):
                best, most = separator, count
    return best


def rows(source: Source) -> Iterator[Row]:
    separator = delimiter(source) or ","
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    theirs = source.head.lstrip().startswith("|".join(_ORGANISERS) + "\n")
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in source.text():
            taken.append(line)
            yield line

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = reader.line_num + 1
        taken.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "limit" in str(error):
                raise Malformed(f"line {number}: over {MAX_CHARACTERS:,} characters") from error
            if separator in ",;" or len(taken) > 1:
                raise Malformed(f"line {number}: a quotation mark is not paired") from error
            cells = taken[0].split(separator)  # Unquoted, with a title such as `"Leaky" gut`.
        if theirs and len(taken) == 1:
            cells = _organisers_cells(taken[0], cells)
        yield number, cells


def _organisers_cells(line: str, parsed: list[str]) -> list[str]:
    """They never quote: marks around a title belong to it, and so does a `|` in an abstract."""
    bare = line.split("|")
    if len(bare) != len(parsed) or '""' in line:
        return parsed
    return line.split("|", 5) if len(bare) > 6 and bare[4].isdigit() else bare


def under_header(table: Iterator[Row]) -> tuple[list[str], Iterator[Row]]:
    """The header, and the rows below it that hold anything. No header gives an empty one."""
    filled = (
        (number, stripped)
        for number, cells in table
        if any(stripped := [cell.strip() for cell in cells])
    )
    top = list(islice(filled, HEADER_ROWS))
    place = find_header(top)
    header = [] if place is None else top[place][1]

    body = chain(top[0 if place is None else place + 1 :], filled)
    # Tables that were joined end to end repeat the header.
    return header, (row for row in body if row[1] != header)


def articles(header: list[str], body: Iterator[Row], source: Source) -> Iterator[Fields]:
    columns = header_fields(header)
    if not columns:
        raise Malformed("no column is headed title or abstract")
    pubmeds_own = {"Citation", "Create Date"} <= {name.title() for name in header}
    if "abstract" not in columns and "pmid" in columns and (pubmeds_own or "title" not in columns):
        raise no_abstracts("PubMed's CSV" if pubmeds_own else "this table", source)
    names = [name.lower() for name in header]
    for field in ("title", "abstract"):
        if field in columns and names.count(names[columns[field]]) > 1:
            raise Malformed(f"two columns are headed {header[columns[field]]!r}; rename one")
    for number, cells in body:
        if any(cells[len(header) :]):
            raise Malformed(
                f"row {number} has {len(cells)} cells under {len(header)} headings; "
                "put a text that holds the separator in quotation marks"
            )
        fields = {f: _unguarded(cells[place]) for f, place in columns.items() if place < len(cells)}
        fields |= {field: "" for field in ("pmid", "id") if is_blank(fields.get(field))}
        if any(fields.values()):
            yield fields


def read(source: Source) -> Iterator[Fields]:
    return articles(*under_header(rows(source)), source)


def no_abstracts(what: str, source: Source) -> Malformed:
    return Malformed(
        f"{what} has no abstracts; get them with: gutbrain fetch-pubmed --pmids {source.quoted}"
    )


def write_articles(documents: Iterable[Document], stream: TextIO, *, extras: bool = True) -> None:
    """The organisers' CSV, quoted only where a cell could not be read back otherwise."""
    more = EXTRAS if extras else ()
    stream.write("|".join([*_ORGANISERS, *more]) + "\n")
    for document in documents:
        fields = flat_metadata(document)
        names = ("title", "author", "journal", "year", "abstract", *more)
        cells = map(guarded, (document.id, *(fields.get(name, "") for name in names)))
        quoted = (
            '"' + cell.replace('"', '""') + '"' if re.search(r'^\s*"|[|\r\n]', cell) else cell
            for cell in cells
        )
        stream.write("|".join(quoted) + "\n")


def write_results(results: Iterable[Extraction], subtask: str, stream: TextIO) -> None:
    """A row for each item, or one without an item. An article's long fields are on its first."""
    chosen = SUBTASKS.values() if subtask == "all" else [SUBTASKS[subtask]]
    items = sorted(
        dict.fromkeys(field for each in chosen for field in each.fields),
        key=lambda field: _ROLES.get(field.partition("_")[0], 0),
    )
    links = [field for each in chosen for field in LINK_FIELDS.get(each.name, ())]
    short = ["title", "journal", "year", "doi", "retracted"]
    long = ["author", "mesh_terms", "publication_types", "abstract"]
    writer = csv.DictWriter(stream, ["pmid", "subtask", *items, "score", *links, *short, *long])
    writer.writeheader()
    for result in results:
        article = flat_metadata(result.document)
        found = [
            {"subtask": name, **record}
            for name in answered(result, subtask)
            for record in scored_records(result, name)
        ]
        for item in found or [{}]:
            row = {"pmid": result.document.id, **item, **article}
            writer.writerow({name: guarded(str(value)) for name, value in row.items()})
            article = {name: value for name, value in article.items() if name in short}
        stream.flush()


def guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
