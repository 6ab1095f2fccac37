"""A model's result for one document: every score, and the thresholds that decide."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from gutbrain.document import Document, Mention, Relation
from gutbrain.errors import UsageError
from gutbrain.task.subtasks import SUBTASKS, Item

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Extraction:
    #: Holds every scored annotation, including those below the thresholds.
    document: Document
    #: One for each subtask that the model answers.
    thresholds: Mapping[str, float]

    @property
    def entities(self) -> tuple[Mention, ...]:
        return self.accepted("ner").mentions

    @property
    def relations(self) -> tuple[Relation, ...]:
        """The relations behind the `tm-re` answer; none if the model finds only entities."""
        return self.accepted("tm-re").relations if "tm-re" in self.thresholds else ()

    def accepted(self, subtask: str) -> Document:
        """The document with only the annotations behind a subtask's answer.

        Where an item passes only by pooling weak relations, the best of them stands for it.
        """
        document, threshold = self._among_entities(subtask), self.thresholds[subtask]
        task, kept, doubted = SUBTASKS[subtask], set(), set()
        if not task.is_entities:
            for support in task.support(document).values():
                if task.pooled(support) >= threshold:
                    kept.add(max(support, key=lambda relation: relation.score))
                else:  # A sure relation can give an unsure item, if its links are doubtful.
                    doubted.update(support)
        relations = (r for r in document.relations if r.score >= threshold or r in kept)
        return replace(document, relations=tuple(r for r in relations if r not in doubted))

    def items(self, subtask: str) -> dict[Item, float]:
        """The answer to a subtask, with each item's score."""
        document = self._among_entities(subtask)
        scored = SUBTASKS[subtask].project(document).items()
        return {item: score for item, score in scored if score >= self.thresholds[subtask]}

    def _among_entities(self, subtask: str) -> Document:
        """The document without the rejected mentions, and so without their relations."""
        if subtask not in self.thresholds:
            known = ", ".join(self.thresholds)
            raise UsageError(f"this model does not answer {subtask}; it answers {known}")
        least = self.thresholds[subtask if SUBTASKS[subtask].is_entities else "ner"]
        return replace(
            self.document,
            mentions=tuple(m for m in self.document.mentions if m.score >= least),
            relations=tuple(
                r for r in self.document.relations if min(r.subject.score, r.object.score) >= least
            ),
        )

    def records(self, subtask: str) -> list[dict[str, Any]]:
        """The answer to a subtask, as the task's files hold it."""
        return [SUBTASKS[subtask].record(item) for item in self.items(subtask)]

    def frame(self, subtask: str = "ner") -> "pandas.DataFrame":
        return frame([self], subtask)


def frame(extractions: Iterable[Extraction], subtask: str = "ner") -> "pandas.DataFrame":
    """One row per item: `pmid`, the subtask's fields, and `score`."""
    import pandas

    if subtask not in SUBTASKS:
        raise UsageError(f"unknown subtask {subtask!r}; choose from {', '.join(SUBTASKS)}")
    rows = [
        (extraction.document.id, *item, score)
        for extraction in extractions
        for item, score in extraction.items(subtask).items()
    ]
    return pandas.DataFrame(rows, columns=["pmid", *SUBTASKS[subtask].fields, "score"])
