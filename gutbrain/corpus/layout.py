"""Where the corpus and its tiers are, in either edition's layout."""

import os
import re
from pathlib import Path

from gutbrain.errors import GutbrainError

DEFAULT = Path("corpora/gutbrainie")
#: Best first.
TIERS = ("platinum", "gold", "silver", "silver_2025", "bronze")


def corpus_folder(given: Path | None = None) -> Path:
    return given or Path(os.environ.get("GUTBRAIN_CORPUS") or DEFAULT)


def tier_files(folder: Path) -> dict[str, Path]:
    """The annotated training file of each tier that the corpus has, best first."""
    found: dict[str, Path] = {}
    # A clone of the organisers' repository also holds its baselines' converted copies.
    annotations = folder / "Annotations"
    for path in sorted((annotations if annotations.is_dir() else folder).rglob("*")):
        if name := re.fullmatch(r"train_(\w+)\.json", path.name.lower()):
            if name[1] in found:
                raise GutbrainError(
                    f"{folder}: two files for one tier: {found[name[1]]} and {path}"
                )
            found[name[1]] = path
    if not found:
        raise GutbrainError(
            f"{folder}: no train_TIER.json here; run `gutbrain corpus download`, "
            "or name the corpus with --corpus or GUTBRAIN_CORPUS"
        )
    return {tier: found[tier] for tier in TIERS if tier in found} | found
