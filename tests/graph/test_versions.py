"""Stores of format version 1."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from gutbrain.errors import GutbrainError
from gutbrain.graph import Filter, Graph, build, hypotheses, store, versions
from gutbrain.graph.findings import read_findings
from tests.graph.papers import as_version_1, contents


@pytest.fixture
def old(graph, db):
    return as_version_1(graph.path, db)


def answers(path):
    graph = Graph(path)
    with store.reading(path) as database:
        years = sorted(map(repr, map(tuple, database.execute("SELECT * FROM years"))))
        assert hypotheses.read(database) == []
    rows = [graph.rows(kind, Filter()) for kind in ("claims", "evidence")]
    assert graph.verdicts() == graph.rows("claims", Filter(verdict="rejected")) == []
    return [*rows, read_findings(path), years, graph.rows("evidence", Filter(text="cured"))]


def version(path):
    with closing(sqlite3.connect(path)) as database:
        return versions.version(database)


@pytest.mark.parametrize("writable", [True, False])
def test_it_is_read_whole_and_left_as_it_is(graph, old, monkeypatch, writable):
    monkeypatch.setattr(store, "is_writable", lambda path: writable)  # Root may write anything.
    before = old.read_bytes()
    assert answers(old) == answers(graph.path) and all(answers(old))
    assert old.read_bytes() == before and version(old) == 1


def test_a_read_only_one_refuses_a_verdict(old, monkeypatch):
    monkeypatch.setattr(store, "is_writable", lambda path: False)
    with pytest.raises(GutbrainError, match="read-only"):
        Graph(old).judge("101", "abstract:0-6 influence abstract:13-25", "rejected")
    assert version(old) == 1


def test_a_build_upgrades_it_to_just_what_a_new_store_holds(graph, old):
    assert build([], old).derived_again == 0
    assert version(old) == 2
    assert contents(old) == contents(graph.path)


def test_verdicts_given_at_once_upgrade_it_once(old):
    graph = Graph(old)
    rows = graph.rows("evidence", Filter())
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda row: graph.judge(row["pmid"], row["piece"], "accepted"), rows))
    assert len(graph.verdicts()) == len(rows) and version(old) == 2


def test_a_failed_upgrade_changes_nothing(old, monkeypatch):
    before = contents(old)
    with monkeypatch.context() as patch, pytest.raises(GutbrainError, match="no such table"):
        patch.setattr(versions, "YEARS", "SELECT * FROM nowhere")
        build([], old)
    assert contents(old) == before and version(old) == 1
