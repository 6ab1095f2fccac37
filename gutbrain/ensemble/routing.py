"""The ensemble file: the members, and which of them decide each category."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from gutbrain.errors import GutbrainError
from gutbrain.files import replacing
from gutbrain.schema import LABELS
from gutbrain.task.subtasks import SUBTASKS
from gutbrain.training.recipe import Section, Share

#: In place of a folder: the model in the package.
PACKAGED = "packaged"


class Member(Section, frozen=True, omit_defaults=True):
    #: A trained folder, relative to the ensemble file.
    model: str
    #: The arguments of `gutbrain train` that make it.
    train: str = ""


class Route(Section, frozen=True, omit_defaults=True):
    """`route` takes what any of the members accepts, `vote` what most of them accept, and `mean`
    what reaches `threshold` on average."""

    how: Literal["route", "vote", "mean"]
    members: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    threshold: Share = 0.5

    def __str__(self) -> str:
        members = " + ".join(self.members)
        how = f"mean ≥ {self.threshold}" if self.how == "mean" else self.how
        return members if self.how == "route" else f"{how} of {members}"


class Routing(Section, frozen=True, kw_only=True):
    format_version: Literal[1]
    #: The member that finds relations among the ensemble's entities, if any.
    relations: str = ""
    #: For the relation subtasks, in place of that member's own.
    thresholds: dict[str, Share] = {}
    members: dict[str, Member]
    #: By label. `default` serves the labels that have none.
    routes: dict[str, Route]

    def __post_init__(self) -> None:
        relation_subtasks = {name for name, subtask in SUBTASKS.items() if not subtask.is_entities}
        faults = {
            "unknown label": self.routes.keys() - {*LABELS, "default"},
            "no route for": set() if "default" in self.routes else set(LABELS) - self.routes.keys(),
            "unknown member": self.deciders.union(filter(None, [self.relations]))
            - set(self.members),
            "threshold for no relation subtask": self.thresholds.keys() - relation_subtasks,
        }
        for fault, names in faults.items():
            if names:
                raise ValueError(f"{fault}: {', '.join(sorted(names))}")

    @property
    def deciders(self) -> set[str]:
        return {name for route in self.routes.values() for name in route.members}

    def route(self, label: str) -> Route:
        return self.routes.get(label) or self.routes["default"]

    def save(self, path: Path) -> None:
        with replacing(path) as scratch:
            scratch.write_bytes(msgspec.toml.encode(self))

    @classmethod
    def load(cls, path: Path) -> "Routing":
        try:
            return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), cls)
        except (ValueError, msgspec.ValidationError) as error:
            raise GutbrainError(f"{path}: not a valid ensemble file: {error}") from error
