"""A store as Python sees it: frames, documents and exports."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from gutbrain.document import Document
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.files import replacing
from gutbrain.graph import exports, query, store, verdicts
from gutbrain.graph.filters import Filter
from gutbrain.graph.paper import stored
from gutbrain.graph.query import COLUMNS, Kind, Row
from gutbrain.graph.settings import Settings
from gutbrain.graph.sifting import Verdict

if TYPE_CHECKING:
    import pandas

FORMATS = (*exports.WRITERS, "neo4j")
_SUFFIXES = {".json": "json", ".csv": "csv", ".graphml": "graphml", ".ttl": "turtle"}
_DTYPES = {int: "Int64", float: "float64", bool: "bool"}


class Graph:
    """Each call reads the store as it then is, so threads may share one, and a build may run.

    The keyword arguments of its methods are the fields of `Filter`.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        with store.reading(self.path) as database:
            self.settings = Settings.load(database)

    def evidence(self, concept: str | Sequence[str] = (), **filters: Any) -> "pandas.DataFrame":
        """A row for each relation between two mentions, with its sentence and flags."""
        return self._frame("evidence", Filter(concept=concept, **filters))

    def claims(self, concept: str | Sequence[str] = (), **filters: Any) -> "pandas.DataFrame":
        """A row for each triple of concepts, with its papers for, against and uncertain."""
        return self._frame("claims", Filter(concept=concept, **filters))

    def rows(self, kind: Kind, chosen: Filter) -> list[Row]:
        """What the frames hold, without pandas."""
        with store.reading(self.path) as database:
            return list(query.rows(database, kind, chosen))

    def document(self, pmid: str) -> Document:
        """A paper with its stored annotations, those below the threshold included."""
        with store.reading(self.path) as database:
            if paper := stored(database, str(pmid)):
                return paper.document
        raise GutbrainError(f"{self.path}: has no paper {pmid}")

    def counts(self) -> dict[str, int]:
        tables = ("papers", "claims", "evidence", "findings")
        with store.reading(self.path) as database:
            return {t: database.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for t in tables}

    def judge(self, pmid: str, piece: str, verdict: Verdict | None) -> None:
        """Accept or reject the evidence or the finding with this `piece`. None undoes that."""
        with store.changing(self.path) as database:
            verdicts.give(database, str(pmid), piece, verdict)

    def verdicts(self) -> list[Row]:
        """The latest first."""
        with store.reading(self.path) as database:
            return list(verdicts.rows(database))

    def copy_verdicts(self, source: str | Path) -> int:
        """Take over another store's, unless ours are later. Returns how many that was."""
        theirs = Graph(source).verdicts()
        with store.changing(self.path) as database:
            return verdicts.adopt(database, theirs)

    def export(
        self,
        output: str | Path | TextIO,
        format: str | None = None,
        *,
        claims: bool = False,
        **filters: Any,
    ) -> None:
        """Write the evidence, or the claims. `format` is one of `FORMATS`, or else told by the
        suffix. `neo4j` writes nodes.csv and relationships.csv into the folder `output`.
        """
        kind: Kind = "claims" if claims else "evidence"
        is_path = isinstance(output, str | Path)
        format = format or (format_of(Path(str(output))) if is_path else None)
        if format not in FORMATS:
            raise UsageError(f"name a format: one of {', '.join(FORMATS)}")
        if format == "neo4j" and not is_path:
            raise UsageError("Neo4j's import takes two files, so name a folder for them")
        with store.reading(self.path) as database, ExitStack() as stack:
            rows = query.rows(database, kind, Filter(**filters))
            if format == "neo4j":
                paths = (Path(str(output), name) for name in ("nodes.csv", "relationships.csv"))
                nodes, edges = (stack.enter_context(self._writing(path)) for path in paths)
                exports.write_neo4j(rows, kind, nodes, edges)
                return
            if isinstance(output, str | Path):
                output = stack.enter_context(self._writing(Path(output)))
            exports.WRITERS[format](rows, kind, output)

    @contextmanager
    def _writing(self, path: Path) -> Iterator[TextIO]:
        if path.exists() and path.samefile(self.path):
            raise UsageError(f"{path} is the store itself; export to another file")
        with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
            yield stream

    def _frame(self, kind: Kind, chosen: Filter) -> "pandas.DataFrame":
        import pandas

        types = {name: _DTYPES[t] for name, (_, t) in COLUMNS[kind].items() if t in _DTYPES}
        return pandas.DataFrame(self.rows(kind, chosen), columns=[*COLUMNS[kind]]).astype(types)


def format_of(path: Path) -> str | None:
    return _SUFFIXES.get(path.suffix.lower())
