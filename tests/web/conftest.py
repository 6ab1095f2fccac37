import pytest

import gutbrain
from gutbrain.graph import Graph, build, hypotheses, store
from gutbrain.graph.hypotheses import Hypothesis, Support
from gutbrain.graph.names import resolve
from gutbrain.web.app import create_app
from tests.graph.papers import save
from tests.web.site import RECORDS, running


@pytest.fixture(scope="session")
def extractor():
    return gutbrain.load(links=False, workers=1)


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web")
    build(save(folder / "papers.json", RECORDS), path := folder / "graph.db")
    with store.changing(path) as database:
        [inulin], [pain] = (resolve(database, name) for name in ("inulin", "pain"))
        sentences = ("Inulin eased constipation.",), ("Yogurt eased pain.",)
        way = Support("101", "300", ("gut <script>",), ("gut",), *sentences)
        guess = Hypothesis("", inulin, "", "influence", "", pain, "", 0.7, "clear", "m", (way,))
        hypotheses.put(database, "clear", [guess])
    return Graph(path)


@pytest.fixture(scope="session")
def session_client(served, extractor):
    with running(create_app(served.path, extractor, names=["Lab.test"])) as client:
        yield client


@pytest.fixture
def client(session_client, served):
    """A test's verdicts are undone after it."""
    yield session_client
    for row in served.verdicts():
        served.judge(row["pmid"], row["piece"], None)
