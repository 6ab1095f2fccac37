"""Whether a sentence denies, or only suggests, what it says of two things.

The flags belong to the relation and not to the sentence. A cue counts only in the clause that
ties the two mentions together, and not for what a statement takes for granted: "Kefir did not
help patients with ataxia" leaves them with ataxia, and given kefir.
"""

from typing import NamedTuple

from gutbrain.text import denial, doubt
from gutbrain.text.scope import marked, scope, without_exclusions


class Stance(NamedTuple):
    negated: bool
    hedged: bool


#: These say who has or gets what, and where, which a study's result seldom changes.
_CIRCUMSTANCES = frozenset(
    "administered|compared to|is a|located in|part of|produced by|strike|target|used by".split("|")
)


def stance(
    sentence: str, first: tuple[int, int], second: tuple[int, int] | None, predicate: str = ""
) -> Stance:
    """The spans are offsets into the sentence, in either order.

    With no second span, it is the stance of whatever the sentence states of the first.
    """
    text, left_out = without_exclusions(marked(sentence, *filter(None, (first, second))))
    if denial.is_without(text):
        return Stance(True, False)
    if predicate in _CIRCUMSTANCES:
        is_absent = denial.is_absent(text, predicate, left_out)
        return Stance(is_absent, doubt.is_possible(text, predicate))
    clause = scope(text)
    if clause is None or clause.is_list:
        return Stance(False, False)
    return Stance(
        denial.is_denied(clause, left_out) or denial.is_taken_back(text),
        text.endswith("?") or doubt.is_doubted(clause),
    )
