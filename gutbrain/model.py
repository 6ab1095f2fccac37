"""What every model is: a small protocol, and a folder with a manifest."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar, runtime_checkable

import msgspec

from gutbrain.document import Document
from gutbrain.errors import GutbrainError
from gutbrain.files import replacing

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
T = TypeVar("T")


def digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def combined(*parts: object) -> str:
    """One hash of several plain values."""
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()


def read_versioned(path: Path, kind: type[T], version: int) -> T:
    """A JSON object whose `format_version` must be this one."""
    try:
        fields = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
        if (found := fields.get("format_version")) != version:
            raise GutbrainError(
                f"{path}: format version {found}, but this gutbrain reads version "
                f"{version}; upgrade gutbrain"
            )
        return msgspec.convert(fields, kind)
    except msgspec.DecodeError as error:
        raise GutbrainError(f"{path}: {error}") from error


class Model(Protocol):
    def annotate(self, document: Document) -> Document:
        """The document with this model's scored annotations in place of any that it had.

        Threads may call this at once, and the result depends on this document alone.
        """


@runtime_checkable
class RelationModel(Protocol):
    def relate(self, document: Document) -> Document:
        """The document with scored relations among the mentions that it already has."""


@dataclass(frozen=True)
class Description:
    """A system in words, for a submission's `.meta` file."""

    training: str
    preprocessing: str
    data: str
    details: str


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    runtime: Literal["torch", "onnx"] = "torch"
    recipe: dict[str, Any]
    #: The fingerprint of the model that training started from, if not the bare encoder.
    init_from: str | None = None
    training_minutes: float
    #: One for each subtask that the model answers, chosen on the validation split.
    thresholds: dict[str, float]
    #: Micro-F1 on the validation split, at those thresholds.
    scores: dict[str, float]
    #: Training annotations that the model's encoding could not express, by reason.
    dropped: dict[str, int]
    #: The SHA-256 of each file of the model.
    files: dict[str, str]
    validation_pmids: list[str]
    #: By tier.
    training_pmids: dict[str, list[str]]

    @property
    def fingerprint(self) -> str:
        return combined(self.files, self.thresholds)

    @property
    def description(self) -> Description:
        kind, encoder = self.recipe["model"], self.recipe["encoder"]
        tiers = ", ".join(f"{tier} ({len(ids)})" for tier, ids in self.training_pmids.items())
        return Description(
            training=f"gutbrain's {kind} model, {'fine-tuned from' if tiers else 'zero-shot on'} "
            + encoder
            + (", quantised to int8" if self.runtime == "onnx" else ""),
            preprocessing="Inline tags skipped; text cut into windows at sentence ends",
            data=f"Abstracts by tier: {tiers}" if tiers else "None",
            details=f"Thresholds chosen on {len(self.validation_pmids)} held-out expert "
            "abstracts of the training set",
        )

    def has_learned(self, documents: Iterable[Document]) -> bool:
        """Whether it was trained on any of these."""
        ids = {document.id for document in documents}
        return not all(map(ids.isdisjoint, self.training_pmids.values()))

    def verify(self, folder: Path) -> None:
        """A half-copied model must not run, nor fail with some library's riddle."""
        for name, expected in self.files.items():
            if digest(folder / name) != expected:
                raise GutbrainError(f"{folder / name}: damaged, or changed since training")

    def save(self, folder: Path) -> None:
        with replacing(folder / MANIFEST) as scratch:
            scratch.write_bytes(msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n")

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        if not path.is_file():
            cause = f"it has no {MANIFEST}" if folder.exists() else "it does not exist"
            raise GutbrainError(f"{folder} is not a trained model: {cause}")
        return read_versioned(path, cls, FORMAT_VERSION)
