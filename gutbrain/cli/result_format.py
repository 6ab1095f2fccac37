"""The format of a command's results, from its options and where they go."""

from collections.abc import Sequence
from pathlib import Path

from gutbrain.cli.reports import wants_tables
from gutbrain.errors import UsageError


def result_format(
    given: str | None, as_json: bool, output: Path | None, formats: Sequence[str]
) -> str:
    """`formats` holds `table` and `json`, and each is also a suffix."""
    if as_json and given not in (None, "json"):
        raise UsageError(f"choose either --json or --format {given}")
    if given:
        return given
    if as_json or output is None or not output.suffix:
        return "table" if wants_tables(as_json, output) else "json"
    if (suffix := output.suffix.lower()[1:]) in formats:
        return suffix
    *others, last = (f".{name}" for name in formats if name != "table")
    raise UsageError(f"end the name of -o in {', '.join(others)} or {last}, or give --format")
