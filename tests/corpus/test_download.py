import io
import json
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gutbrain.corpus.download import download
from gutbrain.errors import GutbrainError, UsageError

TIER = "Annotations/Train/gold_quality/json_format/train_gold.json"
FILES = {f"repository-61b284b/{TIER}": b"{}", "repository-61b284b/LICENSE": b"MIT " * 1000}


def zipped(files=FILES):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(files=FILES, compression=""):
    """A text in place of bytes makes a symbolic link."""
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(data, str):
                member.type, member.linkname, data = tarfile.SYMTYPE, data, b""
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


@pytest.fixture(scope="module")
def server():
    body, finished = zipped(), threading.Event()
    ok, sized = b"HTTP/1.1 200 OK\r\n", b"Content-Length: %d\r\n\r\n" % len(body)
    replies = {
        "/whole": ok + sized + body,
        "/unsized": ok + b"\r\n" + body,
        "/moved": b"HTTP/1.1 302 Found\r\nLocation: /whole\r\n\r\n",
        "/missing": b"HTTP/1.1 404 Not Found\r\n\r\n",
        "/page": ok + b"\r\n<html>Sign in</html>",
        "/cut": ok + sized + body[:100],
        "/cut-unsized": ok + b"\r\n" + body[:100],
        "/cut-chunked": ok + b"Transfer-Encoding: chunked\r\n\r\n64\r\n" + body[:100] + b"\r\n",
        "/huge": ok + b"Content-Length: 99999999999\r\n\r\n",
        "/hang": b"",
        "/hang-midway": ok + sized + body[:100],
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(replies[self.path])
            if "hang" in self.path:
                finished.wait()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        finished.set()
        httpd.shutdown()


@pytest.fixture
def target(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "corpora/gutbrainie"


def files_in(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


UNPACKED = {f"gutbrainie/{name.partition('/')[2]}": data for name, data in FILES.items()}


@pytest.mark.parametrize("path", ["/whole", "/unsized", "/moved"])
def test_from_a_url(server, target, path):
    download(server + path, target)
    assert files_in(target.parent) == UNPACKED


@pytest.mark.parametrize(
    "data",
    [zipped(), zipped(FILES | {"__MACOSX/._x": b""}), tarred(), tarred(compression="gz")],
    ids=["zip", "macOS zip", "tar", "tar.gz"],
)
def test_from_a_local_archive_into_an_empty_folder(tmp_path, target, data):
    (tmp_path / "archive").write_bytes(data)
    target.mkdir(parents=True)
    download(str(tmp_path / "archive"), target)
    assert files_in(target.parent) == UNPACKED


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/missing", "answered 404"),
        ("/page", "not a whole zip or tar"),
        ("/cut", "cut off after 100 of"),
        ("/cut-unsized", "not a whole zip or tar"),
        ("/cut-chunked", "cut off"),
        ("/huge", "larger than the limit"),
        ("/hang", "sent nothing for 0.3 seconds"),
        ("/hang-midway", "sent nothing for 0.3 seconds"),
    ],
)
def test_a_failed_download_leaves_nothing(server, target, path, cause):
    with pytest.raises(GutbrainError, match=f"{path}: .*{cause}"):
        download(server + path, target, timeout=0.3 if "hang" in path else 60)
    assert list(target.parent.iterdir()) == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped(FILES | {"../outside": b"x"}), "outside the corpus folder"),
        (zipped(FILES | {"a\\..\\..\\outside": b"x"}), "outside the corpus folder"),
        (tarred(FILES | {"link": ".."}), "is a link"),
        (tarred()[:1024], "its end is missing"),
        (tarred(compression="gz")[:-4], "not a whole zip or tar"),
        (zipped({"README.md": b""}), "not the GutBrainIE corpus"),
        (zipped(FILES | {"zeros": bytes(10**6)}), "larger than the limit"),
        (b"", "not a whole zip or tar"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_leaves_nothing(tmp_path, target, data, cause):
    (tmp_path / "archive").write_bytes(data)
    with pytest.raises(GutbrainError, match=cause):
        download(str(tmp_path / "archive"), target, max_bytes=10**5)
    assert list(files_in(tmp_path)) == ["archive"]
    assert list(target.parent.iterdir()) == []


def test_an_absolute_member_is_refused(tmp_path, target):
    (tmp_path / "archive").write_bytes(tarred(FILES | {str(tmp_path / "outside"): b"x"}))
    with pytest.raises(GutbrainError, match="outside the corpus folder"):
        download(str(tmp_path / "archive"), target)
    assert list(files_in(tmp_path)) == ["archive"]


def test_the_limit_holds_for_a_body_of_unknown_size(server, target):
    with pytest.raises(GutbrainError, match="larger than the limit of 50 bytes"):
        download(f"{server}/cut-unsized", target, max_bytes=50)


def test_only_http_urls(tmp_path, target):
    with pytest.raises(UsageError, match="http or https"):
        download(tmp_path.as_uri(), target)


def test_the_commands_and_a_corpus_that_is_already_there(cli, server, target):
    env = {"GUTBRAIN_CORPUS": str(target)}
    assert "gold" in cli("corpus", "download", f"{server}/whole", env=env).stderr
    assert json.loads(cli("corpus", "stats", env=env).stdout)["gold"]["abstracts"] == 0
    (target / TIER).write_text("mine")
    again = cli("corpus", "download", f"{server}/whole", env=env, code=1)
    assert "already exists" in again.stderr
    assert (target / TIER).read_text() == "mine"
