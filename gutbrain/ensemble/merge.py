"""The union, intersection or vote of several systems' answers."""

from bisect import bisect
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

from gutbrain.task.mistakes import overlap
from gutbrain.task.scoring import Answers, span_of
from gutbrain.task.subtasks import Item, Subtask

How = Literal["union", "intersection", "vote"]


def votes_needed(how: How, systems: int) -> int:
    return {"union": 1, "intersection": systems, "vote": systems // 2 + 1}[how]


def merge(subtask: Subtask, systems: Sequence[Answers], min_votes: int) -> Answers:
    """The items that enough systems give, for every PMID that any of them has.

    Of entities that share a character, the one with the most votes stays; among equals the
    longest, and then that of the earliest system.
    """
    merged = {}
    for pmid in dict.fromkeys(pmid for system in systems for pmid in system):
        votes = Counter(item for system in systems for item in dict.fromkeys(system.get(pmid, ())))
        chosen = {item: count for item, count in votes.items() if count >= min_votes}
        merged[pmid] = _without_overlaps(chosen) if subtask.is_entities else list(chosen)
    return merged


def _without_overlaps(votes: Mapping[Item, int]) -> list[Item]:
    def rank(entity: Item) -> tuple[int, int]:
        _, start, end = span_of(entity)
        return -votes[entity], start - end

    def position(entity: Item) -> tuple[bool, int]:
        location, start, _ = span_of(entity)
        return location != "title", start

    kept: list[Item] = []
    for entity in sorted(votes, key=rank):
        at = bisect(kept, position(entity), key=position)
        if not any(overlap(entity, neighbour) for neighbour in kept[max(at - 1, 0) : at + 1]):
            kept.insert(at, entity)
    return kept
