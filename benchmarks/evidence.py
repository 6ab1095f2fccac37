"""ECRG's evidence rules against the annotators' evidence in DocRED's format.

Usage: python benchmarks/evidence.py dev_revised.json [test_revised.json ...]

A unit is one sentence of one labelled relation, as in DocRED's own scorer. Relations with no
labelled evidence are left out. The baseline takes every sentence that mentions either entity.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from gutbrain.relations.evidence import EvidenceRules


def tally(path):
    """By rule: the relations, and the sentences found, labelled, and both."""
    counts = defaultdict(Counter)
    for document in json.loads(Path(path).read_bytes()):
        entities = [{mention["sent_id"] for mention in entity} for entity in document["vertexSet"]]
        rules = EvidenceRules(entities)
        for label in document["labels"]:
            if labelled := set(label["evidence"]):
                rule, chosen = rules(label["h"], label["t"])
                either = entities[label["h"]] | entities[label["t"]]
                for name, found in {"baseline": either, "all rules": chosen, rule: chosen}.items():
                    both = len(labelled.intersection(found))
                    counts[name].update(
                        relations=1, found=len(found), labelled=len(labelled), both=both
                    )
    return counts


if __name__ == "__main__":
    for path in sys.argv[1:] or sys.exit(__doc__):
        print(f"{path}\n{'rule':<16}relations  precision  recall     F1")
        for rule, n in sorted(tally(path).items(), key=lambda row: -row[1]["relations"]):
            precision, recall = 100 * n["both"] / n["found"], 100 * n["both"] / n["labelled"]
            f1 = 200 * n["both"] / (n["found"] + n["labelled"])
            print(f"{rule:<16}{n['relations']:>9}{precision:>11.2f}{recall:>8.2f}{f1:>7.2f}")
