"""The two questions about a passage, and the answers that an annotated one gives as an example."""

from collections import defaultdict
from collections.abc import Mapping

from gutbrain.cleanr.passages import Passage
from gutbrain.document import Document, Mention
from gutbrain.llm import Form, Question, Rows, Slot
from gutbrain.schema import LABELS, TRIPLES

Example = tuple[str, Rows]

#: In one reply. An abstract that is annotated with more is not trusted as an example.
MOST_RELATIONS = 100

_ENTITIES = (
    f"Quote each entity in the text, with its label: {', '.join(LABELS)}. "
    "DDF is a disease, disorder or finding."
)
_RELATIONS = "List the relations that the text states between its entities."


def entity_question(passage: Passage, _: Document) -> Question | None:
    if not (spans := passage.candidates()):
        return None
    shape = Slot(spans, loose=True), Slot(LABELS)
    form = Form(("text", "label"), (shape,), 0, len(spans))
    return Question(f"Text: {passage.text}", form, _ENTITIES)


def entity_example(passage: Passage, document: Document) -> Example | None:
    rows = _entity_rows(passage.named(document.mentions))
    return (f"Text: {passage.text}", rows) if rows else None


def relation_question(passage: Passage, document: Document) -> Question | None:
    """Only what the domain-range table allows among these mentions can be answered."""
    names, by_label = passage.named(document.mentions), defaultdict(list)
    for name, label in _entity_rows(names):
        by_label[label].append(name)
    objects = defaultdict(list)
    for subject, predicate, object_ in sorted(TRIPLES):
        ends = {*by_label[subject], *by_label[object_]}
        if by_label[subject] and by_label[object_] and len(ends) > 1:
            objects[subject, predicate].append(object_)
    if not objects:
        return None
    shapes, allowed = [], []
    for (subject, predicate), labels in objects.items():
        targets = dict.fromkeys(name for label in labels for name in by_label[label])
        shapes.append((Slot(tuple(by_label[subject])), Slot((predicate,)), Slot(tuple(targets))))
        allowed.append(f'{subject} "{predicate}" {" or ".join(labels)}')
    # A limit just past what is possible stops a server's model that repeats itself.
    possible = sum(len(subjects.options) * len(ends.options) for subjects, _, ends in shapes)
    most = min(possible + 1, MOST_RELATIONS)
    form = Form(("subject", "predicate", "object"), tuple(shapes), 0, most)
    text = f"{_with_entities(passage, names)}\nPossible: {', '.join(allowed)}"
    return Question(text, form, _RELATIONS)


def relation_example(passage: Passage, document: Document) -> Example | None:
    """An abstract with no relations was not annotated for them, so it teaches nothing."""
    names = passage.named(document.mentions)
    if len(names) < 2 or not 0 < len(document.relations) <= MOST_RELATIONS:
        return None
    inside = [r for r in document.relations if r.subject in names and r.object in names]
    inside.sort(key=lambda relation: (relation.subject.position, relation.object.position))
    rows = dict.fromkeys((names[r.subject], r.predicate, names[r.object]) for r in inside)
    return _with_entities(passage, names), tuple(rows)


def _entity_rows(names: Mapping[Mention, str]) -> Rows:
    return tuple(dict.fromkeys((name, mention.label) for mention, name in names.items()))


def _with_entities(passage: Passage, names: Mapping[Mention, str]) -> str:
    listed = ", ".join(f"{name} ({label})" for name, label in _entity_rows(names))
    return f"Text: {passage.text}\nEntities: {listed}"
