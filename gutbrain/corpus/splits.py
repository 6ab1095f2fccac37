"""The PMIDs of the organisers' splits, and of our validation split."""

import json

from gutbrain.files import resource


def official_splits() -> dict[str, list[str]]:
    """The 2025 release: its four training tiers, `dev` and `test`."""
    splits: dict[str, list[str]] = json.loads(resource("corpora/splits.json").read_bytes())
    return splits


def validation_pmids() -> list[str]:
    """Expert abstracts that no recipe trains on. They choose the thresholds and the routing."""
    return resource("corpora/validation.txt").read_text().split()
