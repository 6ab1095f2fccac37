"""Sentences and concepts as vectors: each abstract passes once through a frozen joint model."""

import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tqdm import tqdm

from gutbrain.crossdoc.bags import Abstract
from gutbrain.crossdoc.descriptions import DESCRIPTIONS
from gutbrain.document import Document
from gutbrain.errors import GutbrainError
from gutbrain.joint.arrays import Array
from gutbrain.joint.model import JointModel
from gutbrain.machine import allowed_cores
from gutbrain.model import Manifest, combined
from gutbrain.pipeline.kinds import open_model
from gutbrain.schema import PREDICATES
from gutbrain.text.words import Words


class Encoder:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.manifest = Manifest.load(folder)
        kind, runtime = self.manifest.recipe["model"], self.manifest.runtime
        self.manifest.verify(folder)
        model = open_model(kind, runtime, folder, device) if kind == "joint" else None
        if not isinstance(model, JointModel):
            raise GutbrainError(f"{folder}: CLEAR's encoder must be a joint model, not {kind}")
        self._model = model
        self.fingerprint = combined(self.manifest.files)
        self.workers = allowed_cores() if runtime == "onnx" else 1

    def descriptions(self) -> Array:
        """A row for each predicate."""
        texts = (Words(Document("", abstract=DESCRIPTIONS[p])) for p in PREDICATES)
        return np.stack([self._model.word_states(words).mean(0) for words in texts])

    def encode(self, abstract: Abstract) -> Array:
        """A row for each sentence, the mean of its words; then one for each concept (Eq. 16)."""
        words = Words(abstract.document)
        states = self._model.word_states(words)
        rows = np.zeros((len(abstract.stretches), states.shape[1]), np.float32)
        for row, stretch in zip(rows, abstract.stretches, strict=True):
            if len(some := states[slice(*words.span(abstract.document.mention(*stretch, "")))]):
                row[:] = some.mean(0)
        spans: dict[str, list[int]] = {concept: [] for concept in abstract.places}
        for mention, concept in abstract.concepts.items():
            spans[concept] += range(*words.span(mention))
        pooled = (states[span].max(0) if span else states.mean(0) for span in spans.values())
        return np.vstack([rows, *pooled])


class Vectors:
    """The rows of some abstracts, as one table whose row 0 is padding."""

    def __init__(self, encoder: Encoder, wanted: Iterable[Abstract]) -> None:
        abstracts = {abstract.pmid: abstract for abstract in wanted}
        descriptions = encoder.descriptions()
        #: By PMID, the row of its first sentence.
        self.first: dict[str, int] = {}
        #: By PMID and concept.
        self.rows: dict[tuple[str, str], int] = {}
        size = 1
        for pmid, abstract in abstracts.items():
            self.first[pmid] = size
            size += len(abstract.sentences)
            self.rows |= {(pmid, concept): size + n for n, concept in enumerate(abstract.places)}
            size += len(abstract.places)
        self.table = np.zeros((size, descriptions.shape[1]), np.float32)
        pace = 2 if sys.stderr.isatty() else 30  # A log file gets a line now and then.
        pool = ThreadPoolExecutor(encoder.workers)
        try:
            encoded = pool.map(encoder.encode, abstracts.values())
            bar = tqdm(encoded, "encoding", len(abstracts), unit=" abstracts", delay=pace,
                       mininterval=pace)  # fmt: skip
            for rows, first in zip(bar, self.first.values(), strict=True):
                self.table[first : first + len(rows)] = rows / _lengths(rows)
        finally:
            pool.shutdown(cancel_futures=True)
        #: Each row's cosine with each predicate's description.
        self.relevance = self.table @ (descriptions / _lengths(descriptions)).T


def _lengths(rows: Array) -> Array:
    return np.asarray(np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)
