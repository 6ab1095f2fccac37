import logging
import os
import shutil
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from typer.testing import CliRunner

from gutbrain.cli import app
from gutbrain.cluster import connection, models
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.model import Manifest
from gutbrain.pipeline.loading import PACKAGED_FOLDER
from tests.cluster.conftest import TEXT, articles, started, wait_until
from tests.formats.samples import pubmed_xml, workbook
from tests.graph.papers import PAPERS, contents, save


@pytest.fixture
def call(caplog):
    """Run a command in this process, and return its notices."""

    def invoke(*arguments):
        caplog.clear()
        with caplog.at_level(logging.INFO, "gutbrain"):
            result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return caplog.text

    return invoke


@pytest.fixture
def both(call, dask, tmp_path):
    """Run alone and on the cluster, which must write the same bytes."""

    def run(*arguments, suffix=".json"):
        alone, spread = tmp_path / f"alone{suffix}", tmp_path / f"spread{suffix}"
        alone.unlink(missing_ok=True)
        call("run", *arguments, "-o", alone)
        cluster = "--scheduler", dask.address, "--shards", tmp_path / "shards"
        notices = call("run", *arguments, "-o", spread, *cluster)
        assert spread.read_bytes() == alone.read_bytes()
        return notices

    return run


def loads(dask):
    """For each worker, how often it has loaded a model, and how often it has needed one."""

    def count():
        from gutbrain.cluster.models import _load

        info = _load.cache_info()
        return info.misses, info.misses + info.hits

    return dask.client.run(count)


def test_everything_listens_on_loopback_alone(dask):
    import psutil

    processes = [psutil.Process(process.pid) for process in (dask.scheduler, *dask.workers)]
    assert {c.laddr.ip for p in processes for c in p.net_connections()} == {"127.0.0.1"}


def test_every_format_equals_one_process_and_the_model_reads_each_article_once(both, dask, pubmed):
    before = loads(dask)
    notices = both(pubmed)
    assert "8 articles, 2 with no abstract" in notices and "deleted: 1 (4)" in notices
    assert "Duplicates merged: 3" in notices
    after = loads(dask)
    assert after != before
    assert all(after[worker][0] - before[worker][0] <= 1 for worker in after)
    for suffix in (".jsonl", ".csv", ".bioc.json", ".pubtator"):
        assert "4 done now" in both(pubmed, "--subtask", "c-re", suffix=suffix)
    assert loads(dask) == after


@pytest.mark.parametrize("suffix", [".json", ".csv", ".bioc.json"])
def test_inputs_that_leave_no_article(both, tmp_path, suffix):
    (tmp_path / "a.xml").write_text(pubmed_xml(*articles(1), deleted=[1]), encoding="utf-8")
    assert "0 articles" in both(tmp_path / "a.xml", suffix=suffix)


def test_a_rerun_does_only_what_changed(both, dask, pubmed, tmp_path):
    both(pubmed)
    assert "0 done now" in both(pubmed)

    file, stamp = pubmed / "1.xml", (pubmed / "1.xml").stat()
    file.write_bytes(file.read_bytes().replace(b"mice", b"rats"))
    os.utime(file, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert "1 done now" in both(pubmed)

    before = loads(dask)
    (pubmed / "6.xml").write_text(pubmed_xml(deleted=[6]))
    assert "1 done now" in both(pubmed)
    assert loads(dask) == before
    assert len([*tmp_path.glob("shards/3.xml-*/*.output")]) == 1

    assert "4 done now" in both(pubmed, "--edition", "2026")
    model = shutil.copytree(PACKAGED_FOLDER, tmp_path / "model")
    assert "0 done now" in both(pubmed, "--model", model)
    manifest = Manifest.load(model)
    manifest.thresholds["ner"] = 0.999
    manifest.save(model)
    assert "4 done now" in both(pubmed, "--model", model)


def test_relative_paths_repeated_inputs_and_a_readers_warning(both, pubmed, monkeypatch):
    monkeypatch.chdir(pubmed)
    Path("a.xlsx").write_bytes(workbook([["Title"], ["Kefir eased anxiety."]], [["Notes"]]))
    assert "skipped sheet" in both("2.xml", "4.xml", "2.xml", "a.xlsx", "--model", "packaged")


def test_a_graph_equals_one_process(call, dask, pubmed, tmp_path):
    save(pubmed / "0.json", PAPERS)
    (update := tmp_path / "update.xml").write_text(pubmed_xml((3, "New.", "Kefir."), deleted=[1]))
    alone, spread = tmp_path / "alone.db", tmp_path / "spread.db"
    for arguments, done in [
        ([pubmed], "8 read by the model, 6 with their file's annotations"),
        ([pubmed], "Papers: 14 unchanged."),
        ([update], "1 read by the model, 1 deleted"),
        (["--min-confidence", 0.1], "13 derived again"),
        (["--reannotate"], "6 read by the model"),
    ]:
        call("graph", "build", *arguments, "-o", alone)
        assert done in call("graph", "build", *arguments, "-o", spread, "--scheduler", dask.address)
        assert contents(spread) == contents(alone)
    assert contents(spread)["evidence"]


@pytest.mark.parametrize("command", [["run"], ["graph", "build"]], ids=["run", "graph"])
def test_a_worker_is_killed_midway(call, dask, pubmed, tmp_path, command):
    for n in range(10, 16):
        some = [(n * 100 + i, "A trial.", TEXT.format(n * i) * 3) for i in range(30)]
        (pubmed / f"0{n}.xml").write_text(pubmed_xml(*some), encoding="utf-8")
    victim = dask.workers[0]
    [address] = [at for at, pid in dask.client.run(os.getpid).items() if pid == victim.pid]
    before = loads(dask)[address]
    alone, spread = tmp_path / "alone", tmp_path / "spread"
    arguments = *command, pubmed, "-o", spread, "--scheduler", dask.address
    with subprocess.Popen([sys.executable, "-m", "gutbrain", *arguments]) as process:
        wait_until(lambda: loads(dask)[address] != before or process.poll() is not None)
        assert dask.client.processing()[address]
        victim.kill()
        victim.wait()
    assert process.returncode == 0
    call(*command, pubmed, "-o", alone)
    read = Path.read_bytes if command == ["run"] else contents
    assert read(spread) == read(alone)


def test_a_bad_file_stops_the_job_before_the_model_starts(cli, dask, pubmed, tmp_path):
    (pubmed / "3.xml").write_bytes((pubmed / "3.xml").read_bytes()[:-40])
    before, output = loads(dask), tmp_path / "out.json"
    result = cli("run", pubmed, "-o", output, "--scheduler", dask.address, code=1)
    assert result.stderr.startswith(f"gutbrain: {pubmed / '3.xml'}: the XML is cut off")
    assert result.stderr.count("\n") == 1
    assert loads(dask) == before and not output.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
@pytest.mark.parametrize("hidden", ["pubmed", "shards", "model"])
def test_workers_that_cannot_see_the_files(call, dask, pubmed, tmp_path, monkeypatch, hidden):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model").symlink_to(PACKAGED_FOLDER)
    paths = {name: tmp_path / name for name in ("pubmed", "shards", "model")}
    paths[hidden] = Path("/proc/self/cwd", hidden)  # Another place in each process.
    options = "--shards", paths["shards"], "--model", paths["model"], "--scheduler", dask.address
    with pytest.raises(GutbrainError, match=f"^{paths[hidden]}.*: a worker on .* cannot see it"):
        call("run", paths["pubmed"], *options)


class Missing:
    """Unpickles as a worker without gutbrain would find ours."""

    def __reduce__(self):
        return __import__, ("not_installed",)


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (models.RemoteModel((), "another").loaded, "loaded another model"),
        (Missing(), "a worker lacks a module .*not_installed"),
        (partial(divmod, 1, 0), "^the shard: failed on a worker with ZeroDivisionError"),
    ],
)
def test_a_failure_on_a_worker_is_one_line(dask, tmp_path, task, message):
    with (
        connection.connected(dask.address, tmp_path) as cluster,
        pytest.raises(GutbrainError, match=message),
    ):
        list(cluster.map([("the shard", task)]))


