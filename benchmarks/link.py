"""The time and memory of `gutbrain link`, over a whole store and around single concepts.

    python benchmarks/link.py DB [--large]

DB is a store of the corpus's abstracts; it is not changed. Exits 1 past 3 minutes or 2 GB, or past
10 s around a concept. --large lifts the limits of time, for a store from `graph.py --large`.
"""

import argparse
import json
import os
import subprocess
import sys
import time

CONCEPTS = ("Akkermansia", "butyrate", "depression", "Parkinson's disease")
MOST_SECONDS, MOST_SECONDS_AROUND, MOST_MEGABYTES = 180, 10, 2048


def measure(*arguments: str) -> tuple[int, float, float, float]:
    """Hypotheses, seconds, seconds of processor time, and peak megabytes."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "gutbrain", "link", *arguments, "--json", "--no-save"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        found = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    seconds = time.perf_counter() - started
    return len(found), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("--large", action="store_true")
    arguments = parser.parse_args()
    print("| Around | Hypotheses | Seconds | Processor seconds | Peak MB |\n|---|---|---|---|---|")
    failed = False
    for concept in (*CONCEPTS, None):
        found, seconds, used, megabytes = measure(arguments.store, *filter(None, [concept]))
        print(f"| {concept or 'all'} | {found} | {seconds:.1f} | {used:.1f} | {megabytes:.0f} |")
        slow = seconds > (MOST_SECONDS_AROUND if concept else MOST_SECONDS)
        failed |= megabytes > MOST_MEGABYTES or (slow and not arguments.large)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
