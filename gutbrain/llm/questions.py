"""A question, the form that its reply must take, and what a back end does with them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from gutbrain.errors import GutbrainError

Row = tuple[str, ...]
Rows = tuple[Row, ...]


class BadReply(GutbrainError):
    """The model answered, but not in the form that was asked for."""


@dataclass(frozen=True)
class Slot:
    """What one field may hold: one of `options`, or any text if there are none."""

    options: tuple[str, ...] = ()
    #: The options are too many to send to a server, so the asker checks what comes back.
    loose: bool = False

    @property
    def strict(self) -> bool:
        return bool(self.options) and not self.loose

    def allows(self, value: str) -> bool:
        return value in self.options if self.strict else bool(value.strip())


@dataclass(frozen=True)
class Form:
    """A reply is `least` to `most` rows, each of which fills the slots of one of the shapes."""

    fields: tuple[str, ...]
    shapes: tuple[tuple[Slot, ...], ...]
    least: int
    most: int

    @classmethod
    def choice(cls, options: Iterable[str] = (), most: int = 1) -> "Form":
        """One to `most` of the options, or as many free texts if there are no options."""
        return cls(("answer",), ((Slot(tuple(options)),),), 1, most)

    def next_slots(self, begun: Sequence[str]) -> list[Slot]:
        """What may follow these first values of a row."""
        return [s[len(begun)] for s in self.shapes if all(map(Slot.allows, s, begun))]

    def check(self, rows: Rows) -> None:
        if not self.least <= len(rows) <= self.most:
            raise BadReply(f"it has {len(rows)} items, not {self.least} to {self.most}")
        for row in rows:
            if len(row) != len(self.fields) or not any(
                all(map(Slot.allows, shape, row)) for shape in self.shapes
            ):
                raise BadReply(f"{' | '.join(row)[:200]!r} is not among the allowed answers")


@dataclass(frozen=True)
class Question:
    """Its words should name the options: the form constrains the reply, but is not shown."""

    text: str
    form: Form
    #: Said once, before the examples.
    instruction: str = ""
    #: Like questions, each with its right reply.
    examples: tuple[tuple[str, Rows], ...] = ()

    def turns(self, spell: Callable[[Rows], str]) -> list[dict[str, str]]:
        """As a chat. Some models have no system role, so the instruction opens the first turn."""
        said = [part for text, rows in self.examples for part in (text, spell(rows))]
        said.append(self.text)
        said[0] = f"{self.instruction}\n\n{said[0]}".lstrip()
        return [
            # Neither a tokenizer nor a request can hold a lone surrogate.
            {
                "role": ("user", "assistant")[i % 2],
                "content": text.encode(errors="replace").decode(),
            }
            for i, text in enumerate(said)
        ]


@dataclass(frozen=True)
class Reply:
    rows: Rows
    #: The mean log-probability of its tokens; 0 from a server that reports none.
    confidence: float = 0.0

    @property
    def values(self) -> list[str]:
        """The answers to a `Form.choice`, each once."""
        return list(dict.fromkeys(row[0] for row in self.rows))


class Backend(Protocol):
    #: The most tokens in a prompt, with room left for the reply.
    room: int

    @property
    def identity(self) -> str:
        """Changes whenever the replies may. It holds no secret."""

    def size(self, question: Question) -> int:
        """The tokens in its prompt."""

    def answer(self, question: Question) -> Reply:
        """A reply in the question's form, or else a GutbrainError. Threads may call it at once."""
