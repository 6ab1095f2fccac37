"""The file that `--model` takes to run CLEANR."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec.structs import replace

from gutbrain.errors import GutbrainError
from gutbrain.llm import Settings
from gutbrain.training.recipe import Positive, Section

_WEIGHTS = {"platinum": 1.0, "gold": 0.9, "silver": 0.6, "silver_2025": 0.6, "bronze": 0.3}


class Config(Section, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    model: Literal["cleanr"]
    llm: Settings
    #: Where the examples come from, if not from the corpus that other commands use.
    corpus: str | None = None
    #: The most in one prompt.
    examples: Annotated[int, msgspec.Meta(ge=0, le=100)] = 4
    #: An example's similarity is multiplied by its tier's weight. Other tiers give no examples.
    tier_weights: dict[str, Positive] = msgspec.field(default_factory=_WEIGHTS.copy)

    @classmethod
    def load(cls, path: Path) -> "Config":
        """Folders in the file are relative to it."""
        try:
            config = msgspec.convert(_table(path), cls)
        except (ValueError, msgspec.ValidationError) as error:
            raise GutbrainError(f"{path}: not a valid CLEANR file: {error}") from error
        folder = path.parent / Path(config.llm.name).expanduser()
        if config.llm.url is None and folder.is_dir():
            config = replace(config, llm=replace(config.llm, name=str(folder)))
        if config.corpus:
            config = replace(config, corpus=str(path.parent / Path(config.corpus).expanduser()))
        return config


def is_cleanr(path: Path) -> bool:
    """An ensemble file has neither of these keys."""
    try:
        return bool({"model", "llm"} & _table(path).keys())
    except ValueError as error:
        raise GutbrainError(f"{path}: not a valid ensemble file or CLEANR file: {error}") from error


def _table(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))
