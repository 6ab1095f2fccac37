"""`gutbrain serve` in a process of its own."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from gutbrain.graph import Filter, Graph, build
from tests.graph.papers import as_version_1
from tests.graph.test_versions import version
from tests.web.site import text
from tests.web.test_pages import ABSTRACT, cells


@contextmanager
def serving(*arguments, **environment):
    command = [sys.executable, "-m", "gutbrain", "serve", *arguments, "--port", "0"]
    options = {"stderr": subprocess.PIPE, "text": True, "env": os.environ | environment}
    with subprocess.Popen(command, **options) as process:
        try:
            lines = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in process.stderr)
            address = next(filter(None, lines))[0]
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                yield client
        finally:
            process.terminate()
        assert process.stderr.read() == "" and process.wait() == 0


def test_with_no_store_it_opens_on_the_demo_and_leaves_nothing_behind(tmp_path):
    with serving(TMPDIR=str(tmp_path)) as client:
        front = client.get("/")
        assert "invented" in text(front) and cells(front)
        assert list(tmp_path.rglob("demo.db"))
    assert not list(tmp_path.rglob("demo.db"))


def test_twenty_clients_get_no_error_while_an_old_store_is_built_again(served, tmp_path):
    path = as_version_1(served.path, tmp_path / "old.db")
    [row] = served.rows("evidence", Filter(concept="kefir"))
    pages = ["/", "/concept?id=yogurt", f"/claim?id={row['claim']}", "/api/evidence.csv"]

    def visit(number):
        statuses = set()
        while not statuses or not building.done():
            if number == 0:
                verdict = {"pmid": row["pmid"], "piece": row["piece"], "verdict": "rejected"}
                statuses.add(client.post("/api/verdicts", json=verdict).status_code)
            elif number == 1:
                statuses.add(client.post("/api/annotate", json={"text": ABSTRACT}).status_code)
            else:
                statuses.add(client.get(pages[number % len(pages)]).status_code)
        return statuses

    with serving(str(path)) as client, ThreadPoolExecutor(21) as pool:
        assert version(path) == 2
        building = pool.submit(build, [], path, min_confidence=0.4)
        assert set().union(*pool.map(visit, range(20))) == {200, 204}
    assert building.result().derived_again == served.counts()["papers"]
    assert Graph(path).rows("evidence", Filter(concept="kefir")) == []


def test_a_taken_port_or_a_missing_store_is_one_line(cli, client, tmp_path):
    assert "--port" in cli("serve", "--port", client.base_url.port, code=1).stderr
    assert "no such file" in cli("serve", tmp_path / "no.db", "--port", 0, code=1).stderr
    assert not (tmp_path / "no.db").exists()
