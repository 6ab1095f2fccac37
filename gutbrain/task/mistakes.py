"""What kind of mistake each wrong prediction and each missed item is."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from gutbrain.task.scoring import Answers, counted, span_of
from gutbrain.task.subtasks import Item, Subtask


@dataclass(frozen=True)
class Mistake:
    pmid: str
    kind: str
    gold: Item | None
    predicted: Item | None


@dataclass(frozen=True)
class _NearMiss:
    """A prediction is this kind of try at a gold item if they agree on `same` and are `near`."""

    kind: str
    same: tuple[str, ...]
    near: Callable[[Item, Item], bool] = lambda gold, predicted: True


def overlap(one: Item, other: Item) -> bool:
    """Whether two entities share a character."""
    (place, start, end), (other_place, other_start, other_end) = span_of(one), span_of(other)
    return place == other_place and start <= other_end and other_start <= end


def _texts_nest(gold: Item, predicted: Item) -> bool:
    return all(a in b or b in a for a, b in zip(gold, predicted, strict=True))


def _one_end_agrees(gold: Item, predicted: Item) -> bool:
    return sum(a != b for a, b in zip(gold, predicted, strict=True)) == 1


def _near_misses(subtask: Subtask) -> list[_NearMiss]:
    """Closest first."""
    labels = subtask.class_of(subtask.fields)
    others = tuple(field for field in subtask.fields if field not in labels)
    if subtask.is_entities:
        span = ("start_idx", "end_idx", "location", "text_span")
        links = [_NearMiss("wrong_link", (*span, "label"))] if subtask.needs_links else []
        return [
            *links,
            _NearMiss("wrong_label", span),
            _NearMiss("wrong_boundary", labels, overlap),
            _NearMiss("wrong_boundary", (), overlap),
        ]
    if subtask.needs_links:
        return [_NearMiss("wrong_label", others), _NearMiss("wrong_link", labels, _one_end_agrees)]
    if others:
        return [_NearMiss("wrong_label", others), _NearMiss("wrong_boundary", labels, _texts_nest)]
    if "predicate" in labels:
        return [_NearMiss("wrong_label", ("subject_label", "object_label"))]
    return []


def mistakes(subtask: Subtask, predicted: Answers, gold: Answers) -> Iterator[Mistake]:
    """Each wrong prediction and each missed item is in exactly one mistake."""
    rules = _near_misses(subtask)
    for pmid, items in gold.items():
        truth, tries = set(items), set(counted(subtask, predicted.get(pmid, ())))
        missed, spurious = truth - tries, tries - truth
        for rule in rules:
            for wanted, tried in _pairs(subtask, rule, sorted(missed), sorted(spurious)):
                missed.remove(wanted)
                spurious.remove(tried)
                yield Mistake(pmid, rule.kind, wanted, tried)
        yield from (Mistake(pmid, "missed", item, None) for item in sorted(missed))
        yield from (Mistake(pmid, "spurious", None, item) for item in sorted(spurious))


def _pairs(
    subtask: Subtask, rule: _NearMiss, missed: list[Item], spurious: list[Item]
) -> Iterator[tuple[Item, Item]]:
    columns = [subtask.fields.index(field) for field in rule.same]
    unpaired = defaultdict(list)
    for item in spurious:
        unpaired[tuple(item[column] for column in columns)].append(item)
    for wanted in missed:
        candidates = unpaired[tuple(wanted[column] for column in columns)]
        if tried := next((item for item in candidates if rule.near(wanted, item)), None):
            candidates.remove(tried)
            yield wanted, tried
