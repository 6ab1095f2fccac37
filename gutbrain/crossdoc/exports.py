"""Hypotheses as files for other programs. Every record says that it is no paper's statement."""

from collections.abc import Iterable
from dataclasses import asdict, fields
from typing import TextIO

from gutbrain.graph import exports
from gutbrain.graph.hypotheses import Hypothesis, Support

_STATUS = {"status": "hypothesis"}
_OWN = [field.name for field in fields(Hypothesis) if field.name != "paths"]


def write_json(hypotheses: Iterable[Hypothesis], stream: TextIO) -> None:
    exports.write_json((asdict(h) | _STATUS for h in hypotheses), "claims", stream)


def write_csv(hypotheses: Iterable[Hypothesis], stream: TextIO) -> None:
    """A row for each path."""
    rows = (
        _STATUS
        | {"rank": rank}
        | {name: getattr(hypothesis, name) for name in _OWN}
        | asdict(path)
        | {"bridges": list(path.bridges), "bridge_ids": list(path.bridge_ids)}
        | {"head_sentences": " … ".join(path.head_sentences)}
        | {"tail_sentences": " … ".join(path.tail_sentences)}
        for rank, hypothesis in enumerate(hypotheses, 1)
        for path in hypothesis.paths
    )
    columns = [*_STATUS, "rank", *_OWN, *(field.name for field in fields(Support))]
    stream.writelines(exports.csv_chunks(rows, columns))
