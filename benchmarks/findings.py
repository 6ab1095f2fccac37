"""How right the findings are on the labelled samples, and what they add to `graph build`.

    python benchmarks/findings.py [--corpus DIR] [--only held_out|development|cost]

It prints totals only, so that the held-out sample stays unread.
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import gutbrain
from gutbrain.corpus.division import held_out_documents
from gutbrain.corpus.layout import corpus_folder, tier_files
from gutbrain.findings.disorders import group_named
from gutbrain.findings.extract import find
from gutbrain.graph import Graph, build
from gutbrain.linking.strict import StrictLinker
from gutbrain.linking.terms import normalised
from gutbrain.task.scoring import Counts
from gutbrain.task.significance import intervals

LABELS = Path(__file__).parent / "labels"
WHOLE = ("taxon", "disorder", "direction", "host")
#: What is scored: which rows, and which of their fields must all be right.
MEASURES = {
    "case-control, with a direction": (lambda row: row["direction"], WHOLE),
    "  and the site too": (lambda row: row["direction"], (*WHOLE, "site")),
    "  without the host": (lambda row: row["direction"], WHOLE[:3]),
    "  without the disorder": (lambda row: row["direction"], ("taxon", "direction", "host")),
    "  taxon and direction only": (lambda row: row["direction"], ("taxon", "direction")),
    "case-control, all": (lambda row: row["kind"] == "case-control", WHOLE),
    "other kinds (taxon, kind)": (lambda row: row["kind"] != "case-control", ("taxon", "kind")),
}


def taxon_key(name, linker):
    known = linker.taxon(name)
    return known.id if known else normalised(name).removesuffix(" group")


def disorder_key(name):
    group = group_named(name)
    return normalised(group.name if group else name)


def labelled_rows(labels, linker):
    """One abstract's findings, and the disorder that each of its names stands for."""
    rows = [row for row in labels if row["kind"] and row["taxon"] and row["disorder"]]
    names = {
        disorder_key(name): disorder_key(row["disorder"])
        for row in rows
        for name in row["disorder_names"]
    }
    rows = [
        row | {"taxon": taxon_key(row["taxon"], linker), "disorder": disorder_key(row["disorder"])}
        for row in rows
    ]
    return rows, names | {row["disorder"]: row["disorder"] for row in rows}


def found_rows(document, linker, names):
    for finding in find(document, linker.concepts(document), linker):
        taxon, disorder = finding.taxon, disorder_key(finding.disorder.name)
        yield {
            "taxon": taxon.id if taxon.rank else taxon_key(taxon.name, linker),
            "disorder": names.get(disorder, disorder),
            **{name: getattr(finding, name) for name in ("direction", "kind", "host", "site")},
        }


def read_labels(name):
    labels = defaultdict(list)
    for row in map(json.loads, (LABELS / name).read_text("utf-8").splitlines()):
        labels[row["pmid"]].append(row)
    return labels


def held_out(corpus, linker):
    """Every abstract counts, so a finding in one with no labelled row is a false one."""
    files = [next(corpus.rglob(f"articles_{split}.json"), None) for split in ("dev", "test")]
    if None in files:
        print(f"Held-out sample: not scored, since {corpus} lacks the dev or the test articles.")
        return
    print("Held-out sample: the dev and test abstracts.")
    scores(gutbrain.read(files), read_labels("findings_held_out.jsonl"), linker)


def development(corpus, linker):
    print("Development sample: the rules were tuned on it, and the entity model trained on it.")
    labels = read_labels("findings.jsonl")
    scores(held_out_documents(corpus, labels), labels, linker)


def scores(documents, labels, linker):
    texts = (replace(document, mentions=(), relations=()) for document in documents)
    pairs = {}
    for result in gutbrain.load(links=False)(texts):
        truth, names = labelled_rows(labels[result.document.id], linker)
        pairs[result.document.id] = [*found_rows(result.accepted("ner"), linker, names)], truth

    print(f"{len(pairs)} abstracts, end to end. Distinct rows; 95% intervals over abstracts.")
    for name, (wanted, fields) in MEASURES.items():
        counts = {}
        for pmid, sides in pairs.items():
            found, true = ({tuple(r[f] for f in fields) for r in s if wanted(r)} for s in sides)
            counts[pmid] = Counts(len(found & true), len(found), len(true))
        total = Counts(*map(sum, zip(*(vars(c).values() for c in counts.values()), strict=True)))
        bounds = intervals(SimpleNamespace(abstracts=counts))
        print(
            "{:32} precision {:.3f} ({:.2f} to {:.2f})  recall {:.3f} ({:.2f} to {:.2f})".format(
                name,
                *(total.precision, *bounds["micro_precision"]),
                *(total.recall, *bounds["micro_recall"]),
            ),
            f" {total.correct} right of {total.predicted} found, {total.gold} labelled",
        )


def seconds(documents, linker):
    linked = [(document, linker.concepts(document)) for document in documents]
    started = time.process_time()
    for document, concepts in linked:
        find(document, concepts, linker)
    return time.process_time() - started


def repeated(document, times):
    size = len(document.abstract) + 1
    mentions = (
        replace(m, start=m.start + size * copy, end=m.end + size * copy)
        for copy in range(times)
        for m in document.mentions
        if m.location == "abstract"
    )
    abstract = f"{document.abstract} " * times
    return replace(document, abstract=abstract, mentions=tuple(mentions), relations=())


def cost(corpus, linker):
    """In processor time, on the Platinum and Gold abstracts."""
    files = list(tier_files(corpus).values())[:2]
    extractor = gutbrain.load(links=False)
    with tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        build(files, Path(folder, "graph.db"), extractor=extractor, reannotate=True)
        whole = time.process_time() - started
        graph = Graph(Path(folder, "graph.db"))
        documents = [graph.document(article.id) for article in gutbrain.read(files)]
    spent = seconds(documents, linker)
    added = spent / (whole - spent)
    print(f"{1000 * spent / len(documents):.2f} ms an abstract, which adds {added:.1%} to a build")

    richest = max(documents, key=lambda d: sum(m.label == "bacteria" for m in d.mentions))
    short, long = (seconds([repeated(richest, times)], linker) for times in (40, 400))
    print(f"A text 10 times as long takes {long / short:.1f} times as long")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--corpus", type=Path)
    parts = {part.__name__: part for part in (held_out, development, cost)}
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    corpus, linker = corpus_folder(arguments.corpus), StrictLinker()
    for name in [arguments.only] if arguments.only else parts:
        parts[name](corpus, linker)


if __name__ == "__main__":
    main()
