"""Rows of evidence or of claims, as files for other programs.

An edge's name carries its stance, so a tool that ignores the flags still cannot take a denial
or a retraction for support.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, TextIO
from urllib.parse import quote
from xml.sax.saxutils import escape

from gutbrain.formats.json_stream import encode
from gutbrain.formats.table import guarded
from gutbrain.graph.query import COLUMNS, Kind, Row

_PREFIXES = {
    "for": "",
    "against": "not ",
    "uncertain": "maybe ",
    "disputed": "disputed ",
    "retracted": "retracted ",
}
_NODE = ("name", "type", "uri")
#: The columns that describe a row's concepts, and so go on the nodes.
_OF_NODES = {
    f"{end}{part}" for end in ("subject", "object") for part in ("", "_label", "_uri", "_id")
}
_TYPES = {str: "string", float: "double", bool: "boolean", int: "int"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_XML_ENTITIES = {'"': "&quot;", "\r": "&#13;", "\n": "&#10;", "\t": "&#9;"}
_NOT_TURTLE = re.compile(r'["\\\x00-\x1f]')
_NOT_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\]')
_NAMESPACE = "urn:gutbrain:"
_ROWS_IN_A_CHUNK = 500


def write_json(rows: Iterable[Row], kind: Kind, stream: TextIO) -> None:
    """A list with a row on each line."""
    empty = True
    for row in rows:
        stream.write(("[\n" if empty else ",\n") + encode(row))
        empty = False
    stream.write("[]\n" if empty else "\n]\n")


def write_csv(rows: Iterable[Row], kind: Kind, stream: TextIO) -> None:
    stream.writelines(csv_chunks(rows, COLUMNS[kind]))


def csv_chunks(rows: Iterable[Row], columns: Iterable[str]) -> Iterator[str]:
    """The header, and then the rows, some hundreds at a time."""
    cells = (map(_cell, row.values()) for row in rows)
    lines: list[Iterable[Any]] = [columns]
    while lines:
        csv.writer(chunk := io.StringIO()).writerows(lines)
        yield chunk.getvalue()
        lines = list(islice(cells, _ROWS_IN_A_CHUNK))


def write_graphml(rows: Iterable[Row], kind: Kind, stream: TextIO) -> None:
    def element(tag: str, attributes: Mapping[str, str], data: Mapping[str, Any]) -> None:
        listed = "".join(f' {name}="{_xml(value)}"' for name, value in attributes.items())
        inner = (
            f'<data key="{tag}_{k}">{_xml(v)}</data>' for k, v in data.items() if v is not None
        )
        stream.write(f"<{tag}{listed}>{''.join(inner)}</{tag}>\n")

    stream.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    stream.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    # Gephi and yEd show `label`, and Cytoscape `name` and `interaction`.
    keys: dict[str, dict[str, type]] = {
        "node": dict.fromkeys(("label", *_NODE), str),
        "edge": {"label": str, "interaction": str} | _edge_types(kind),
    }
    for tag, types in keys.items():
        for name, type_ in types.items():
            named = {"attr.name": name, "attr.type": _TYPES[type_]}
            element("key", {"id": f"{tag}_{name}", "for": tag} | named, {})
    stream.write('<graph edgedefault="directed">\n')
    for number, (nodes, row) in enumerate(_with_new_nodes(rows)):
        for id, node in nodes.items():
            element("node", {"id": id}, {"label": node["name"]} | node)
        ends = {"id": f"e{number}", "source": row["subject_id"], "target": row["object_id"]}
        element("edge", ends, dict.fromkeys(("label", "interaction"), _verb(row)) | _edge(row))
    stream.write("</graph>\n</graphml>\n")


def write_turtle(rows: Iterable[Row], kind: Kind, stream: TextIO) -> None:
    """Each row describes a statement without asserting it, as papers may contradict each other."""

    def describe(subject: str, properties: Mapping[str, str]) -> None:
        listed = " ;\n    ".join(f"{name} {value}" for name, value in properties.items())
        stream.write(f"\n{subject} {listed} .\n")

    stream.write(
        f"@prefix gb: <{_NAMESPACE}> .\n"
        "@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .\n"
        "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
    )
    for nodes, row in _with_new_nodes(rows):
        for id, node in nodes.items():
            named = {"rdfs:label": _literal(node["name"]), "gb:type": _literal(node["type"])}
            describe(_concept_iri(id, node["uri"]), named)
        statement = {
            "a": f"gb:{'Evidence' if kind == 'evidence' else 'Claim'}",
            "rdf:subject": _concept_iri(row["subject_id"], row["subject_uri"]),
            "rdf:predicate": f"gb:{row['predicate'].replace(' ', '_')}",
            "rdf:object": _concept_iri(row["object_id"], row["object_uri"]),
        }
        fields = {f"gb:{k}": _literal(v) for k, v in _edge(row).items() if v is not None}
        describe(_own_iri(kind, *_key(row, kind)), statement | fields)


def write_neo4j(rows: Iterable[Row], kind: Kind, nodes: TextIO, relationships: TextIO) -> None:
    """The two files of `neo4j-admin database import`, which takes no line break in a field."""

    def cells(*values: Any) -> list[str]:
        return [re.sub(r"[\r\n]+", " ", _text(value)) for value in values]

    node_writer, edge_writer = csv.writer(nodes), csv.writer(relationships)
    node_writer.writerow(["id:ID", *_NODE, ":LABEL"])
    typed = (f"{name}:{_TYPES[type_]}" for name, type_ in _edge_types(kind).items())
    edge_writer.writerow([":START_ID", ":END_ID", ":TYPE", *typed])
    for new, row in _with_new_nodes(rows):
        for id, node in new.items():
            label = "".join(word[0].upper() + word[1:] for word in node["type"].split())
            node_writer.writerow(cells(id, *node.values(), f"Concept;{label}"))
        verb = _verb(row).upper().replace(" ", "_")
        edge_writer.writerow(cells(row["subject_id"], row["object_id"], verb, *_edge(row).values()))


#: The formats that are one file.
WRITERS = {"json": write_json, "csv": write_csv, "graphml": write_graphml, "turtle": write_turtle}


def _with_new_nodes(rows: Iterable[Row]) -> Iterator[tuple[dict[str, Row], Row]]:
    """Each row, after those of its two concepts that no earlier row had, by id."""
    seen: set[str] = set()
    for row in rows:
        nodes = {
            row[f"{end}_id"]: {
                "name": row[end],
                "type": row[f"{end}_label"],
                "uri": row[f"{end}_uri"],
            }
            for end in ("subject", "object")
            if row[f"{end}_id"] not in seen
        }
        seen.update(nodes)
        yield nodes, row


def _edge(row: Row) -> Row:
    return {name: value for name, value in row.items() if name not in _OF_NODES}


def _edge_types(kind: Kind) -> dict[str, type]:
    return {name: type_ for name, (_, type_) in _edge(COLUMNS[kind]).items()}


def _verb(row: Row) -> str:
    return f"{_PREFIXES[row['stance']]}{row['predicate']}"


def _key(row: Row, kind: Kind) -> list[Any]:
    if kind == "claims":
        return [row["claim"]]
    spans = [
        f"{end}_{part}" for end in ("subject", "object") for part in ("location", "start", "end")
    ]
    return [row[name] for name in ("pmid", *spans, "predicate")]


def _cell(value: Any) -> Any:
    """The writer itself is quicker at numbers and at None."""
    if isinstance(value, str):
        return guarded(value)
    if isinstance(value, list | tuple):
        return guarded("; ".join(value))
    return _text(value) if isinstance(value, bool) else value


def _text(value: Any) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _xml(value: Any) -> str:
    """XML has no way at all to write most control characters."""
    return escape(_NOT_XML.sub("\ufffd", _text(value)), _XML_ENTITIES)


def _literal(value: Any) -> str:
    if not isinstance(value, str):
        is_decimal = isinstance(value, float) and "e" not in str(value)
        return _text(value) + "e0" * is_decimal  # With an exponent, it is a double.
    return '"' + _NOT_TURTLE.sub(lambda found: f"\\u{ord(found[0]):04X}", value) + '"'


def _concept_iri(id: str, uri: str | None) -> str:
    """A user's vocabulary may have ids that are no IRIs."""
    if uri and re.match(r"[A-Za-z][A-Za-z\d+.-]*:", uri):
        return f"<{_NOT_IRI.sub(lambda found: quote(found[0]), uri)}>"
    return _own_iri("concept", id)


def _own_iri(*parts: Any) -> str:
    return f"<{_NAMESPACE}{':'.join(quote(str(part), safe='') for part in parts)}>"
