"""Merging across shards, with the same result as one `Library` of all the inputs.

Nearly every record of PubMed is alone: no other shares its id, or could be matched with it by DOI.
Those stay in their shards. Only the rest go through a library here, which alone knows the rules.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from heapq import merge
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from gutbrain.cluster.connection import Cluster
from gutbrain.cluster.shards import SHARD_BYTES, SLOTS, Shard, cut
from gutbrain.document import Document
from gutbrain.errors import UsageError
from gutbrain.formats.annotations import Annotated
from gutbrain.formats.library import Held, Library, Record, in_words
from gutbrain.formats.reading import needing_room

# What is known of an id.
_ONCE, _SHARED, _NO_PMID = 1, 2, 3


@dataclass(frozen=True)
class Patch:
    """What turns a shard's records into its articles. Places count within the shard."""

    #: The records that were not alone.
    removed: list[int]
    #: What became of those that were the first of their article, and were not deleted.
    merged: list[Held]

    def applied(self, shard: Shard) -> Iterator[Held]:
        places = sorted({*range(len(shard.keys()))} - {*self.removed})
        alone = (
            Held(p, True, cast(Record, record).document) for p, record in shard.records(places)
        )
        return merge(alone, self.merged)


class Sharded:
    """The distinct articles of a list of shards."""

    def __init__(self, shards: Sequence[Shard], library: Library) -> None:
        self._library = library
        self._ids = np.zeros(SLOTS, np.uint8)
        self._dois = np.zeros(SLOTS, bool)
        #: Each with the place of its first record among all.
        self._shards: list[tuple[Shard, int]] = []
        self._mark(shards)
        start, tally = 0, np.zeros(3, int)
        for shard in shards:
            keys = shard.keys()
            tangled = self._tangled(keys)
            alone = keys[~tangled]
            tally += len(alone), alone["no_abstract"].sum(), alone["retracted"].sum()
            if tangled.any():
                with needing_room(shard.source):
                    for place, record in shard.records(np.flatnonzero(tangled).tolist()):
                        library.take(record, start + place)
            self._shards.append((shard, start))
            start += len(keys)
        self._tally: list[int] = (tally + library.tally()).tolist()

    def _mark(self, shards: Sequence[Shard]) -> None:
        for shard in shards:
            keys = shard.keys()
            slots, counts = np.unique(keys["id"], return_counts=True)
            before = self._ids[slots]
            self._ids[slots] = np.maximum(before, np.minimum(before + counts, _SHARED))
            self._ids[keys["id"][keys["no_pmid"]]] = _NO_PMID
        # A DOI joins two records only if one lacks a PMID, or loses it to a record with that id.
        for shard in shards:
            keys = shard.keys()
            self._dois[keys["doi"][self._ids[keys["id"]] == _NO_PMID]] = True
        self._dois[0] = False

    def _tangled(self, keys: NDArray[Any]) -> NDArray[np.bool_]:
        shared = self._ids[keys["id"]] > _ONCE
        return np.asarray(shared | self._dois[keys["doi"]] | keys["special"])

    def patches(self) -> Iterator[tuple[Shard, Patch]]:
        for shard, start in self._shards:
            keys = shard.keys()
            held = self._library.held(start, start + len(keys))
            removed = np.flatnonzero(self._tangled(keys)).tolist()
            yield shard, Patch(removed, [h._replace(place=h.place - start) for h in held])

    def __len__(self) -> int:
        return self._tally[0]

    def held(self) -> Iterator[Held]:
        return (held for shard, patch in self.patches() for held in patch.applied(shard))

    def annotations(self, document: Document) -> Annotated | None:
        return self._library.annotations(document)

    def deleted(self) -> list[str]:
        return self._library.deleted()

    def summary(self) -> str:
        return in_words(*self._tally)


@contextmanager
def sharded(cluster: Cluster, files: Sequence[Path], annotated: bool = False) -> Iterator[Sharded]:
    """Have the workers read every file, so that a fault in any shows before the model starts."""
    tasks, names = [], Counter[str]()
    for path in files:
        if str(path) == "-" or not path.is_file():
            raise UsageError(f"{path}: workers cannot read a pipe; save it as a file")
        names[path.name] += 1
        file = path.absolute(), path.stat().st_size, names[path.name]
        tasks.append((str(path), partial(cut, *file, annotated, cluster.folder, SHARD_BYTES)))
    shards = [shard for some in cluster.map(tasks) for shard in some]
    with closing(Library()) as library:
        articles = Sharded(shards, library)
        library.report()
        yield articles
