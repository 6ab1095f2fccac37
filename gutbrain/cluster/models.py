"""Loading a model once in each worker, and making sure that it is the one that was asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from socket import gethostname
from threading import Lock
from typing import Any

from gutbrain.cluster.connection import unseen
from gutbrain.ensemble.routing import PACKAGED
from gutbrain.errors import GutbrainError
from gutbrain.pipeline.extractor import Extractor
from gutbrain.pipeline.loading import load

_loading = Lock()


@dataclass(frozen=True)
class RemoteModel:
    """What a worker needs in order to load an extractor."""

    #: The arguments of `load`.
    options: tuple[tuple[str, Any], ...]
    fingerprint: str

    @classmethod
    def like(cls, extractor: Extractor, options: Mapping[str, Any]) -> "RemoteModel":
        # A worker has its own directory, and by default one core for each task.
        given = {name: _absolute(value) for name, value in options.items()}
        given["workers"] = given.get("workers") or 1
        return cls(tuple(given.items()), extractor.fingerprint)

    def loaded(self) -> Extractor:
        with _loading:
            return _load(self)


def _absolute(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_absolute, value))
    if isinstance(value, Path):
        return PACKAGED if str(value) == PACKAGED else value.absolute()
    return value


@lru_cache(maxsize=1)
def _load(model: RemoteModel) -> Extractor:
    for _, value in model.options:
        for path in value if isinstance(value, tuple) else [value]:
            if isinstance(path, Path) and not path.exists():
                raise unseen(path)
    extractor = load(**dict(model.options))
    if extractor.fingerprint != model.fingerprint:
        raise GutbrainError(
            f"a worker on {gethostname()} loaded another model, or other vocabularies, than this "
            "command did; give every machine the same files"
        )
    return extractor
