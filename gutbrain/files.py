"""Atomic writes, and the files that ship with the package."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, whose file or folder becomes `path` if the block succeeds."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path  # A device or pipe, such as /dev/stdout, must not be replaced.
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.urandom(6).hex()}.part")
    try:
        yield scratch
        if path.exists():
            shutil.copymode(path, scratch)  # A private file stays private.
        scratch.replace(path)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        scratch.unlink(missing_ok=True)


def resource(name: str) -> Path:
    """A file of `corpora/` or `ensembles/`: inside the package if installed, else beside it."""
    package = Path(__file__).parent
    return package / name if (package / name).exists() else package.parent / name
