"""Time and peak memory of each command and of the Python interface, by the size of the input.

    python benchmarks/interfaces.py [--sizes 1 40 16000 long] [--rows REGEX] [--no-model]

The abstracts are those of the training tiers, repeated as needed with a sentence added that makes
each text distinct. `long` is one text of 50,000 words. The model annotates each source abstract
once, and the rows that need no model get those annotations, repeated likewise.

Each cell is one run of a fresh process, start-up included. Needs a Unix, and for wall time a quiet
machine. Exits 1 if `gutbrain --help` takes 0.3 s.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from urllib.parse import parse_qs
from xml.sax.saxutils import escape

from gutbrain.corpus.layout import corpus_folder, tier_files

MOST_HELP_SECONDS = 0.3
LONG_WORDS = 50_000

# A row is a command line, or Python after `import gutbrain`. It runs in the folder that `prepare`
# fills, and writes to out/.
WITH_MODEL = {
    "run": "run articles.json -o out/a.json",
    "run to JSON Lines": "run articles.json -o out/a.jsonl",
    "graph build": "graph build articles.json -o out/a.db",
    "submit": "submit articles.json --team t --run 1 -o out",
    "Python: load, frame": "gutbrain.frame(gutbrain.load()(gutbrain.read('articles.json')))",
}
#: The processor time of these is the command's own: the part that more workers do not shorten.
WITH_CLUSTER = {
    f"{name} --scheduler": WITH_MODEL[name] + " --scheduler {scheduler}"
    for name in ("run", "graph build")
}
WITHOUT_MODEL = {
    "run, all resumed": "run articles.json -o ours.jsonl",
    "corpus convert": "corpus convert articles.json -o out/a.csv",
    "fetch-pubmed": "fetch-pubmed --pmids pmids.txt --no-label --eutils-url {eutils} -o out/a.json",
    "evaluate": "evaluate ours.json --gold other.json --json",
    "evaluate --against": "evaluate ours.json --gold other.json --against other.json --json",
    "ensemble merge": "ensemble merge ours.json other.json --how union -o out/a.json",
    "submit predictions": "submit ours.json --from predictions --team t --run 1 -o out",
    "validate": "validate t_GutBrainIE_2025.zip --articles articles.json",
    "graph build, annotated": "graph build ours.jsonl -o out/a.db",
    "graph build, unchanged": "graph build articles.json -o graph.db",
    "graph query, a concept": "graph query graph.db 'gut microbiota' --claims --json",
    "graph query, all": "graph query graph.db --json",
    "graph findings": "graph findings graph.db --json",
    "graph export, CSV": "graph export graph.db -o out/a.csv",
    "graph export, GraphML": "graph export graph.db -o out/a.graphml",
    "graph export, Turtle": "graph export graph.db -o out/a.ttl",
    "Python: read": "sum(1 for _ in gutbrain.read('articles.json'))",
    "Python: Graph.claims": "import gutbrain.graph; gutbrain.graph.Graph('graph.db').claims()",
    "Python: Graph.evidence": "import gutbrain.graph; gutbrain.graph.Graph('graph.db').evidence()",
}


def prepare(folder: Path, size: str, corpus: Path, sources: int) -> None:
    """Write the inputs of all the rows, unless an earlier run left them."""
    import gutbrain
    from gutbrain.formats import jsonl, organisers

    if (folder / "ready").exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "xml").mkdir(parents=True)
    # Even the smallest store must have the concept that a row asks for.
    documents = sorted(
        gutbrain.read(tier_files(corpus).values()), key=lambda d: "gut microbiota" not in d.title
    )
    if size == "long":
        words = " ".join(document.abstract for document in documents).split()
        documents = [gutbrain.Document("1", "A long text.", " ".join(words[:LONG_WORDS]))]
    count = 1 if size == "long" else int(size)
    extractor = gutbrain.load()
    annotated = [result.document for result in extractor(documents[: min(count, sources)])]
    documents = [
        replace(d, id=str(n), abstract=f"{d.abstract} This is record {n}.")
        for n, d in enumerate(islice(cycle(annotated), count), 1)
    ]
    ours = [gutbrain.Extraction(d, extractor.thresholds) for d in documents]
    stricter = {name: (1 + 3 * least) / 4 for name, least in extractor.thresholds.items()}
    other = [gutbrain.Extraction(d, stricter) for d in documents]
    for name, write in {
        "articles.json": lambda to: organisers.write_articles(documents, to),
        "ours.json": lambda to: organisers.write_results(ours, "all", to),
        "other.json": lambda to: organisers.write_results(other, "all", to),
        "ours.jsonl": lambda to: jsonl.write_results(ours, "all", to, model=extractor.fingerprint),
        "pmids.txt": lambda to: to.writelines(f"{d.id}\n" for d in documents),
    }.items():
        with (folder / name).open("w", encoding="utf-8") as stream:
            write(stream)
    for d in documents:
        (folder / "xml" / d.id).write_text(
            f"<PubmedArticle><MedlineCitation><PMID>{d.id}</PMID><Article><ArticleTitle>"
            f"{escape(d.title)}</ArticleTitle><Abstract><AbstractText>{escape(d.abstract)}"
            "</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>",
            encoding="utf-8",
        )
    measure("graph build ours.jsonl -o graph.db", folder)
    measure("submit ours.json --from predictions --team t --run 1 -o .", folder)
    (folder / "ready").touch()


@contextmanager
def efetch(folder: Path) -> Iterator[str]:
    """The address of a stand-in for PubMed on loopback. The client still keeps NCBI's pace."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
            records = ((folder / "xml" / pmid).read_bytes() for pmid in form["id"][0].split(","))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"<PubmedArticleSet>%s</PubmedArticleSet>" % b"".join(records))

        def log_message(self, *_: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def measure(row: str, folder: Path) -> tuple[float, float, float]:
    """Seconds of wall time and of processor time, and peak megabytes."""
    is_python = "(" in row and "gutbrain." in row
    call = ["-c", f"import gutbrain; {row}"] if is_python else ["-m", "gutbrain", *shlex.split(row)]
    shutil.rmtree(folder / "out", ignore_errors=True)
    with tempfile.TemporaryFile("w+") as notices:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *call], cwd=folder, stdout=subprocess.DEVNULL, stderr=notices
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if status:
            notices.seek(0)
            sys.exit(f"{row}: {notices.read()}")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return wall, usage.ru_utime + usage.ru_stime, peak


