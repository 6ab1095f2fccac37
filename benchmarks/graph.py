"""What `graph build` costs beyond `run`, and how fast a store of 100,000 abstracts answers.

    python benchmarks/graph.py ARTICLES... [--store DB] [--large KEPT.db]

The large store is made by copying the rows of the ARTICLES' store, or of DB, which skips the
first part. With --large it is kept, and used again. Exits 1 if building costs 15% more than `run`,
or if a query takes 100 ms.
"""

import argparse
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from gutbrain.files import replacing
from gutbrain.graph import Filter, Graph
from gutbrain.graph.store import writing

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


def enlarge(small: Path, large: Path) -> None:
    """Copy each paper under new PMIDs, unless `large` exists already.

    An unlinked concept that only one paper has is new in each copy, so that there are as many rare
    concepts and claims as in a real store. The others stay the same, and get all the evidence.
    """
    if large.exists():
        return
    with replacing(large) as scratch:
        shutil.copy(small, scratch)
        with writing(scratch) as database:
            database.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF;"
                "PRAGMA cache_size = -1000000;"
            )
            _replicate(database)
            database.execute("PRAGMA journal_mode = WAL")


def _replicate(database: sqlite3.Connection) -> None:
    copies = PAPERS // database.execute("SELECT count(*) FROM papers").fetchone()[0]
    database.executescript(
        f"""
        CREATE TEMP TABLE copies AS WITH c (n) AS (
            VALUES (1) UNION ALL SELECT n + 1 FROM c WHERE n < {copies}
        ) SELECT n FROM c;
        CREATE TEMP TABLE rare (id TEXT PRIMARY KEY);
        INSERT INTO rare SELECT id FROM concepts WHERE uri IS NULL AND papers <= 1;
        INSERT INTO rare SELECT id FROM claims WHERE subject IN rare OR object IN rare;
        UPDATE concepts SET papers = papers * {copies + 1} WHERE id NOT IN rare;
        UPDATE years SET papers = papers * {copies + 1} WHERE concept NOT IN rare;
        """
    )
    ids = ("id", "concept", "claim", "subject", "object", "taxon", "disorder")
    changed = {name: f"iif({name} IN rare, n || '-' || {name}, {name})" for name in ids}
    changed |= {"pmid": "n || '-' || pmid", "place": "NULL", "doi": "NULL"}
    tables = dict.fromkeys(("papers", "annotations", "mentions", "evidence", "votes", "findings"))
    tables |= {"concepts": "id", "claims": "id", "names": "concept", "years": "concept"}
    for table, key in tables.items():
        names = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
        database.execute(
            f"INSERT INTO {table} SELECT {', '.join(changed.get(name, name) for name in names)} "
            f"FROM copies CROSS JOIN {table} WHERE {f'{key} IN rare' if key else 'true'}"
        )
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
    parser.add_argument("--large", type=Path)
    arguments = parser.parse_args()
    if bool(arguments.articles) == bool(arguments.store):
        parser.error("give either ARTICLES or --store")
    overhead = 0.0
    with tempfile.TemporaryDirectory() as folder:
        store = arguments.store or Path(folder, "graph.db")
        if not arguments.store:
            run = seconds("run", *arguments.articles, "-o", Path(folder, "run.json"))
            built = seconds("graph", "build", *arguments.articles, "--reannotate", "-o", store)
            overhead = built / run - 1
            print(f"run: {run:.1f} s; graph build: {built:.1f} s; {overhead:+.1%}\n")
        enlarge(store, large := arguments.large or Path(folder, "large.db"))
        graph = Graph(large)
        print(graph.counts(), f"{large.stat().st_size / 2**20:,.0f} MB\n")
        slowest = max(query_times(graph))
    return int(overhead >= MOST_OVERHEAD or slowest >= MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
