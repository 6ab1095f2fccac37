"""The organisers' figures for one subtask, and a strict figure beside them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from gutbrain.errors import GutbrainError
from gutbrain.task.subtasks import Item, Subtask

#: A subtask's items, by PMID.
Answers = Mapping[str, Sequence[Item]]


@dataclass(frozen=True)
class Counts:
    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return self.correct / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.predicted + self.gold, 1)


@dataclass(frozen=True)
class Scores:
    micro_precision: float
    micro_recall: float
    micro_f1: float
    macro_precision: float
    macro_recall: float
    macro_f1: float
    #: These two also count predictions whose class the gold lacks, which the organisers ignore.
    strict_precision: float
    strict_f1: float
    #: Every class that is in the gold or was predicted.
    classes: Mapping[Item, Counts]
    #: What the micro figures sum, for each PMID of the gold.
    abstracts: Mapping[str, Counts]
    #: Duplicate and overlapping predictions, which count for nothing.
    discarded: int


def score(subtask: Subtask, predicted: Answers, gold: Answers) -> Scores:
    """A PMID that `predicted` lacks counts as misses; one that `gold` lacks is an error."""
    if unknown := [pmid for pmid in predicted if pmid not in gold]:
        raise GutbrainError(
            f"the gold lacks {len(unknown)} of the {len(predicted)} predicted PMIDs, "
            f"such as {unknown[0]}"
        )
    truths = {pmid: set(items) for pmid, items in gold.items()}
    expected = Counter(subtask.class_of(item) for items in truths.values() for item in items)
    found: Counter[Item] = Counter()
    correct: Counter[Item] = Counter()
    abstracts = {}
    for pmid, truth in truths.items():
        items = counted(subtask, predicted.get(pmid, ()))
        kinds = [subtask.class_of(item) for item in items]
        hits = [kind for kind, item in zip(kinds, items, strict=True) if item in truth]
        found.update(kinds)
        correct.update(hits)
        abstracts[pmid] = Counts(len(hits), sum(kind in expected for kind in kinds), len(truth))

    classes = {k: Counts(correct[k], found[k], expected[k]) for k in sorted({*expected, *found})}
    official = [counts for counts in classes.values() if counts.gold] or [Counts(0, 0, 0)]
    micro = Counts(correct.total(), sum(c.predicted for c in official), expected.total())
    strict = Counts(correct.total(), found.total(), expected.total())
    return Scores(
        micro_precision=micro.precision,
        micro_recall=micro.recall,
        micro_f1=micro.f1,
        macro_precision=fmean(c.precision for c in official),
        macro_recall=fmean(c.recall for c in official),
        macro_f1=fmean(c.f1 for c in official),
        strict_precision=strict.precision,
        strict_f1=strict.f1,
        classes=classes,
        abstracts=abstracts,
        discarded=sum(map(len, predicted.values())) - found.total(),
    )


def counted(subtask: Subtask, items: Iterable[Item]) -> list[Item]:
    """One abstract's predictions, less the duplicates and overlaps that the organisers drop."""
    if not subtask.is_entities:
        return list(dict.fromkeys(items))
    first: dict[Item, Item] = {}
    for item in items:
        first.setdefault(span_of(item), item)
    chains: list[list[Item]] = []
    place, reach = None, 0
    for span in sorted(first, key=lambda span: span[:2]):
        location, start, end = span
        # The organisers' test: `end` is inclusive, so sharing only that character is no overlap.
        if location == place and start < reach:
            chains[-1].append(span)
            reach = max(reach, end)
        else:
            chains.append([span])
            place, reach = location, end
    return [first[max(chain, key=lambda span: span[2] - span[1])] for chain in chains]


def span_of(entity: Item) -> tuple[str, int, int]:
    """The location, start and inclusive end of a `ner` or `nerd` item."""
    start, end, location = entity[:3]
    return location, start, end
