"""The corpus divided into what may be trained on and what is held out."""

import logging
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from gutbrain.corpus.layout import tier_files
from gutbrain.corpus.splits import official_splits
from gutbrain.document import Document
from gutbrain.errors import GutbrainError
from gutbrain.formats.organisers import read_json

log = logging.getLogger(__name__)


def training_tiers(
    files: Mapping[str, Path], held_out: Collection[str], last_year: int | None = None
) -> dict[str, list[Document]]:
    """Each tier's documents, without dev, test or `held_out`, and each only in its first tier."""
    official = official_splits()
    barred = {*official["dev"], *official["test"]}
    tiers: dict[str, list[Document]] = {}
    for tier, path in files.items():
        documents = [document for document in read_json(path) if document.id not in held_out]
        tiers[tier] = [document for document in documents if document.id not in barred]
        if left_out := len(documents) - len(tiers[tier]):
            log.warning("%s: left out %d that are in dev, test or a better tier.", tier, left_out)
        barred.update(document.id for document in documents)
        if last_year:
            tiers[tier] = [
                d for d in tiers[tier] if d.year.isdecimal() and int(d.year) <= last_year
            ]
    return tiers


def held_out_documents(folder: Path, pmids: Collection[str]) -> list[Document]:
    """The annotated documents with these PMIDs, each from the best tier that has it."""
    missing = set(pmids)
    found = []
    for path in tier_files(folder).values():
        if missing:
            found += [document for document in read_json(path) if document.id in missing]
            missing -= {document.id for document in found}
    if not found:
        raise GutbrainError(
            f"{folder}: its tiers hold none of the validation abstracts; "
            "list some of its PMIDs in a file, and pass that as --validation"
        )
    if missing:
        log.warning("The corpus lacks %d of the %d validation abstracts.", len(missing), len(pmids))
    return found


def check_unseen(
    model: object, trained_on: Mapping[str, Collection[str]], held_out: Iterable[Document]
) -> None:
    """Settings chosen on abstracts that a model has learned would be badly wrong."""
    if seen := {document.id for document in held_out} & set().union(*trained_on.values()):
        raise GutbrainError(f"{model}: was trained on {len(seen)} of the validation abstracts")
