"""A recipe: the model to train, its settings, and the schedule over the corpus's tiers."""

import shlex
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from gutbrain.errors import GutbrainError, UsageError

PACKAGED = {
    path.stem: path for path in sorted((Path(__file__).parents[1] / "recipes").glob("*.toml"))
}

Count = Annotated[int, msgspec.Meta(ge=1)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Positive = Annotated[float, msgspec.Meta(gt=0)]
T = TypeVar("T")


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of a recipe. A misspelt key is an error, not a silent default."""


class Stage(Section, frozen=True):
    #: Tiers that the corpus lacks are passed over, so one recipe serves both editions.
    tiers: tuple[str, ...]
    #: The stage ends after this many passes over its tiers, or this many steps, whichever is first.
    epochs: Annotated[int, msgspec.Meta(ge=0)]
    steps: Count | None = None


class Recipe(Section, frozen=True):
    model: str
    encoder: str
    stages: tuple[Stage, ...]
    tier_weights: dict[str, Positive] = {}
    #: Train only on abstracts known to date from this year or before.
    last_year: int | None = None
    #: Also train on the validation split, and keep the thresholds and scores of the start.
    refit: bool = False
    batch_size: Count = 8
    learning_rate: Positive = 5e-5
    head_learning_rate: Positive = 1e-3
    warmup: Share = 0.06
    weight_decay: Share = 0.01
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**32)] = 0
    checkpoint_seconds: Annotated[float, msgspec.Meta(ge=0)] = 120.0
    #: Read by the model.
    settings: dict[str, Any] = {}
    #: The arguments of `gutbrain train` that give this recipe.
    arguments: str = ""

    def __post_init__(self) -> None:
        if unknown := {tier for stage in self.stages for tier in stage.tiers} - set(
            self.tier_weights
        ):
            raise ValueError(f"tier_weights has no weight for {', '.join(sorted(unknown))}")

    def model_settings(self, kind: type[T]) -> T:
        try:
            return msgspec.convert(self.settings, kind)
        except msgspec.ValidationError as error:
            raise UsageError(f"recipe settings: {error}") from error


def load_recipe(
    name: str,
    assignments: Iterable[str] = (),
    *,
    encoder: str | None = None,
    seed: int | None = None,
) -> Recipe:
    """Read a packaged recipe or a TOML file, then apply `key=value` assignments."""
    path = PACKAGED.get(name, Path(name))
    if not path.is_file():
        raise UsageError(f"{name}: neither a recipe ({', '.join(PACKAGED)}) nor a file")
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise GutbrainError(f"{path}: not valid TOML: {error}") from error
    arguments = [name]
    for assignment in assignments:
        _assign(table, assignment)
        arguments += ["--set", assignment]
    for key, value in {"encoder": encoder, "seed": seed}.items():
        if value is not None:
            table[key] = value
            arguments += [f"--{key}", str(value)]
    table["arguments"] = shlex.join(arguments)
    try:
        return msgspec.convert(table, Recipe)
    except msgspec.ValidationError as error:
        raise UsageError(f"recipe {name}: {error}") from error


def _assign(table: dict[str, Any], assignment: str) -> None:
    key, equals, text = assignment.partition("=")
    if not equals:
        raise UsageError(f"--set {assignment}: expected key=value")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = text  # The shell has taken the quotes off a string.
    *parents, last = (int(part) if part.isdecimal() else part for part in key.strip().split("."))
    target: Any = table
    try:
        for part in parents:
            target = target[part]
        target[last] = value
    except (LookupError, TypeError) as error:
        raise UsageError(f"--set {assignment}: the recipe has no {key}") from error