def test_a_task_that_kills_its_workers_is_named(dask, tmp_path):
    def allow(count, dask_scheduler):
        dask_scheduler.allowed_failures = count

    dask.client.run_on_scheduler(allow, 0)
    with (
        connection.connected(dask.address, tmp_path) as cluster,
        pytest.raises(GutbrainError, match=r"^the shard: one worker after another died"),
    ):
        list(cluster.map([("the shard", partial(os._exit, 1))]))
    dask.client.run_on_scheduler(allow, 3)
    wait_until(lambda: any(worker.poll() for worker in dask.workers))


def test_another_release_on_a_worker(call, dask, pubmed, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "release", lambda: "0.0.0")
    with pytest.raises(GutbrainError, match=r"has gutbrain .*, not 0\.0\.0"):
        call("run", pubmed, "-o", tmp_path / "out.json", "--scheduler", dask.address)


def test_a_scheduler_with_no_workers_that_then_dies(pubmed, tmp_path, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "5s")
    with started(tmp_path) as dask:
        dask.client.close()
        arguments = "run", pubmed, "-o", tmp_path / "out.json", "--scheduler", dask.address
        command = [sys.executable, "-m", "gutbrain", *arguments]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            waiting = process.stderr.readline()
            dask.scheduler.kill()
            rest = process.stderr.read()
    assert "has no workers; waiting" in waiting
    assert process.returncode == 1 and "lost the scheduler" in rest and "Traceback" not in rest


def test_an_unreachable_scheduler(cli, pubmed, tmp_path):
    pytest.importorskip("distributed", reason="needs the cluster extra")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        arguments = "graph", "build", pubmed, "-o", tmp_path / "a.db", "--scheduler", address
        result = cli(*arguments, code=1, env={"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1s"})
    assert result.stderr == f"gutbrain: {address}: no Dask scheduler answers there\n"
    assert [*tmp_path.iterdir()] == [pubmed]


def test_a_missing_extra(call, dask, pubmed, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(GutbrainError, match=r"pip install 'gutbrain\[cluster\]'"):
        call("run", pubmed, "-o", tmp_path / "out.json", "--scheduler", dask.address)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("pubmed --scheduler {}", "needs -o, or --shards"),
        ("pubmed --shards here", "goes with --scheduler"),
        ("pubmed --scheduler {} -o a.html", "but not html"),
        ("- --scheduler {} -o a.json", "cannot read a pipe"),
        ("pubmed --scheduler= -o a.json", "is empty"),
        ("pubmed --scheduler tcp://127.0.0.1:port -o a.json", "cannot be used"),
    ],
)
def test_wrong_calls(call, dask, pubmed, monkeypatch, arguments, message):
    monkeypatch.chdir(pubmed.parent)
    with pytest.raises(UsageError, match=message):
        call("run", *arguments.format(dask.address).split())
