"""The inputs and the output of the commands that stream articles."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

import typer

from gutbrain.errors import GutbrainError, UsageError
from gutbrain.files import replacing

INPUT_HELP = (
    "Files or folders of articles, or - for standard input: the organisers' JSON, CSV or TXT, "
    "PubMed XML, MEDLINE, RIS, PubTator, BioC, JSON Lines, CSV, TSV, xlsx or plain text."
)


def check_output(output: Path | None, inputs: Sequence[Path]) -> None:
    """Refuse, before any work, an output that cannot be written or that is also read."""
    if output is None:
        return
    if output.is_dir():
        raise UsageError(f"{output} is a folder; -o names a file")
    if not output.is_file():
        return
    for path in inputs:
        # Standard input may have no descriptor, and a model may be named by a word.
        with suppress(io.UnsupportedOperation, FileNotFoundError):
            read = os.fstat(sys.stdin.fileno()) if str(path) == "-" else path.stat()
            if os.path.samestat(read, output.stat()):
                raise UsageError(f"{output} is also an input; choose another -o")


def shard_folder(scheduler: str | None, shards: Path | None, output: Path | None) -> Path | None:
    """None if the work is done in this process."""
    if scheduler is None:
        if shards:
            raise UsageError("--shards goes with --scheduler")
        return None
    if not shards and not output:
        raise UsageError("--scheduler needs -o, or --shards to name a folder for finished work")
    return shards or Path(f"{output}.shards")


def pace() -> dict[str, Any]:
    """For tqdm. A log file gets a line now and then, and none from a short job."""
    return {"unit": " abstracts"} | (
        {} if sys.stderr.isatty() else {"delay": 30, "mininterval": 30}
    )


@contextmanager
def writing(output: Path | None, *, append: bool = False) -> Iterator[TextIO]:
    """UTF-8, to standard output or to a file that appears once it is complete."""
    try:
        if output is None:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8", newline="")
            yield sys.stdout
            sys.stdout.flush()
        elif append:
            output.parent.mkdir(parents=True, exist_ok=True)
            with output.open("a", encoding="utf-8", newline="") as stream:
                yield stream
        else:
            with replacing(output) as path, path.open("w", encoding="utf-8", newline="") as stream:
                yield stream
    except OSError as error:
        if output is None:  # Or Python's last flush would fail again, and loudly.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # The reader, such as `head`, has what it wants.
            raise typer.Exit from error
        raise GutbrainError(f"{output or 'standard output'}: {error.strerror or error}") from error
