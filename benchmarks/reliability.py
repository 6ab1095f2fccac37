"""What a confidence means: the model's evidence beside the experts' annotations.

    python benchmarks/reliability.py [--corpus DIR] [--gold FILE] [--model M]

It reads the validation split, or the annotated FILE. A row is confirmed if the experts relate the
same two concepts by the same predicate in that abstract, and exact if they chose the same spans.
"""

import argparse
import random
import tempfile
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import quantiles

from gutbrain import load
from gutbrain.corpus.division import held_out_documents
from gutbrain.corpus.layout import corpus_folder
from gutbrain.corpus.splits import validation_pmids
from gutbrain.formats import organisers
from gutbrain.graph import Filter, Graph, build
from gutbrain.graph.query import Row
from gutbrain.model import Manifest
from gutbrain.pipeline.loading import PACKAGED_FOLDER

BANDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
CLAIM = ("pmid", "claim")
SPANS = (
    *("pmid", "predicate"),
    *(f"{end}_{part}" for end in ("subject", "object") for part in ("location", "start", "end")),
)


def keys(rows: Sequence[Row], fields: Sequence[str]) -> list[tuple[object, ...]]:
    return [tuple(row[field] for field in fields) for row in rows]


def share(rows: Sequence[Row], truth: Sequence[Row], fields: Sequence[str]) -> str:
    """With a 95% interval from resampling abstracts, whose rows are far from independent."""
    true = set(keys(truth, fields))
    by_paper: dict[object, list[bool]] = {}
    for key in keys(rows, fields):
        by_paper.setdefault(key[0], []).append(key in true)
    if not (counts := [(sum(hits), len(hits)) for hits in by_paper.values()]):
        return "none"
    draw = random.Random(0)
    samples = [counts, *(draw.choices(counts, k=len(counts)) for _ in range(1000))]
    shares = [sum(hit for hit, _ in sample) / sum(n for _, n in sample) for sample in samples]
    low, *_, high = quantiles(shares, n=40)
    return f"{shares[0]:.0%} ({100 * low:.0f} to {100 * high:.0f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--corpus", "--gold", "--model"):
        parser.add_argument(option, type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not (gold := arguments.gold):
            documents = held_out_documents(corpus_folder(arguments.corpus), validation_pmids())
            if Manifest.load(arguments.model or PACKAGED_FOLDER).has_learned(documents):
                parser.error("the model has learned the validation split: give --model or --gold")
            with (gold := Path(folder, "gold.json")).open("w", encoding="utf-8") as stream:
                organisers.write_annotated(documents, stream)
        experts, model = Path(folder, "experts.db"), Path(folder, "model.db")
        papers = build(gold, experts).imported
        extractor = load(arguments.model, links=False)
        build(gold, model, extractor=extractor, reannotate=True, min_confidence=BANDS[0])
        truth, found = (Graph(path).rows("evidence", Filter()) for path in (experts, model))
    claims = list({(row["pmid"], row["claim"]): row for row in truth}.values())
    print(f"{papers} abstracts, in which the experts find {len(claims)} claims\n")
    print("| Confidence | Rows | Confirmed | Exact | From here up: confirmed | Claims found |")
    print("|---|---|---|---|---|---|")
    for low, high in pairwise(BANDS):
        above = [row for row in found if row["confidence"] >= low]
        band = [row for row in above if row["confidence"] < high or high == 1]
        figures = share(band, truth, CLAIM), share(band, truth, SPANS), share(above, truth, CLAIM)
        cells = f"{low} to {high}", len(band), *figures, share(claims, above, CLAIM)
        print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main()
