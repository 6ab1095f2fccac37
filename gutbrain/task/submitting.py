"""Adding runs to a team's leaderboard zip."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

from gutbrain.errors import GutbrainError, UsageError
from gutbrain.files import replacing
from gutbrain.model import Description
from gutbrain.task.archive import Members, read_members, write_members
from gutbrain.task.findings import Articles
from gutbrain.task.records import encode
from gutbrain.task.scoring import Answers
from gutbrain.task.submission import HEADINGS, RunName, archive_name, write_meta
from gutbrain.task.subtasks import SUBTASKS
from gutbrain.task.validation import check_runs

log = logging.getLogger(__name__)

NOT_STATED = "Not stated"


@dataclass(frozen=True)
class Entry:
    """One run id of one team, which may answer several subtasks."""

    folder: Path
    team: str
    run: str
    edition: int
    description: str | None = None

    def __post_init__(self) -> None:
        if faults := list(RunName(self.team, "", self.run, self.description).faults()):
            raise UsageError("; ".join(faults))

    @property
    def path(self) -> Path:
        return self.folder / archive_name(self.team, self.edition)

    def name(self, subtask: str) -> RunName:
        ids = SUBTASKS[subtask].ids
        if self.edition not in ids:
            raise UsageError(f"{self.edition} has no {subtask}; use --edition {min(ids)}")
        return RunName(self.team, ids[self.edition], self.run, self.description)

    def earlier_runs(self, subtasks: Iterable[str]) -> Members:
        """What the zip holds now. Raises if one of the new runs would replace any of it."""
        new = {self.name(subtask).identity for subtask in subtasks}
        try:
            members = read_members(self.path) if self.path.exists() else {}
        except ValueError as error:
            raise GutbrainError(f"{self.path}: {error}") from error
        for member in members:
            if (old := RunName.parse(member.partition("/")[0])) and old.identity in new:
                raise GutbrainError(f"{self.path} already holds {old}; choose another --run")
        return members

    def submit(
        self,
        answers: Mapping[str, Answers],
        system: Description,
        repository: str = "",
        articles: Articles | None = None,
    ) -> list[RunName]:
        """Add a run for each subtask, or none if the zip would then break a rule."""
        about = [text.strip() or NOT_STATED for text in (*astuple(system), repository)]
        new = {}
        for subtask, by_pmid in answers.items():
            name = self.name(subtask)
            new[f"{name}/"] = b""
            new[f"{name}/{name}.json"] = encode({subtask: by_pmid}).encode()
            new[f"{name}/{name}.meta"] = write_meta([*name.meta_ids, *about])
        for warning in self._check(new, articles):
            log.warning("warning: %s", warning)
        with _alone(self.path):
            members = {**self.earlier_runs(answers), **new}
            self._check(members, None)
            with replacing(self.path) as scratch:
                write_members(scratch, members)
        sections = zip(HEADINGS[-len(about) :], about, strict=True)
        if blank := [heading for heading, text in sections if text == NOT_STATED]:
            log.warning("warning: the .meta says %r under: %s", NOT_STATED, "; ".join(blank))
        return [self.name(subtask) for subtask in answers]

    def _check(self, members: Members, articles: Articles | None) -> list[str]:
        """Raises on a broken rule, and returns the warnings."""
        findings = list(check_runs(self.path.stem, members, self.edition, articles))
        if broken := [str(finding) for finding in findings if not finding.is_warning]:
            more = f" (and {len(broken) - 1} more broken rules)" if broken[1:] else ""
            raise GutbrainError(f"{self.path} was not written: {broken[0]}{more}")
        return [str(finding) for finding in findings]


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    """Two writers at once would each leave out the other's runs."""
    lock = path.with_name(f".{path.name}.lock")
    lock.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock.touch(exist_ok=False)
    except FileExistsError:
        raise GutbrainError(
            f"{path} is being written by another submit; try again, or if none runs delete {lock}"
        ) from None
    try:
        yield
    finally:
        lock.unlink()
