"""Every rule that a submission's zip, folder or file breaks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from gutbrain.errors import GutbrainError
from gutbrain.task.archive import Members, read_members
from gutbrain.task.findings import Articles, Finding, check_meta, check_predictions
from gutbrain.task.records import MAX_BYTES, TOO_LARGE
from gutbrain.task.submission import EDITIONS, MAX_RUNS, RunName, subtasks_of
from gutbrain.task.subtasks import Subtask

_SUBMISSION = re.compile(rf"([^_\s]+)_GutBrainIE_({'|'.join(map(str, EDITIONS))})")
_SUFFIXES = (".json", ".meta")


def validate(
    path: Path, edition: int | None = None, articles: Articles | None = None
) -> list[Finding]:
    """Check a zip, a folder of zips, a folder of runs, one run's folder, or one of its files.

    The edition is the one given, else the one in the name, else the one that most runs fit.
    """
    if not path.is_dir():
        return list(_check_file(path, edition, articles))
    name = path.resolve().name
    visible = [entry for entry in sorted(path.iterdir()) if not entry.name.startswith(".")]
    zips = [entry for entry in visible if entry.suffix.lower() == ".zip"]
    if zips and not any(entry.is_dir() and _run_name(entry.name) for entry in visible):
        return [finding for zip_ in zips for finding in validate(zip_, edition, articles)]
    is_run = _run_name(name) or (visible and not any(entry.is_dir() for entry in visible))
    members = _read_folder(path, f"{name}/" if is_run else "")
    return list(check_runs(name, members, edition, articles))


def _run_name(text: str) -> RunName | None:
    """Only a name that is plainly meant as a run's."""
    name = RunName.parse(text)
    return name if name and re.fullmatch(r"T\d+", name.task) else None


def _read_folder(folder: Path, prefix: str) -> Members:
    """Only a run's two files are worth reading; of anything else the name is enough."""
    members = {}
    for entry in sorted([*folder.glob("*"), *folder.glob("*/*")]):
        name = entry.relative_to(folder).as_posix()
        if not name.startswith(".") and "/." not in name:
            wanted = entry.is_file() and entry.suffix in _SUFFIXES
            members[prefix + name + "/" * entry.is_dir()] = _read(entry) if wanted else b""
    return members


def _read(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise GutbrainError(f"{path}: {TOO_LARGE}")
    return path.read_bytes()


def _check_file(path: Path, edition: int | None, articles: Articles | None) -> Iterator[Finding]:
    if path.suffix.lower() == ".zip":
        if path.suffix != ".zip" or not _SUBMISSION.fullmatch(path.stem):
            years = " or ".join(map(str, EDITIONS))
            yield Finding(path.name, f"the name must be TEAM_GutBrainIE_YEAR.zip, for {years}")
        try:
            members = read_members(path)
        except ValueError as error:
            yield Finding(path.name, str(error))
        else:
            yield from check_runs(path.stem, members, edition, articles)
        return
    data, name, subtask = _read(path), _run_name(path.stem), None
    if name:
        edition = edition or _likeliest_edition([(name, data)])
        subtask = subtasks_of(edition).get(name.task)
        yield from _check_name(path.name, name, edition)
    if path.suffix.lower() == ".meta":
        yield from check_meta(path.name, data, name)
    else:
        yield from check_predictions(path.name, data, subtask, articles, edition)


def check_runs(
    title: str, members: Members, edition: int | None, articles: Articles | None
) -> Iterator[Finding]:
    """Check the contents of a submission. `title` is its name, less any `.zip`."""
    folders: dict[str, dict[str, bytes]] = defaultdict(dict)
    for member, data in members.items():
        folder, slash, rest = member.partition("/")
        if not slash:
            yield Finding(member, "only run folders belong at the top")
        else:
            folders[folder] |= {rest: data} if rest else {}
    if not folders:
        yield Finding(title, "it holds no run")
    names = {folder: name for folder in folders if (name := RunName.parse(folder))}

    teams = {name.team for name in names.values()}
    if named := _SUBMISSION.fullmatch(title):
        teams.add(named[1])
        if edition and edition != int(named[2]):
            yield Finding(title, f"the name must end in {edition} for that edition")
        edition = edition or int(named[2])
    if len(teams) > 1:
        yield Finding(title, f"all names must have one team; found {', '.join(sorted(teams))}")
    for (task, run), times in Counter(name.identity for name in names.values()).items():
        if times > 1:
            yield Finding(title, f"{times} runs of {task} share the id {run}")
    for task, times in Counter(name.task for name in names.values()).items():
        if times > MAX_RUNS:
            yield Finding(title, f"{task} has {times} runs; at most {MAX_RUNS} are allowed")

    edition = edition or _likeliest_edition(
        [(name, folders[folder].get(f"{folder}.json", b"")) for folder, name in names.items()]
    )
    for folder, files in folders.items():
        yield from _check_run(folder, files, edition, articles)


def _likeliest_edition(runs: list[tuple[RunName, bytes]]) -> int:
    """T621 and T622 are in both editions, with different keys."""

    def fit(subtask: Subtask | None, data: bytes) -> int:
        return 0 if subtask is None else 1 + (f'"{subtask.key}"'.encode() in data)

    return max(EDITIONS, key=lambda e: sum(fit(subtasks_of(e).get(n.task), d) for n, d in runs))


def _check_name(where: str, name: RunName, edition: int) -> Iterator[Finding]:
    yield from (Finding(where, fault) for fault in name.faults())
    if name.task not in (tasks := subtasks_of(edition)):
        yield Finding(where, f"{edition} has no task {name.task!r}; it has {', '.join(tasks)}")


def _check_run(
    folder: str, files: Mapping[str, bytes], edition: int, articles: Articles | None
) -> Iterator[Finding]:
    name, subtask = RunName.parse(folder), None
    if name is None:
        yield Finding(folder, "a folder at the top must be a run, named TEAM_TASKID_RUN[_DESC]")
    else:
        subtask = subtasks_of(edition).get(name.task)
        yield from _check_name(folder, name, edition)
    expected = [folder + suffix for suffix in _SUFFIXES]
    yield from (Finding(folder, f"{file} is missing") for file in expected if file not in files)
    if others := [file for file in files if file not in expected]:
        listed = ", ".join(others[:3]) + (", ..." if others[3:] else "")
        yield Finding(folder, f"a run holds only a .json and a .meta of its name; found {listed}")
    # A misnamed file is read too, so that one pass shows all that needs mending.
    for file, data in files.items():
        if "/" not in file and file.endswith(".json"):
            yield from check_predictions(f"{folder}/{file}", data, subtask, articles, edition)
        elif "/" not in file and file.endswith(".meta"):
            yield from check_meta(f"{folder}/{file}", data, name if subtask else None)
