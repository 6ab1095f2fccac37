"""What the LLM is told of a path, and asked at a level of the tree."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from gutbrain.crossdoc.bags import Bag, Path
from gutbrain.crossdoc.hcre.tree import Branch
from gutbrain.errors import GutbrainError
from gutbrain.llm import Form, Question
from gutbrain.text.words import INLINE_TAG

#: Of each abstract, and of the bridges.
_MOST_SENTENCES = _MOST_BRIDGES = 3


def question(context: str, options: Iterable[Branch]) -> Question:
    names = dict.fromkeys(option.name for option in options)
    return Question(f"{context}\nOptions: {'; '.join(names)}", Form.choice(names))


def context(bag: Bag, path: Path, level: Sequence[Branch], fits: Callable[[Question], bool]) -> str:
    """The most of a path that fits, whichever options at or below `level` are asked about."""
    options = [branch for top in level for branch in top.walk()]
    bridges = ", ".join(bridge.name for bridge in path.bridges[:_MOST_BRIDGES])
    for head, tail in _quotations(bag, path):
        text = (
            f"First study: {head}\nSecond study: {tail}\nBoth mention: {bridges}\n\n"
            f'Going by both studies, what is the relation of "{bag.head.name}" ({bag.head.label}) '
            f'to "{bag.tail.name}" ({bag.tail.label})?'
        )
        if fits(question(text, options)):
            return text
    raise GutbrainError(
        f"the LLM's context is too short to ask about {bag.head.name} and {bag.tail.name}"
    )


def views(
    level: Sequence[Branch], best: Branch, second: Branch
) -> Iterator[tuple[list[Branch], Sequence[Branch]] | None]:
    """The three checks of `best`: the options of each, and the answers that support it.

    A view replaces the best, the runner-up or both by their children. With none, it is None.
    """
    for opened in ([best], [second], [best, second]):
        if not any(branch.children for branch in opened):
            yield None
            continue
        options = [c for b in level for c in (b in opened and b.children) or [b]]
        yield options, (best in opened and best.children) or [best]


def _quotations(bag: Bag, path: Path) -> Iterator[tuple[str, str]]:
    """Ever fewer sentences, and at last ever shorter excerpts of one, marked as such."""
    for most in range(_MOST_SENTENCES, 0, -1):
        head, tail = (INLINE_TAG.sub("", " ".join(s)) for s in bag.sentences(path, most))
        yield head, tail
    for length in (800, 400, 200, 100):
        yield _excerpt(head, bag.head.name, length), _excerpt(tail, bag.tail.name, length)


def _excerpt(sentence: str, name: str, length: int) -> str:
    start = max(0, min(sentence.lower().find(name.lower()) - length // 2, len(sentence) - length))
    end = start + length
    return "... " * (start > 0) + sentence[start:end] + " ..." * (end < len(sentence))
