"""What every model is: a small protocol, and a folder with a manifest."""

from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

import msgspec

from gutbrain.document import Document
from gutbrain.errors import GutbrainError
from gutbrain.files import replacing

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


class Model(Protocol):
    def annotate(self, document: Document) -> Document:
        """The document with this model's scored annotations in place of any that it had.

        Threads may call this at once, and the result depends on this document alone.
        """


@runtime_checkable
class RelationModel(Protocol):
    def relate(self, document: Document) -> Document:
        """The document with scored relations among the mentions that it already has."""


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    runtime: Literal["torch", "onnx"] = "torch"
    recipe: dict[str, Any]
    #: The model folder that training started from, if not the bare encoder.
    init_from: str | None = None
    training_minutes: float
    #: One for each subtask that the model answers, chosen on the validation split.
    thresholds: dict[str, float]
    #: Micro-F1 on the validation split, at those thresholds.
    scores: dict[str, float]
    #: Training annotations that the model's encoding could not express, by reason.
    dropped: dict[str, int]
    validation_pmids: list[str]
    #: By tier.
    training_pmids: dict[str, list[str]]

    def save(self, folder: Path) -> None:
        with replacing(folder / MANIFEST) as scratch:
            scratch.write_bytes(msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n")

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        if not path.is_file():
            cause = f"it has no {MANIFEST}" if folder.exists() else "it does not exist"
            raise GutbrainError(f"{folder} is not a trained model: {cause}")
        try:
            fields = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
            if (version := fields.get("format_version")) != FORMAT_VERSION:
                raise GutbrainError(
                    f"{path}: format version {version}, but this gutbrain reads version "
                    f"{FORMAT_VERSION}; upgrade gutbrain"
                )
            return msgspec.convert(fields, cls)
        except msgspec.DecodeError as error:
            raise GutbrainError(f"{path}: {error}") from error
