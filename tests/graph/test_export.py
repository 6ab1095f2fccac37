"""Each export, read back by a library that shares no code with it."""

import json
from collections import Counter

import networkx
import pandas
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

from gutbrain.errors import GutbrainError, UsageError
from gutbrain.graph import Filter, Graph, build
from tests.graph.papers import INFLUENCES, paper, save

GB = rdflib.Namespace("urn:gutbrain:")
VERBS = {
    "influence": 3,
    "not influence": 2,
    "maybe influence": 2,
    "retracted influence": 1,
    "change abundance": 2,
}
FLAGS = ["pmid", "sentence", "confidence", "negated", "hedged", "review", "retracted"]


def flags(rows):
    return sorted([row[name] for name in FLAGS] for row in rows)


@pytest.fixture
def expected(graph):
    return flags(graph.rows("evidence", Filter()))


def test_csv(graph, call, tmp_path, expected):
    call("graph", "export", graph.path, "-o", tmp_path / "g.CSV")
    frame = pandas.read_csv(tmp_path / "g.CSV", dtype={"pmid": str})
    assert flags(frame.to_dict("records")) == expected


def test_graphml(graph, call, expected):
    text = call("graph", "export", graph.path, "--format", "graphml")
    network = networkx.parse_graphml(text)
    edges = [data for *_, data in network.edges(data=True)]
    assert network.is_directed() and flags(edges) == expected
    assert Counter(edge["label"] for edge in edges) == VERBS
    types = Counter(data["type"] for _, data in network.nodes(data=True))
    assert types == {"bacteria": 2, "DDF": 2, "dietary supplement": 1}


def test_turtle_describes_statements_and_asserts_none(graph, tmp_path, expected):
    graph.export(tmp_path / "g.ttl")
    rdf = rdflib.Graph().parse(tmp_path / "g.ttl")
    pieces = list(rdf.subjects(rdflib.RDF.type, GB.Evidence))
    assert flags({f: rdf.value(p, GB[f]).toPython() for f in FLAGS} for p in pieces) == expected
    assert all(rdf.value(rdf.value(p, rdflib.RDF.object), rdflib.RDFS.label) for p in pieces)
    assert not list(rdf.subject_objects(GB.influence))


def test_neo4j(graph, call, tmp_path, expected):
    call("graph", "export", graph.path, "--format", "neo4j", "-o", tmp_path / "import")
    nodes = pandas.read_csv(tmp_path / "import" / "nodes.csv")
    edges = pandas.read_csv(tmp_path / "import" / "relationships.csv", dtype={"pmid:string": str})
    assert nodes["id:ID"].is_unique and "Concept;DietarySupplement" in set(nodes[":LABEL"])
    assert {*edges[":START_ID"], *edges[":END_ID"]} == set(nodes["id:ID"])
    assert Counter(edges[":TYPE"].str.lower().str.replace("_", " ")) == VERBS
    assert (
        flags(edges.rename(columns=lambda c: c.split(":")[0] or c).to_dict("records")) == expected
    )


def test_claims_of_a_part_of_the_graph(graph, call):
    command = "graph", "export", graph.path, "--claims", "--concept", "inulin", "--format"
    [(_, _, edge)] = networkx.parse_graphml(call(*command, "graphml")).edges(data=True)
    assert (edge["label"], edge["papers_against"]) == ("disputed influence", 1)
    rdf = rdflib.Graph().parse(data=call(*command, "turtle"))
    assert [count.toPython() for count in rdf.objects(None, GB.papers_uncertain)] == [2]


def test_no_rows_is_still_a_valid_file(graph, call):
    command = "graph", "export", graph.path, "--from", 2050, "--format"
    assert json.loads(call(*command, "json")) == []
    assert not networkx.parse_graphml(call(*command, "graphml"))
    assert not rdflib.Graph().parse(data=call(*command, "turtle"))


@settings(max_examples=20)
@given(st.text("\"'\\<>&=,;#%{} \n\r\t\x00\x1bé🦠a", max_size=12))
def test_users_text_stays_text(tmp_path_factory, odd):
    folder = tmp_path_factory.mktemp("odd")
    name = f"=z{odd}z"
    record = paper(f"[{name}|food] eased [tremor|DDF].", INFLUENCES, title=f"@{odd}")
    build(save(folder / "in.json", {f"id {odd}.": record}), folder / "g.db")
    graph = Graph(folder / "g.db")
    for suffix in ("csv", "ttl", "graphml"):
        graph.export(folder / f"g.{suffix}")
    rdf = rdflib.Graph().parse(folder / "g.ttl")
    assert [str(text) for text in rdf.objects(None, GB.subject_text)] == [name]
    [(_, _, edge)] = networkx.read_graphml(folder / "g.graphml").edges(data=True)
    assert edge["subject_text"] == name.translate({0: "\ufffd", 27: "\ufffd"})
    [row] = pandas.read_csv(folder / "g.csv", engine="python").itertuples()
    assert (row.subject_text, row.title) == (f"'{name}", f"'@{odd}")


def test_a_wrong_export_leaves_every_file_alone(graph, tmp_path):
    (old := tmp_path / "old.csv").write_text("kept")
    with pytest.raises(GutbrainError, match="no concept"):
        graph.export(old, concept="nothing like it")
    with pytest.raises(UsageError, match="name a format"):
        graph.export(tmp_path / "g.xlsx")
    with pytest.raises(UsageError, match="the store itself"):
        graph.export(graph.path, "csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]
    assert graph.counts()["papers"] == 6
