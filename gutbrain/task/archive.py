"""A submission's zip as its members' names and bytes."""

import zipfile
import zlib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from gutbrain.task.records import MAX_BYTES, TOO_LARGE

#: A folder's name ends in a slash.
Members = Mapping[str, bytes]
#: What zipfile raises for a damaged or encrypted archive, or for a method that it lacks.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


def read_members(path: Path) -> Members:
    """Raises a ValueError that says why the zip cannot be read."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"unpacked, it is {TOO_LARGE}")
            for name, times in Counter(archive.namelist()).items():
                if times > 1:
                    raise ValueError(f"it holds {name} {times} times")
            return {name: archive.read(name) for name in archive.namelist()}
    except ZIP_ERRORS as error:
        raise ValueError(f"not a readable zip: {error}") from error


def write_members(path: Path, members: Members) -> None:
    """The same members always give the same bytes."""
    with zipfile.ZipFile(path, "w") as archive:
        for name in sorted(members):
            member = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
            member.create_system = 3  # Unix, on any machine
            member.external_attr = (0o40755 if member.is_dir() else 0o100644) << 16
            method = zipfile.ZIP_STORED if member.is_dir() else zipfile.ZIP_DEFLATED
            archive.writestr(member, members[name], method)
