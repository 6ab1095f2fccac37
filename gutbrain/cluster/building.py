"""`gutbrain graph build`: workers parse, annotate and derive, and only the command writes."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from socket import gethostname

from gutbrain.cluster.connection import Cluster, unseen
from gutbrain.cluster.merging import sharded
from gutbrain.cluster.models import RemoteModel
from gutbrain.errors import GutbrainError
from gutbrain.formats.library import Articles
from gutbrain.graph.building import Crew, rules_for
from gutbrain.graph.derivation import Derived, Rules
from gutbrain.graph.paper import Paper
from gutbrain.graph.settings import Settings
from gutbrain.pipeline.extractor import Extractor

#: In a task. A few seconds' work, as it counts as done only once it is in the store.
_PAPERS = 50


class ClusterCrew(Crew):
    def __init__(self, cluster: Cluster, model: RemoteModel) -> None:
        """`model` stands for the build's extractor."""
        self._cluster = cluster
        self._model = model

    def collected(self, files: Sequence[Path], annotated: bool) -> AbstractContextManager[Articles]:
        return sharded(self._cluster, files, annotated)

    def derived(
        self, papers: Iterable[Paper], settings: Settings, rules: Rules, model: Extractor | None
    ) -> Iterator[Derived]:
        derive = partial(_derive, settings, rules.fingerprint, self._model if model else None)
        rest = iter(papers)
        batches = iter(lambda: list(islice(rest, _PAPERS)), [])
        tasks = ((f"papers from {b[0].document.id} on", partial(derive, b)) for b in batches)
        return chain.from_iterable(self._cluster.map(tasks))


def _derive(
    settings: Settings, fingerprint: str, model: RemoteModel | None, papers: list[Paper]
) -> list[Derived]:
    """On a worker."""
    rules = _rules(settings, fingerprint)
    return list(Crew().derived(papers, settings, rules, model.loaded() if model else None))


@lru_cache(maxsize=1)
def _rules(settings: Settings, fingerprint: str) -> Rules:
    for path in map(Path, settings.vocabularies):
        if not path.exists():
            raise unseen(path)
    if (rules := rules_for(settings)).fingerprint != fingerprint:
        raise GutbrainError(
            f"a worker on {gethostname()} has another copy of gutbrain, or other vocabularies, "
            "than this command; give every machine the same files"
        )
    return rules
