"""The names and the `.meta` file that the leaderboard asks of a run."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gutbrain.task.subtasks import SUBTASKS, Subtask

EDITIONS = (2025, 2026)
MAX_RUNS = 25
HEADINGS = (
    "Team ID",
    "Task ID",
    "Run ID",
    "Type of training applied",
    "Pre-processing methods",
    "Training data used",
    "Relevant details of the run",
    "A link to a GitHub repository enabling easy reproducibility of the run",
)
_NOT_IN_A_NAME = r'\s\x00-\x1f/\\:*?"<>|'


def subtasks_of(edition: int) -> dict[str, Subtask]:
    """By task id."""
    return {s.ids[edition]: s for s in SUBTASKS.values() if edition in s.ids}


def archive_name(team: str, edition: int) -> str:
    return f"{team}_GutBrainIE_{edition}.zip"


@dataclass(frozen=True)
class RunName:
    """`TEAM_TASKID_RUN[_DESC]`."""

    team: str
    task: str
    run: str
    description: str | None = None

    @classmethod
    def parse(cls, name: str) -> "RunName | None":
        parts = name.split("_", 3)
        return cls(*parts) if len(parts) >= 3 else None

    def __str__(self) -> str:
        parts = (self.team, self.task, self.run, self.description)
        return "_".join(part for part in parts if part is not None)

    @property
    def identity(self) -> tuple[str, str]:
        """What no two runs of a team may share. Some file systems ignore letter case."""
        return self.task, self.run.lower()

    @property
    def meta_ids(self) -> tuple[str, str, str]:
        """What the first three headings say. There, T621 is written 6.2.1."""
        return self.team, ".".join(self.task[1:]), self.run

    def faults(self) -> Iterator[str]:
        if not re.fullmatch(f"[^_{_NOT_IN_A_NAME}]+", self.team):
            yield f"the team {self.team!r} must be a file name with no underscore or space"
        if not re.fullmatch("[A-Za-z0-9]+", self.run):
            yield f"the run {self.run!r} must be letters and digits"
        if self.description is not None and not re.fullmatch(
            f"[^{_NOT_IN_A_NAME}]+", self.description
        ):
            yield f"the description {self.description!r} must be a file name with no space"


def write_meta(answers: Sequence[str]) -> bytes:
    """One answer for each of HEADINGS, indented so that no line of it reads as a heading."""
    sections = (
        f"- {heading}\n" + "".join(f"    {line}\n" for line in answer.splitlines())
        for heading, answer in zip(HEADINGS, answers, strict=True)
    )
    return "\n".join(sections).encode()


def read_meta(text: str) -> dict[str, str]:
    """The answer under each heading that is there."""
    headings = {heading.lower(): heading for heading in HEADINGS}
    pattern = rf"^- *({'|'.join(map(re.escape, HEADINGS))}):?"
    text = "\n".join(text.replace("\N{NO-BREAK SPACE}", " ").splitlines())
    _, *parts = re.split(pattern, text, flags=re.M | re.I | re.A)
    return {headings[h.lower()]: a.strip() for h, a in zip(parts[::2], parts[1::2], strict=True)}
