"""A stand-in for NCBI's E-utilities on loopback, with its cap, its rate limit and its faults."""

import json
import re
import threading
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl
from xml.sax.saxutils import escape

CAP = 9_999
_CREATED = re.compile(r' AND \("([\d/]+)"\[crdt\] : "([\d/]+)"\[crdt\]\)')
_UIDS = re.compile(r" AND (\d+):(\d+)\[UID\]")


@dataclass
class Reply:
    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Paper:
    xml: str
    #: It is a hit of each query that contains one of these.
    words: tuple = ("gut",)
    created: str = "2020/06/15"
    published: tuple = ("2020/06/15",)


def article(
    pmid, title="Gut bacteria.", abstract="Lactobacillus reduced anxiety in mice.", more=""
):
    summary = f"<Abstract><AbstractText>{abstract}</AbstractText></Abstract>" if abstract else ""
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="1">{pmid}</PMID><Article>'
        f"<ArticleTitle>{title}</ArticleTitle>{summary}{more}</Article></MedlineCitation>"
        "</PubmedArticle>"
    )


def xml(root, content):
    doctype = f'<!DOCTYPE {root} SYSTEM "{root}.dtd">'
    return f'<?xml version="1.0" ?>\n{doctype}\n<{root}>{content}</{root}>'


def xml_error(root, message, status=200):
    return Reply(xml(root, f"<ERROR>{message}</ERROR>"), status)


def json_error(message, status, key="127.0.0.1", **headers):
    return Reply(json.dumps({"error": message, "api-key": key}), status, headers)


# Faults of the connection. Each gets the handler and the body that was due.


def cut_off(handler, body):
    handler.start(200, {"Transfer-Encoding": "chunked"})
    handler.wfile.write(b"%x\r\n%s" % (len(body), body[: len(body) // 2]))


def cut_off_unnoticed(handler, body):
    """With no length, only the XML shows that the end is missing."""
    handler.start(200, {})
    handler.wfile.write(body[:-20])


def hang_up(handler, body):
    handler.close_connection = True


def never_answer(handler, body):
    handler.server.silent.set()
    handler.rfile.read(1)  # Until the client leaves.


def never_end(handler, body):
    handler.start(200, {})
    while True:
        handler.server.clock.sleep(1)
        handler.wfile.write(b" " * 4096)


class Server(ThreadingHTTPServer):
    def __init__(self, clock):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/eutils"
        self.clock = clock
        self.papers = {}
        #: By utility, what to do with the next requests. None answers one as usual.
        self.faults = defaultdict(deque)
        #: By utility, the parameters of each request.
        self.requests = defaultdict(list)
        self.paths = set()
        self.silent = threading.Event()
        self.limits_rate = False
        self.refusals = 0
        self._times = []

    def add(self, pmids, **details):
        self.papers |= {str(pmid): Paper(article(pmid), **details) for pmid in pmids}

    def add_file(self, path, **details):
        pattern = r"<(Pubmed(?:Book)?Article)>.*?<PMID[^>]*>(\d+).*?</\1>"
        for record in re.finditer(pattern, path.read_text(encoding="utf-8"), re.DOTALL):
            self.papers[record[2]] = Paper(record[0], **details)

    def asked(self):
        """Each PMID that efetch was asked for, as often as it was."""
        return [pmid for request in self.requests["efetch"] for pmid in request["id"].split(",")]

    def over_the_limit(self, form):
        now = self.clock.monotonic()
        self._times = [time for time in self._times if time > now - 1] + [now]
        refused = self.limits_rate and len(self._times) > (10 if "api_key" in form else 3)
        self.refusals += refused
        return refused

    def esearch(self, form):
        term = form["term"]
        hits = self.papers.items()
        if created := _CREATED.search(term):
            first, last = created.groups()
            hits = [hit for hit in hits if first <= hit[1].created <= last]
        if uids := _UIDS.search(term):
            among = range(int(uids[1]), int(uids[2]) + 1)
            hits = [hit for hit in hits if int(hit[0]) in among]
        if form.get("datetype") == "pdat":
            first, last = form["mindate"], form["maxdate"]
            hits = [hit for hit in hits if any(first <= day <= last for day in hit[1].published)]
        pmids = [pmid for pmid, paper in hits if any(word in term for word in paper.words)]
        listed = sorted(pmids, key=int, reverse=True)[: min(int(form.get("retmax", 20)), CAP)]
        warning = "<OutputMessage>Restrictions achieved.</OutputMessage>" * (len(pmids) > CAP)
        ids = "".join(f"<Id>{pmid}</Id>" for pmid in listed)
        return xml(
            "eSearchResult",
            f"<Count>{len(pmids)}</Count><IdList>{ids}</IdList><WarningList>{warning}</WarningList>"
            f"<QueryTranslation>{escape(term)}</QueryTranslation>",
        )

    def efetch(self, form):
        if form.get("retmode") != "xml":
            return "Not XML unless asked for."
        # In another order than asked, which NCBI does not promise to keep.
        known = [pmid for pmid in reversed(form["id"].split(",")) if pmid in self.papers]
        return xml("PubmedArticleSet", "".join(self.papers[pmid].xml for pmid in known))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        server = self.server
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        utility = self.path.removeprefix("/eutils/").removesuffix(".fcgi")
        server.paths.add(self.path)
        server.requests[utility].append(form)
        body = {"esearch": server.esearch, "efetch": server.efetch}[utility](form).encode()
        fault = server.faults[utility].popleft() if server.faults[utility] else None
        if server.over_the_limit(form):
            fault = json_error("API rate limit exceeded", 429)
        with suppress(ConnectionError):
            if callable(fault):
                fault(self, body)
            else:
                self.send(fault or Reply(body))

    def send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.start(reply.status, {"Transfer-Encoding": "chunked"} | reply.headers)
        self.wfile.write((b"%x\r\n%s\r\n" % (len(body), body) if body else b"") + b"0\r\n\r\n")

    def start(self, status, headers):
        self.send_response(status)
        for name, value in ({"Connection": "close"} | headers).items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
