"""Fetching the corpus archive and unpacking it: completely, or not at all."""

import http.client
import lzma
import tarfile
import tempfile
import urllib.error
import urllib.request
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import IO

from tqdm import tqdm

from gutbrain.corpus.layout import tier_files
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.files import replacing
from gutbrain.task.archive import ZIP_ERRORS

DEFAULT_SOURCE = "https://github.com/MMartinelli-hub/GutBrainIE/archive/61b284b.zip"
MAX_BYTES = 4 * 2**30
MAX_FILES = 100_000
_CHUNK = 2**16


class _Refused(Exception):
    """Why a source is of no use. `download` adds its name."""


@dataclass
class _Allowance:
    """Counts the bytes that really arrive, since a header can claim anything."""

    limit: int
    used: int = 0

    def chunks(self, stream: IO[bytes]) -> Iterator[bytes]:
        while chunk := stream.read(_CHUNK):
            self.used += len(chunk)
            self.check(self.used)
            yield chunk

    def check(self, size: int) -> None:
        if size > self.limit:
            raise _Refused(f"larger than the limit of {self.limit:,} bytes")


def download(source: str, target: Path, timeout: float = 60, max_bytes: int = MAX_BYTES) -> None:
    """Unpack a zip or tar, from a URL or a path, into a folder that is new or empty.

    `timeout` bounds each wait for the server, and `max_bytes` both the archive and its contents.
    """
    is_url = source.lower().startswith(("http://", "https://"))
    if not is_url and "://" in source:
        raise UsageError(f"{source}: give an http or https URL, or the path of an archive")
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise GutbrainError(f"{target} already exists; move it away, or name another with --corpus")
    with (
        replacing(target) as scratch,
        tempfile.TemporaryDirectory(prefix=scratch.name, dir=scratch.parent) as work,
    ):
        archive, unpacked = Path(work, "archive") if is_url else Path(source), Path(work, "files")
        try:
            if is_url:
                _fetch(source, archive, timeout, _Allowance(max_bytes))
            _unpack(archive, unpacked, _Allowance(max_bytes))
            _corpus_root(unpacked).rename(scratch)
        except _Refused as error:
            raise GutbrainError(f"{source}: {error}") from error


def _fetch(url: str, path: Path, timeout: float, allowance: _Allowance) -> None:
    try:
        with urllib.request.urlopen(url, timeout=timeout) as response, path.open("wb") as file:
            promised = response.length
            allowance.check(promised or 0)
            with tqdm(total=promised, unit="B", unit_scale=True, disable=None) as progress:
                for chunk in allowance.chunks(response):
                    progress.update(file.write(chunk))
    except urllib.error.HTTPError as error:
        raise _Refused(f"the server answered {error.code}") from error
    except http.client.IncompleteRead as error:
        raise _Refused(f"the download was cut off after {allowance.used:,} bytes") from error
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = error.reason if isinstance(error, urllib.error.URLError) else error
        if isinstance(cause, TimeoutError):
            raise _Refused(f"the server sent nothing for {timeout:g} seconds") from error
        raise _Refused(f"the download failed: {cause}") from error
    if promised and allowance.used < promised:
        raise _Refused(f"the download was cut off after {allowance.used:,} of {promised:,} bytes")


def _unpack(archive: Path, folder: Path, allowance: _Allowance) -> None:
    folder.mkdir()
    with archive.open("rb") as source:
        is_zip = source.read(2) == b"PK"
        source.seek(0)
        try:
            files = _zip_files(source) if is_zip else _tar_files(source, allowance)
            for number, (name, stream) in enumerate(files, 1):
                if number > MAX_FILES:
                    raise _Refused(f"it holds more than {MAX_FILES:,} files")
                if path := _place(folder, name):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    with path.open("wb") as file:
                        file.writelines(allowance.chunks(stream))
        except (*ZIP_ERRORS, tarfile.TarError, lzma.LZMAError, OSError) as error:
            if isinstance(error, OSError) and error.errno:
                raise  # The disk's fault; gzip and bz2 raise theirs with no errno.
            cause = str(error).partition("\n")[0].rstrip(":")
            raise _Refused(f"not a whole zip or tar archive: {cause}") from error


def _zip_files(source: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(source) as archive:
        for member in archive.infolist():
            if not member.is_dir():
                with archive.open(member) as stream:
                    yield member.filename, stream


def _tar_files(source: IO[bytes], allowance: _Allowance) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=source) as archive:
        for member in archive:
            if member.isfile() and (stream := archive.extractfile(member)):
                yield member.name, stream
            elif not member.isdir():
                raise _Refused(f"{member.name!r} is a link or a device, not a file")
        # tarfile takes a cut between members for the end, and stops short of gzip's checksum.
        rest: IO[bytes] = archive.fileobj  # type: ignore[assignment]
        rest.seek(archive.offset)
        if rest.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError("its end is missing")
        for _ in allowance.chunks(rest):
            pass


def _place(folder: Path, name: str) -> Path | None:
    """Where a member goes; nowhere, for what macOS adds to an archive."""
    path = PureWindowsPath(name)  # It knows both separators, and drives.
    if path.anchor or ".." in path.parts:
        raise _Refused(f"{name!r} would be written outside the corpus folder")
    if "__MACOSX" in path.parts or path.name.startswith(("._", ".DS_Store")):
        return None
    return folder.joinpath(*path.parts)


def _corpus_root(folder: Path) -> Path:
    """The unpacked files, less the one folder in which GitHub wraps a repository."""
    if not any(folder.rglob("[Tt]rain_*.json")):
        raise _Refused("not the GutBrainIE corpus: it holds no train_TIER.json")
    tier_files(folder)
    [first, *others] = folder.iterdir()
    return first if first.is_dir() and not others and first.name != "Annotations" else folder
