import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest

from tests.formats.samples import pubmed_xml

# Both serve HTTP even with no dashboard, and by default on every interface.
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
TEXT = "Lactobacillus rhamnosus reduced anxiety in mice, and α-synuclein fell in trial {}."


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Dask:
    """A real scheduler, and worker processes that nothing restarts."""

    def __init__(self, folder, stack):
        distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
        self._folder, self._stack = folder, stack
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = stack.enter_context(distributed.Client(self.address, set_as_default=False))
        self.workers = []

    def _start(self, *arguments):
        log = self._stack.enter_context((self._folder / "log").open("a"))
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        process = subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log)
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process

    def scale(self, count):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        options = "--no-nanny", "--nthreads", "1", "--local-directory", self._folder
        while len(self.workers) < count:
            self.workers.append(self._start("worker", self.address, *options))
        wait_until(lambda: len(self.client.nthreads()) == count)


@contextmanager
def started(folder):
    with ExitStack() as stack:
        yield Dask(folder, stack)


@pytest.fixture(scope="package")
def shared_dask(tmp_path_factory):
    with started(tmp_path_factory.mktemp("dask")) as dask:
        yield dask


@pytest.fixture
def dask(shared_dask):
    shared_dask.scale(2)
    return shared_dask


def articles(*pmids):
    return [(pmid, f"Trial {pmid}.", TEXT.format(pmid)) for pmid in pmids]


@pytest.fixture
def pubmed(tmp_path):
    """Three baseline files; an update that revises, deletes and adds; and a user's export."""
    folder = tmp_path / "pubmed"
    folder.mkdir()
    revised = 2, "Revised.", "Akkermansia muciniphila is depleted in Parkinson's disease."
    files = {
        "1.xml": pubmed_xml(*articles(1, 2, 3)),
        "2.xml": pubmed_xml(*articles(4)),
        "3.xml": pubmed_xml(*articles(5, 6), (7, "No abstract.", "")),
        "4.xml": pubmed_xml(revised, *articles(8), deleted=[4, 99]),
        "5.csv": "pmid,title,doi,year\n5,,10.1/x,2020\n,,10.1/X,\n,Butyrate eased autism.,,\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder
