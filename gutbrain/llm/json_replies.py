"""A form as a JSON schema, and rows to and from the JSON that it describes."""

import json
import re
from typing import Any

import msgspec

from gutbrain.llm.questions import BadReply, Form, Rows, Slot

# A server that does not enforce the schema lets a model think aloud first, or fence its JSON.
_WRAPPING = re.compile(r"\A\s*(<think>.*?</think>)?\s*(```(json)?)?|```\s*\Z", re.DOTALL)


def schema(form: Form) -> dict[str, Any]:
    """`{"answer": …}` holds the one row, or a list of them. A row of one field is a string."""

    def text(slot: Slot) -> dict[str, Any]:
        return {"type": "string"} | ({"enum": list(slot.options)} if slot.strict else {})

    shapes = [
        _object(dict(zip(form.fields, map(text, shape), strict=True)))
        if len(shape) > 1
        else text(shape[0])
        for shape in form.shapes
    ]
    row = shapes[0] if len(shapes) == 1 else {"anyOf": shapes}
    rows = {"type": "array", "items": row, "minItems": form.least, "maxItems": form.most}
    return _object({"answer": row if _single(form) else rows})


def spell(form: Form, rows: Rows) -> str:
    items = [dict(zip(form.fields, row, strict=True)) if len(row) > 1 else row[0] for row in rows]
    return json.dumps({"answer": items[0] if _single(form) else items}, ensure_ascii=False)


def parse(form: Form, text: str) -> Rows:
    """The checked rows of a reply. A choice may also be just the option, in any letter case."""
    text = _WRAPPING.sub("", text).strip()
    if _single(form) and len(form.fields) == 1:
        options = {o.casefold(): o for slot in form.next_slots(()) for o in slot.options}
        if option := options.get(text.strip("\"'*.").casefold()):
            return ((option,),)
    row: Any = str if len(form.fields) == 1 else dict[str, str]
    try:
        answer = msgspec.json.decode(text, type=dict[str, Any])["answer"]
        items = msgspec.convert([answer] if _single(form) else answer, list[row])
        rows = tuple((i,) if row is str else tuple(i[f] for f in form.fields) for i in items)
    except KeyError as error:
        raise BadReply(f"it lacks the key {error}") from None
    except (msgspec.DecodeError, RecursionError):
        raise BadReply(f"{text[:80]!r} is not JSON of the schema") from None
    form.check(rows)
    return rows


def _single(form: Form) -> bool:
    return form.least == form.most == 1


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
