"""How much each tier of the corpus holds."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from gutbrain.corpus.layout import tier_files
from gutbrain.formats.organisers import read_json
from gutbrain.schema import LABELS, PREDICATES


@dataclass(frozen=True)
class Stats:
    abstracts: int
    entities: int
    #: Entities with a concept URI.
    linked_entities: int
    relations: int
    labels: dict[str, int]
    predicates: dict[str, int]


def corpus_stats(folder: Path) -> dict[str, Stats]:
    """For each training tier, best first, and then for dev if the corpus has it."""
    files = tier_files(folder)
    # A corpus folder may also hold a baseline's own dev.json, in another format.
    devs = sorted(
        folder.rglob("dev.json"), key=lambda path: ("Annotations" not in path.parts, path)
    )
    if devs:
        files["dev"] = devs[0]
    return {name: file_stats(path) for name, path in files.items()}


def file_stats(path: Path) -> Stats:
    labels, predicates = Counter(dict.fromkeys(LABELS, 0)), Counter(dict.fromkeys(PREDICATES, 0))
    abstracts = linked = 0
    for document in read_json(path):
        abstracts += 1
        linked += sum(bool(mention.uri) for mention in document.mentions)
        labels.update(mention.label for mention in document.mentions)
        predicates.update(relation.predicate for relation in document.relations)
    return Stats(
        abstracts, labels.total(), linked, predicates.total(), dict(labels), dict(predicates)
    )
