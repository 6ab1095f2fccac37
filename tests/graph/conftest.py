from functools import cache

import pytest
from typer.testing import CliRunner

import gutbrain
from gutbrain.cli import app
from gutbrain.graph import Graph, build, building
from gutbrain.linking.strict import StrictLinker
from tests.graph.papers import PAPERS, save

plain_linker = cache(StrictLinker)


@pytest.fixture(autouse=True)
def one_linker(monkeypatch):
    """Loading the indexes takes longer than any of these builds."""
    monkeypatch.setattr(
        building,
        "StrictLinker",
        lambda edition, files: StrictLinker(edition, files) if files else plain_linker(edition),
    )


@pytest.fixture(scope="session")
def extractor():
    return gutbrain.load(links=False, workers=1)


@pytest.fixture(scope="session")
def graph(tmp_path_factory):
    """Of `PAPERS`. Tests only read it."""
    folder = tmp_path_factory.mktemp("graph")
    build(save(folder / "papers.json", PAPERS), folder / "graph.db", min_confidence=0.5)
    return Graph(folder / "graph.db")


@pytest.fixture
def db(tmp_path):
    return tmp_path / "my graph?#%.db"


@pytest.fixture
def add(tmp_path, db):
    """Build these records into `db`."""
    return lambda records, **options: build(save(tmp_path / "in.json", records), db, **options)


@pytest.fixture
def call():
    def invoke(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return invoke
