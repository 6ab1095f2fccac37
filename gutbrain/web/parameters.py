"""What a URL may ask for. Pages and the API share these, so a page's filters carry over."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from gutbrain.findings.finding import HOSTS, SITES
from gutbrain.graph.filters import STANCES, Filter
from gutbrain.graph.findings import DIRECTIONS, KINDS, RANKS, FindingFilter
from gutbrain.schema import LABELS, PREDICATES

#: In a JSON answer, unless `limit` says otherwise, and at most. CSV has no limit.
USUAL_ROWS, MOST_ROWS = 100, 10_000

_WORDS = 'Words, or "phrases", that the title or abstract must have.'
_VERDICT = "Only the `accepted`, or only the `rejected`, which are otherwise left out."


def _about(description: str, default: Any = None) -> Any:
    return Field(default, description=description)


def _among(known: tuple[str, ...]) -> Any:
    return Field(default=None, description=f"One of: {', '.join(known)}.", examples=[*known[:1]])


class Window(BaseModel):
    # A misspelt filter must not pass for one that every row meets.
    model_config = ConfigDict(extra="forbid")

    limit: int | None = Field(
        default=None,
        ge=0,
        le=MOST_ROWS,
        description=f"By default {USUAL_ROWS} rows, and in CSV all.",
    )
    offset: int = Field(default=0, ge=0, le=10**9, description="Rows to skip.")

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form also sends the fields that were left empty."""
        return {
            name: [item for item in value if item] if isinstance(value, list) else value
            for name, value in given.items()
            if value != ""
        }


class Names(Window):
    q: str = _about("The start of a word in a concept's name or synonym.", "")


class Concept(Window):
    concept: str = _about("A name, a synonym or an id.", ...)


class Around(Window):
    concept: str | None = _about("At either end: a name, a synonym or an id.")


class Papers(Window):
    concept: str | None = _about("A concept that the paper mentions.")
    text: str | None = _about(_WORDS)


class Statements(Window):
    concept: list[str] = _about("A name, synonym or id at either end. Of two, one at each.", [])
    subject: str | None = _about("The concept at this end.")
    object: str | None = _about("The concept at this end.")
    descendants: bool = _about("A taxon also stands for the taxa below it.", False)
    label: str | None = _among(LABELS)
    predicate: str | None = _among(PREDICATES)
    stance: str | None = _among(STANCES)
    year_from: int | None = _about("Published in or after.")
    year_to: int | None = _about("Published in or before.")
    min_confidence: float = _about("From 0 to 1.", 0.0)
    reviews: bool = _about("Whether reviews count.", True)
    text: str | None = _about(_WORDS)
    pmid: str | None = _about("One paper.")
    claim: str | None = _about("One claim's id.")
    verdict: str | None = _about(_VERDICT)

    def filter(self) -> Filter:
        return Filter(**self.model_dump())


class Findings(Window):
    taxon: list[str] = _about("A current or former name, or an id. Repeat it for several.", [])
    disorder: list[str] = _about("A name, an abbreviation or an id. Repeat it for several.", [])
    descendants: bool = _about("A taxon also stands for the taxa below it.", False)
    rank: str | None = _among(RANKS)
    host: str | None = _among(HOSTS)
    site: str | None = _among(SITES)
    kind: str | None = _among(KINDS)
    direction: str | None = _among(DIRECTIONS)
    primary: bool = _about("Whether the studies' own results count.", True)
    reviews: bool = _about("Whether what reviews and backgrounds restate counts.", True)
    pmid: str | None = _about("One paper.")
    verdict: str | None = _about(_VERDICT)

    def filter(self) -> FindingFilter:
        return FindingFilter(**self.model_dump())


class Cells(Findings):
    reviews: bool = _about("Whether reviews count too, which may repeat the same studies.", False)
