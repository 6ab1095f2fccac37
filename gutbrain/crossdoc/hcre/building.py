"""A relation tree from an LLM: it proposes criteria, names groups, and sorts the predicates."""

import logging
from collections.abc import Sequence

from gutbrain.crossdoc.descriptions import DESCRIPTIONS
from gutbrain.crossdoc.hcre.tree import NO_RELATION, SOME_RELATION, Branch
from gutbrain.errors import GutbrainError
from gutbrain.llm import LLM, Form, Question
from gutbrain.schema import PREDICATES

log = logging.getLogger(__name__)

_SUBJECT = "Studies of the gut-brain axis state these relations"
#: A predicate may be put in this many groups of one parent.
_MOST_HOMES = 2


def build_tree(llm: LLM, depth: int = 2, width: int = 4) -> Branch:
    """At most `depth` levels of groups, with at most `width` groups under one parent."""
    taken = {NO_RELATION, SOME_RELATION, *PREDICATES}

    def grow(name: str, predicates: Sequence[str], criteria: Sequence[str]) -> Branch:
        if not criteria or len(predicates) <= width:
            return Branch(name, tuple(map(Branch, predicates)))
        names = [n for n in _group_names(llm, predicates, criteria[0], width) if n not in taken]
        groups = _sorted_into(llm, names, predicates, criteria[0]) if len(names) > 1 else {}
        if len(groups) < 2:
            log.warning("%r does not divide %r into groups.", criteria[0], name)
            return grow(name, predicates, criteria[1:])
        taken.update(groups)
        return Branch(name, tuple(grow(*group, criteria[1:]) for group in groups.items()))

    criteria = _names(
        llm,
        f"{_listed(PREDICATES)}\nName {depth} different criteria by which to group them, "
        "the broadest first, each in a few words.",
        depth,
    )
    log.info("Criteria: %s.", "; ".join(criteria))
    tree = grow(SOME_RELATION, PREDICATES, criteria)
    if not tree.children[0].children:
        raise GutbrainError("the LLM did not divide the predicates into groups; try a larger one")
    return tree


def _group_names(llm: LLM, predicates: Sequence[str], criterion: str, width: int) -> list[str]:
    request = f"Name 2 to {width} groups that divide them by {criterion}, each in a few words."
    return _names(llm, f"{_listed(predicates)}\n{request}", width)


def _sorted_into(
    llm: LLM, names: Sequence[str], predicates: Sequence[str], criterion: str
) -> dict[str, list[str]]:
    """The groups that get any predicate."""
    groups: dict[str, list[str]] = {name: [] for name in names}
    for predicate in predicates:
        text = (
            f'The relation "{predicate}" means: {DESCRIPTIONS[predicate]}\n'
            f"By {criterion}, in which of these groups does it belong: {'; '.join(names)}?"
        )
        for name in llm.ask(Question(text, Form.choice(names, _MOST_HOMES))).values:
            groups[name].append(predicate)
    return {name: members for name, members in groups.items() if members}


def _names(llm: LLM, text: str, most: int) -> list[str]:
    reply = llm.ask(Question(text, Form.choice(most=most)))
    return list(dict.fromkeys(" ".join(name.casefold().split()) for name in reply.values))


def _listed(predicates: Sequence[str]) -> str:
    return f"{_SUBJECT}: {', '.join(predicates)}."
