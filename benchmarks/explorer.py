"""How fast `gutbrain serve` answers over HTTP, and whether it errs while a build runs.

    python benchmarks/explorer.py DB [--large KEPT.db] [--abstracts N] [--only PART]

Pages are timed on 100,000 abstracts, copied from those of DB as in `graph.py`. With --large that
store is kept, and used again. Exits 1 if a page takes 200 ms, if annotating an abstract takes
250 ms, or if any of 20 clients gets an error during a build.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

import httpx
from graph import enlarge

from gutbrain.graph import Filter, Graph, store

PAGE_SECONDS, ABSTRACT_SECONDS = 0.2, 0.25
CLIENTS = 20
WORDS = 50_000
GUTBRAIN = [sys.executable, "-m", "gutbrain"]


@contextmanager
def serving(path: Path) -> Iterator[httpx.Client]:
    started = time.perf_counter()
    command = [*GUTBRAIN, "serve", str(path), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            address = next(
                found for line in server.stderr if (found := re.search(r"http\S+", line))
            )
            print(f"\nServing {path.name} after {time.perf_counter() - started:.1f} s.\n")
            with httpx.Client(base_url=address[0], timeout=600, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def addresses(graph: Graph) -> list[str]:
    """Every page, on the concept, the claim and the cell that have the most behind them."""
    [claim] = graph.rows("claims", Filter(limit=1))
    [evidence] = graph.rows("evidence", Filter(claim=claim["claim"], limit=1))
    return [
        "/",
        "/?kind=any&host=any&site=any",
        "/?rank=genus&source=reviews",
        "/findings?taxon=Faecalibacterium&disorder=PD&source=reviews",
        "/findings?disorder=PD",
        "/search?q=a",
        "/search?q=gut+microbiota",
        "/search?q=akermansia",
        "/api/search?q=m&limit=8",
        "/api/search?q=akk&limit=8",
        "/concept?id=Akkermansia",
        "/concept?id=Parkinson's+disease",
        "/concept?id=gut+microbiota",
        "/concept?id=gut+microbiota&year_from=2020&reviews=false&offset=300",
        f"/claim?id={claim['claim']}",
        f"/claim?id={claim['claim']}&stance=for&offset=150",
        "/papers?concept=gut+microbiota",
        f"/paper?pmid={evidence['pmid']}",
        "/hypotheses",
        "/verdicts",
    ]


def timed(client: httpx.Client, address: str, body: Any = None) -> float:
    started = time.perf_counter()
    client.request("GET" if body is None else "POST", address, json=body).raise_for_status()
    return time.perf_counter() - started


def pages(graph: Graph) -> bool:
    print(graph.counts())
    slowest = 0.0
    with serving(graph.path) as client:
        print("| Address | First, ms | Median of the next five, ms |\n|---|---|---|")
        for address in addresses(graph):
            first, *rest = (timed(client, address) for _ in range(6))
            slowest = max(slowest, median(rest))
            print(f"| `{address}` | {first * 1000:.0f} | {median(rest) * 1000:.0f} |")
        started = time.perf_counter()
        with client.stream("GET", "/api/evidence.csv?concept=gut+microbiota") as answer:
            arrivals = [(time.perf_counter() - started, len(part)) for part in answer.iter_raw()]
        print(
            f"\nAll evidence on gut microbiota as CSV, {sum(n for _, n in arrivals) / 1e6:.0f} MB: "
            f"starts after {arrivals[0][0]:.2f} s, and ends after {arrivals[-1][0]:.1f} s."
        )
    return slowest < PAGE_SECONDS


def abstracts(path: Path) -> list[dict[str, str]]:
    with store.reading(path) as database:
        return [*map(dict, database.execute("SELECT title, abstract FROM papers ORDER BY pmid"))]


def annotation(path: Path, many: int) -> bool:
    texts = abstracts(path)
    words = cycle(word for text in texts for word in text["abstract"].split())
    with serving(path) as client:
        singles = [timed(client, "/api/annotate", {"documents": [text]}) for text in texts[:40]]
        print(
            f"One abstract: {singles[0] * 1000:.0f} ms for the first; of 40, a median of "
            f"{median(singles) * 1000:.0f} ms and at most {max(singles) * 1000:.0f} ms."
        )
        for count in (40, many):
            seconds = timed(client, "/api/annotate", {"documents": [*islice(cycle(texts), count)]})
            print(f"{count:,} in one request: {seconds:.1f} s, or {count / seconds:.1f} a second.")
        seconds = timed(client, "/api/annotate", {"text": " ".join(islice(words, WORDS))})
        print(f"One text of {WORDS:,} words: {seconds:.1f} s.")
    return median(singles) < ABSTRACT_SECONDS


def during_a_build(path: Path) -> bool:
    """Another threshold makes the build write every paper again. One client gives verdicts."""
    graph = Graph(path)
    reads = [(address, None) for address in addresses(graph)]
    reads.append(("/api/annotate", {"documents": abstracts(path)[:1]}))
    [row] = graph.rows("evidence", Filter(limit=1))
    key = {"pmid": row["pmid"], "piece": row["piece"]}
    writes = [("/api/verdicts", key | {"verdict": verdict}) for verdict in ("accepted", None)]
    threshold = str(graph.settings.min_confidence * 0.9)

    def visit(number: int) -> Counter[str]:
        outcomes = Counter[str]()
        for address, body in islice(cycle(reads if number else writes), 2 * number, None):
            if build.poll() is not None:
                break
            try:
                timed(client, address, body)
                outcomes["answers"] += 1
            except httpx.HTTPError as error:
                outcomes[f"error: {error}"] += 1
        return outcomes

    command = [*GUTBRAIN, "graph", "build", "-o", str(path), "--min-confidence", threshold]
    with serving(path) as client, subprocess.Popen(command) as build:
        outcomes = sum(ThreadPoolExecutor(CLIENTS).map(visit, range(CLIENTS)), Counter[str]())
    print(f"{CLIENTS} clients during a build, which exits {build.returncode}: {dict(outcomes)}")
    return build.returncode == 0 and list(outcomes) == ["answers"]


def main() -> int:
    parts = ("pages", "annotation", "build")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path, metavar="DB")
    parser.add_argument("--large", type=Path)
    parser.add_argument("--abstracts", type=int, default=500, metavar="N")
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()
    chosen, met = arguments.only or parts, []
    with tempfile.TemporaryDirectory() as folder:
        small = Path(shutil.copy(arguments.store, Path(folder, "small.db")))
        if "pages" in chosen:
            enlarge(small, large := arguments.large or Path(folder, "large.db"))
            met.append(pages(Graph(large)))
        if "annotation" in chosen:
            met.append(annotation(small, arguments.abstracts))
        if "build" in chosen:
            met.append(during_a_build(small))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
