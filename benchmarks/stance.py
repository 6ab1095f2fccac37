"""Precision and recall of the negation and hedging flags, on a model-labelled sample.

    python benchmarks/stance.py [--corpus DIR] [--labels FILE]

The default is the held-out sample. It prints only totals, so that the sample stays unseen.
"""

import argparse
import json
import math
from pathlib import Path

from gutbrain.corpus.division import held_out_documents
from gutbrain.corpus.layout import corpus_folder
from gutbrain.document import Relation
from gutbrain.graph.derivation import evidence
from gutbrain.text.sentences import Sentences

LABELS = Path(__file__).parent / "labels" / "stance_held_out.jsonl"


def share(hits: int, total: int) -> str:
    """With its 95% Wilson interval."""
    if not total:
        return "none"
    centre = (hits + 1.92) / (total + 3.84)
    half = 1.96 * math.sqrt(hits * (total - hits) / total + 0.96) / (total + 3.84)
    return f"{hits / total:.2f} ({centre - half:.2f} to {centre + half:.2f}), {hits}/{total}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--labels", type=Path, default=LABELS)
    options = parser.parse_args()
    items = [json.loads(line) for line in options.labels.read_text(encoding="utf-8").splitlines()]
    folder = corpus_folder(options.corpus)
    documents = {d.id: d for d in held_out_documents(folder, {item["pmid"] for item in items})}
    for item in items:
        document = documents[item["pmid"]]
        subject, object_ = (
            document.mention(item["location"], item[f"{end}_start"], item[f"{end}_end"], "")
            for end in ("subject", "object")
        )
        relation = Relation(subject, item["predicate"], object_)
        item["found"] = evidence(Sentences(document), relation).stance._asdict()
    print("| Flag | Stratum | Items | Precision | Recall |\n|---|---|---|---|---|")
    for flag in ("negated", "hedged"):
        for stratum in ("all", *dict.fromkeys(item["stratum"] for item in items)):
            some = [item for item in items if stratum in ("all", item["stratum"])]
            hits = sum(item[flag] and item["found"][flag] for item in some)
            found, true = sum(i["found"][flag] for i in some), sum(i[flag] for i in some)
            cells = flag, stratum, len(some), share(hits, found), share(hits, true)
            print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main()
