"""The tables that the server offers. Each is paged in JSON and on a page, and whole in CSV."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from io import StringIO
from sqlite3 import Connection
from typing import Any, Generic, TypeVar, cast

from gutbrain.crossdoc.exports import write_csv
from gutbrain.graph import (
    articles,
    concepts,
    exports,
    findings,
    findings_map,
    hypotheses,
    names,
    query,
    verdicts,
)
from gutbrain.graph.query import Row
from gutbrain.web import parameters, shapes
from gutbrain.web.parameters import Window

Asked = TypeVar("Asked", bound=Window)


@dataclass(frozen=True)
class Page:
    rows: list[Row]
    offset: int
    limit: int
    #: Null where counting would cost as much as listing.
    total: int | None
    more: bool


@dataclass(frozen=True)
class Listing(Generic[Asked]):
    name: str
    summary: str
    parameters: type[Asked]
    #: The type of each field of a row.
    shape: dict[str, Any]
    rows: Callable[[Connection, Asked], Iterable[Row]]
    count: Callable[[Connection, Asked], int] | None = None

    def page(self, database: Connection, asked: Asked, size: int, **changes: Any) -> Page:
        limit = size if asked.limit is None else asked.limit
        rows, total = self.counted(
            database, asked.model_copy(update=changes | {"limit": limit + 1})
        )
        return Page(rows[:limit], asked.offset, limit, total, len(rows) > limit)

    def counted(self, database: Connection, asked: Asked) -> tuple[list[Row], int | None]:
        rows = list(self.rows(database, asked))
        is_last = len(rows) != asked.limit and (rows or not asked.offset)
        if is_last:
            return rows, asked.offset + len(rows)
        return rows, self.count(database, asked) if self.count else None

    def csv(self, database: Connection, asked: Asked) -> Iterator[str]:
        return exports.csv_chunks(self.rows(database, asked), self.shape)


class _Statements(Listing[parameters.Statements]):
    def counted(self, database: Connection, asked: parameters.Statements) -> tuple[list[Row], int]:
        return query.page(database, cast(query.Kind, self.name), asked.filter())


def _statements(kind: query.Kind, summary: str) -> _Statements:
    return _Statements(
        kind,
        summary,
        parameters.Statements,
        shapes.STATEMENTS[kind],
        lambda database, asked: query.rows(database, kind, asked.filter()),
    )


def _end(asked: Window) -> int | None:
    return None if asked.limit is None else asked.offset + asked.limit


def _standing(database: Connection, asked: parameters.Around) -> list[hypotheses.Hypothesis]:
    around = None if asked.concept is None else names.resolve(database, asked.concept)
    return hypotheses.read(database, around, limit=_end(asked))[asked.offset :]


class _Hypotheses(Listing[parameters.Around]):
    def csv(self, database: Connection, asked: parameters.Around) -> Iterator[str]:
        """As `gutbrain link` writes it, with a row for each path."""
        write_csv(_standing(database, asked), text := StringIO())
        yield text.getvalue()


SEARCH = Listing(
    "search",
    "Concepts, by the start of a name or a synonym",
    parameters.Names,
    shapes.MATCH,
    lambda database, asked: names.search(database, asked.q, asked.limit, asked.offset),
)
CLAIMS = _statements("claims", "Claims, with the most papers for them first")
EVIDENCE = _statements("evidence", "Evidence and its sentences, the surest first")
FINDINGS = Listing(
    "findings",
    "Findings on microbes in disorders, by paper",
    parameters.Findings,
    shapes.FINDING,
    lambda database, asked: findings.rows(database, asked.filter()),
    lambda database, asked: findings.count(database, asked.filter()),
)
MAP = Listing(
    "map",
    "The papers that found each microbe up, down or unchanged in each disorder",
    parameters.Cells,
    shapes.CELL,
    lambda database, asked: findings_map.cells(database, asked.filter())[
        asked.offset : _end(asked)
    ],
)
PAPERS = Listing(
    "papers",
    "Papers, the last to be added first",
    parameters.Papers,
    shapes.PAPER,
    lambda database, asked: articles.rows(database, **asked.model_dump()),
    lambda database, asked: articles.count(database, asked.concept, asked.text),
)
YEARS = Listing(
    "years",
    "The papers that mention a concept, by year",
    parameters.Concept,
    shapes.YEAR,
    lambda database, asked: concepts.years(database, asked.concept)[asked.offset : _end(asked)],
)
HYPOTHESES = _Hypotheses(
    "hypotheses",
    "What `gutbrain link` proposes and no paper states, the best first",
    parameters.Around,
    shapes.HYPOTHESIS,
    lambda database, asked: map(asdict, _standing(database, asked)),
)
VERDICTS = Listing(
    "verdicts",
    "Your verdicts, the latest first",
    Window,
    shapes.VERDICT,
    lambda database, asked: verdicts.rows(database, asked.limit, asked.offset),
    lambda database, _: verdicts.count(database),
)
ALL: tuple[Listing[Any], ...] = (
    *(SEARCH, CLAIMS, EVIDENCE, FINDINGS, MAP),
    *(PAPERS, YEARS, HYPOTHESES, VERDICTS),
)
