"""Opening an input: a file or standard input, gzipped or not."""

import codecs
import gzip
import io
import shlex
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, cast

from gutbrain.errors import GutbrainError

STDIN = Path("-")
#: One record as it is stored, annotations included. It stops a gzip bomb or an endless line.
MAX_RECORD_BYTES = 100_000_000
_HEAD_BYTES = 65_536


class Malformed(Exception):
    """What is wrong with an input. `opened` adds the input's name."""


class Source(io.RawIOBase):
    """The bytes of an input, whose start can be looked at first, even in a pipe."""

    def __init__(self, stream: io.BufferedIOBase, path: Path) -> None:
        self.path = path
        self.name = _name(path)
        #: The path as a command that we suggest must spell it.
        self.quoted = shlex.quote(str(path))
        self.suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        self.start = stream.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8)
        #: The start as text, for telling formats apart.
        self.head = self.start.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
        self._unread = io.BytesIO(self.start)
        self._stream = stream
        self._record_bytes = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._unread.readinto(buffer) or self._stream.readinto(buffer)
        self._record_bytes += count
        if self._record_bytes > MAX_RECORD_BYTES:
            raise Malformed(f"one record takes more than {MAX_RECORD_BYTES // 10**6} MB")
        return count

    def end_record(self) -> None:
        self._record_bytes = 0

    def binary(self) -> io.BufferedReader:
        return io.BufferedReader(self, _HEAD_BYTES)

    def text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(self.binary(), encoding="utf-8-sig")


@contextmanager
def opened(path: Path) -> Iterator[Source]:
    """Any fault of the input, met within the block, becomes one line that names it."""
    try:
        with ExitStack() as stack:
            raw = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
            stream = io.BufferedReader(cast(io.RawIOBase, raw))
            stack.callback(stream.detach)  # Standard input is not ours to close.
            zipped = stream.peek(2).startswith(b"\x1f\x8b")
            source = Source(gzip.GzipFile(fileobj=stream) if zipped else stream, path)
            if source.start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                raise Malformed("the text is UTF-16; save it as UTF-8")
            yield source
    except Malformed as error:
        raise GutbrainError(f"{_name(path)}: {error}") from error
    except UnicodeDecodeError as error:
        raise GutbrainError(f"{_name(path)}: the text is not UTF-8; save it as UTF-8") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise GutbrainError(f"{_name(path)}: the gzip data is damaged or cut off") from error
    except OSError as error:
        raise GutbrainError(f"{_name(path)}: {error.strerror or error}") from error


def _name(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)