def cell(wall: float, processor: float, peak: float) -> str:
    return f"{wall:.2f} s, {processor:.2f} s, {peak:,.0f} MB"


def report(arguments: argparse.Namespace, root: Path) -> bool:
    """Print the table, and return whether `--help` is quick enough."""
    corpus = corpus_folder(arguments.corpus).resolve()
    rows = {} if arguments.no_model else WITH_MODEL | (WITH_CLUSTER if arguments.scheduler else {})
    rows = {n: row for n, row in (rows | WITHOUT_MODEL).items() if re.search(arguments.rows, n)}
    # In another process, since a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1) as pool:
        for size in arguments.sizes:
            pool.submit(prepare, root / size, size, corpus, arguments.sources).result()
    print("Wall time, processor time, peak memory.\n")
    print(f"| | {' | '.join(arguments.sizes)} |\n|---{'|---' * len(arguments.sizes)}|")
    for name, row in rows.items():
        print(f"| {name} |", end="", flush=True)
        for size in arguments.sizes:
            with efetch(root / size) as url:
                line = row.format(eutils=url, scheduler=arguments.scheduler)
                print(f" {cell(*measure(line, root / size))} |", end="", flush=True)
        print()
    print(
        "\ncorpus stats:",
        cell(*measure(shlex.join(["corpus", "stats", "--corpus", str(corpus)]), root)),
    )
    helped = [
        median(column) for column in zip(*(measure("--help", root) for _ in range(5)), strict=True)
    ]
    print("--help, the median of five:", cell(*helped))
    return helped[0] < MOST_HELP_SECONDS


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--corpus", type=Path, help="by default $GUTBRAIN_CORPUS")
    parser.add_argument("--sizes", nargs="+", default=["1", "40", "16000", "long"])
    parser.add_argument("--rows", default="", help="only those whose name matches this")
    parser.add_argument("--no-model", action="store_true", help="omit the rows that run the model")
    parser.add_argument("--sources", type=int, default=16_000, help="the most source abstracts")
    parser.add_argument("--scheduler", help="add rows for this Dask scheduler")
    parser.add_argument("--keep", type=Path, help="keep the inputs here, for the same model's runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        return int(not report(arguments, (arguments.keep or Path(scratch)).resolve()))


if __name__ == "__main__":
    sys.exit(main())
