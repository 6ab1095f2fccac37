"""What `graph build` costs beyond `run`, and how fast a store of 100,000 abstracts answers.

    python benchmarks/graph.py ARTICLES... [--store DB]

The large store is made by copying the rows of the ARTICLES' store, or of DB, which skips the
first part. Exits 1 if building costs 15% more than `run`, or if a query takes 100 ms.
"""

import argparse
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from gutbrain.graph import Filter, Graph

PAPERS = 100_000
MOST_OVERHEAD = 0.15
MOST_SECONDS = 0.1
#: A screenful, as on a terminal or a page.
ROWS = 30
#: The last has the most evidence of all concepts.
CONCEPTS = ("Akkermansia", "depression", "Parkinson's disease", "gut microbiota")


def seconds(*arguments: object) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "gutbrain", *map(str, arguments)], check=True)
    return time.perf_counter() - started


def replicate(path: Path) -> None:
    """Copy each paper under new PMIDs. The concepts stay the same, and so get all the evidence."""
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -500000;")
        (count,) = database.execute("SELECT count(*) FROM papers").fetchone()
        database.execute("CREATE TEMP TABLE copies (n)")
        database.executemany("INSERT INTO copies VALUES (?)", zip(range(PAPERS // count)))
        for table in ("papers", "annotations", "mentions", "evidence", "votes", "findings"):
            names = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            changed = {"pmid": "n || '-' || pmid", "place": "NULL", "doi": "NULL"}
            columns = ", ".join(changed.get(name, name) for name in names)
            database.execute(f"INSERT INTO {table} SELECT {columns} FROM copies CROSS JOIN {table}")
        database.execute(
            "INSERT INTO paper_text (rowid, title, abstract) SELECT place, title, abstract "
            "FROM papers WHERE place > (SELECT max(rowid) FROM paper_text)"
        )


def query_times(graph: Graph) -> list[float]:
    """Each is the median of five, and includes opening the store."""
    print(f"| Concept | Rows of | First {ROWS}, ms | All, ms | All, rows |\n|---|---|---|---|---|")
    medians = []
    for concept in CONCEPTS:
        for kind in ("claims", "evidence"):
            times = []
            for limit in (*[ROWS] * 5, None):
                started = time.perf_counter()
                rows = len(graph.rows(kind, Filter(concept=concept, limit=limit)))
                times.append(time.perf_counter() - started)
            medians.append(median(times[:-1]))
            first, whole = f"{medians[-1] * 1000:.0f}", f"{times[-1] * 1000:.0f}"
            print(f"| {concept} | {kind} | {first} | {whole} | {rows:,} |")
    return medians


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path, nargs="*")
    parser.add_argument("--store", type=Path)
    arguments = parser.parse_args()
    if bool(arguments.articles) == bool(arguments.store):
        parser.error("give either ARTICLES or --store")
    overhead = 0.0
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder, "graph.db")
        if arguments.store:
            shutil.copy(arguments.store, store)
        else:
            run = seconds("run", *arguments.articles, "-o", Path(folder, "run.json"))
            built = seconds("graph", "build", *arguments.articles, "--reannotate", "-o", store)
            overhead = built / run - 1
            print(f"run: {run:.1f} s; graph build: {built:.1f} s; {overhead:+.1%}\n")
        replicate(store)
        graph = Graph(store)
        print(graph.counts(), f"{store.stat().st_size / 2**20:,.0f} MB\n")
        slowest = max(query_times(graph))
    return int(overhead >= MOST_OVERHEAD or slowest >= MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
