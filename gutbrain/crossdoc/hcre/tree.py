"""The relation tree, and its file."""

import tomllib
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from gutbrain.errors import GutbrainError
from gutbrain.schema import PREDICATES
from gutbrain.training.recipe import Section

NO_RELATION, SOME_RELATION = "unrelated", "related"
#: Our own tree. A fine-tuned model's folder holds its tree under the same name.
PACKAGED = Path(__file__).with_name("tree.toml")


@dataclass(frozen=True)
class Branch:
    """A group, or with no children a predicate, which may stand in several groups."""

    name: str
    children: tuple["Branch", ...] = ()

    def walk(self) -> Iterator["Branch"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def leaves(self) -> list[str]:
        return list(dict.fromkeys(branch.name for branch in self.walk() if not branch.children))

    def only(self, predicates: Collection[str]) -> "Branch":
        """Without the other predicates, or the groups that this leaves empty."""
        kept = (c for c in self.children if not set(c.leaves).isdisjoint(predicates))
        return Branch(self.name, tuple(child.only(predicates) for child in kept))


def first_level(tree: Branch, legal: Collection[str]) -> tuple[Branch, ...]:
    """The first choice for a pair of concepts, with only the predicates that its labels allow."""
    return Branch(NO_RELATION), tree.only(legal)


class _File(Section, frozen=True, kw_only=True):
    format_version: Literal[1]
    groups: Any


def load_tree(path: Path = PACKAGED) -> Branch:
    try:
        file = msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), _File)
        tree = _branch(SOME_RELATION, file.groups)
        groups = Counter(branch.name.casefold() for branch in tree.walk() if branch.children)
        groups.update([NO_RELATION, *PREDICATES])
        faults = {
            "unknown predicate": set(tree.leaves) - set(PREDICATES),
            "no group holds": set(PREDICATES) - set(tree.leaves),
            "a group needs a name of its own": {n for n, count in groups.items() if count > 1},
        }
        for fault, names in faults.items():
            if names:
                raise ValueError(f"{fault}: {', '.join(sorted(names))}")
    except (ValueError, msgspec.ValidationError) as error:
        raise GutbrainError(f"{path}: not a valid relation tree: {error}") from error
    return tree


def tree_text(tree: Branch) -> str:
    return msgspec.toml.encode(_File(format_version=1, groups=_members(tree))).decode()


def _branch(name: str, members: object) -> Branch:
    if not (name.strip() and members and isinstance(members, dict | list)):
        raise ValueError(f"the group {name!r} needs a name, and a list of predicates or a table")
    if isinstance(members, dict):
        return Branch(name, tuple(_branch(*member) for member in members.items()))
    return Branch(name, tuple(map(Branch, dict.fromkeys(map(str, members)))))


def _members(group: Branch) -> dict[str, Any] | list[str]:
    if group.children[0].children:
        return {child.name: _members(child) for child in group.children}
    return group.leaves
