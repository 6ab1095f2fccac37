"""Speed and peak memory of the PubMed XML reader, on copies of the records in a sample.

    python benchmarks/pubmed_xml.py efetch_two_one_without_abstract.xml

Exits 1 below 2,000 records a second, or if ten times the records take over 10% more memory.
"""

import argparse
import re
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path

from gutbrain.formats import pubmed_xml

SIZES = (3_000, 30_000)
LEAST_RATE = 2_000
MOST_GROWTH = 1.1


def write_copies(sample: Path, count: int, path: Path) -> None:
    records = re.findall(rb"<PubmedArticle>.*?</PubmedArticle>", sample.read_bytes(), re.DOTALL)
    with path.open("wb") as stream:
        stream.write(b"<PubmedArticleSet>")
        for pmid, record in zip(range(1, count + 1), cycle(records)):
            stream.write(re.sub(rb">\d+</PMID>", b">%d</PMID>" % pmid, record, count=1))
        stream.write(b"</PubmedArticleSet>")


def measure(path: Path) -> tuple[int, float, float]:
    """Records, seconds, and this process's peak memory in MB."""
    started = time.perf_counter()
    with path.open("rb") as stream:
        count = sum(1 for _ in pubmed_xml.read(stream, path.name))
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return count, seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample", type=Path, help="a reply of efetch")
    sample = parser.parse_args().sample
    rates, peaks = [], []
    print("| Records | File, MB | Records/s | Peak memory, MB |\n|---|---|---|---|")
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "copies.xml")
            write_copies(sample, size, path)
            # A new process for each size, since a peak never falls.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                count, seconds, peak = pool.submit(measure, path).result()
            megabytes = path.stat().st_size / 2**20
        if count != size:
            sys.exit(f"read {count} of {size} records")
        rates.append(count / seconds)
        peaks.append(peak)
        print(f"| {count:,} | {megabytes:.0f} | {rates[-1]:,.0f} | {peak:.1f} |")
    return int(min(rates) < LEAST_RATE or peaks[-1] > MOST_GROWTH * peaks[0])


if __name__ == "__main__":
    sys.exit(main())
