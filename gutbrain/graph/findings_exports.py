"""Findings and their counts, as files for other programs."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TextIO

from gutbrain.formats.table import guarded
from gutbrain.graph.findings_counts import setting
from gutbrain.graph.query import Row


def microbe_sets(counts: Iterable[Row]) -> dict[str, list[str]]:
    """A taxon is in the set of a direction if most of its primary studies found that one."""
    sets: dict[str, list[str]] = defaultdict(list)
    for count in counts:
        for outcome in ("up", "down"):
            if 2 * count[outcome] > count["studies"]:
                sets["|".join([*setting(count), outcome])].append(count["taxon"])
    return dict(sorted(sets.items()))


def write_gmt(counts: Iterable[Row], stream: TextIO) -> None:
    """A set on each line: its name, a description and its members, separated by tabs."""
    for name, taxa in microbe_sets(counts).items():
        cells = ["_".join(name.split()), "cases against controls, in most primary studies", *taxa]
        stream.write("\t".join(guarded(" ".join(cell.split())) for cell in cells) + "\n")
