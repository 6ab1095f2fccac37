"""Concept linking: accuracy under the task's policy, precision under the graph's, and cost.

python benchmarks/linking.py folds INVENTORY_2026       five folds of the linked training tiers
python benchmarks/linking.py threshold INVENTORY_2026 MODEL   c-re on the validation split
python benchmarks/linking.py dev                        the final figures
python benchmarks/linking.py sample                     draw the graph's links, to be labelled
python benchmarks/linking.py graph                      score the labelled sample
python benchmarks/linking.py cost                       time and memory

GUTBRAIN_CORPUS names the corpus. INVENTORY_2026 is the folder that `build-indexes` takes.
"""

import json
import random
import sys
import time
import tracemalloc
from collections import Counter
from dataclasses import replace
from pathlib import Path

import gutbrain
from gutbrain.corpus.division import training_tiers
from gutbrain.corpus.layout import corpus_folder, tier_files
from gutbrain.corpus.splits import validation_pmids
from gutbrain.formats.organisers import read_json
from gutbrain.linking.build import build_index
from gutbrain.linking.guess import TaskLinker
from gutbrain.linking.index import Index
from gutbrain.linking.inventory import read_inventories
from gutbrain.linking.strict import StrictLinker
from gutbrain.linking.taxonomy import Taxonomy
from gutbrain.task.thresholds import choose_thresholds, measure

LABELS = Path(__file__).parent / "labels"
FOLDS = 5


def tiers():
    return training_tiers(tier_files(corpus_folder()), held_out=())


def linked_training():
    return [d for tier in tiers().values() for d in tier if any(m.uri for m in d.mentions)]


def linker_from(documents, inventory_2026):
    listed = read_inventories({2025: corpus_folder(), 2026: Path(inventory_2026)})
    return TaskLinker(build_index(listed, documents, Taxonomy.load()), 2025)


def outcomes(linker, documents):
    """For each true span, why it was linked and whether rightly."""
    for document in documents:
        guesses = {m.position: m for m in linker.link(document).mentions}
        for mention in document.mentions:
            guess = guesses[mention.position]
            yield guess.link.reason, guess.uri == mention.uri


def print_accuracy(results):
    made, right = Counter(r for r, _ in results), Counter(r for r, is_right in results if is_right)
    print(f"accuracy on {made.total()} true spans: {right.total() / made.total():.4f}")
    for reason, count in made.most_common():
        print(f"  {reason:<24}{count:>6}{right[reason] / count:>8.3f}")


def folds(inventory_2026):
    documents, results = linked_training(), []
    for fold in range(FOLDS):
        rest = [d for number, d in enumerate(documents) if number % FOLDS != fold]
        results += outcomes(linker_from(rest, inventory_2026), documents[fold::FOLDS])
    print_accuracy(results)


def threshold(inventory_2026, model):
    """`model` must not have learned the split, as the packaged one has."""
    documents, held_out = linked_training(), set(validation_pmids())
    gold = [d for d in documents if d.id in held_out]
    linker = linker_from([d for d in documents if d.id not in held_out], inventory_2026)
    extractor = gutbrain.load(model, links=False)
    predicted = [linker.link(result.document) for result in extractor(gold)]
    fixed = {"ner": extractor.thresholds["ner"]}
    own = choose_thresholds(["c-re"], predicted, gold, fixed)["c-re"]
    for name, least in {"tm-re's": extractor.thresholds["tm-re"], "its own": own}.items():
        f1 = measure(fixed | {"c-re": least}, predicted, gold)["c-re"].micro_f1
        print(f"c-re at {name} threshold, {least:.2f}: {f1:.4f}")


def dev():
    gold = list(read_json(next(corpus_folder().rglob("dev.json"))))
    print_accuracy(list(outcomes(TaskLinker(Index.load(), 2025), gold)))
    extractor = gutbrain.load()
    predicted = [result.document for result in extractor(gold)]
    for name, scores in measure(extractor.thresholds, predicted, gold).items():
        print(f"{name:<6}{scores.micro_f1:.4f}")


def graph_links():
    """The packaged model's mentions in 150 Silver abstracts, a tier that has no aliases."""
    barred = set((LABELS / "held_out.txt").read_text().split())
    documents = random.Random(0).sample([d for d in tiers()["silver"] if d.id not in barred], 150)
    linker = StrictLinker()
    for result in gutbrain.load(links=False)(documents):
        document = result.accepted("ner")
        yield from ((document, *pair) for pair in linker.concepts(document).items())


def sample():
    """The lines lack `right`, and have text for the labeller that is not to be committed."""
    pairs = list(graph_links())
    links = [pair for pair in pairs if pair[2].uri]
    print(f"unlinked: {1 - len(links) / len(pairs):.3f} of {len(pairs)} mentions", file=sys.stderr)
    for label, count in Counter(m.label for _, m, _ in pairs).most_common():
        share = 1 - sum(m.label == label for _, m, _ in links) / count
        print(f"  {label:<24}{count:>6}{share:>8.3f}", file=sys.stderr)
    # A term counts once an abstract, or "gut microbiota" would be most of the sample.
    distinct = {(d.id, m.text.lower()): (d, m, concept) for d, m, concept in links}
    for document, m, concept in random.Random(0).sample(list(distinct.values()), 200):
        source = document.text(m.location)
        context = f"{source[max(0, m.start - 70) : m.start]}«{m.text}»{source[m.end : m.end + 50]}"
        place = {"location": m.location, "start": m.start, "end": m.end, "label": m.label}
        shown = {"name": concept.name, "context": context}
        print(json.dumps({"pmid": document.id, **place, "uri": concept.uri, **shown}))


def graph():
    """A link that the rules no longer make has no verdict, and is counted apart."""
    documents, linker, counts = {d.id: d for d in tiers()["silver"]}, StrictLinker(), Counter()
    for row in map(json.loads, (LABELS / "links.jsonl").read_text().splitlines()):
        document = documents[row["pmid"]]
        mention = document.mention(row["location"], row["start"], row["end"], row["label"])
        concept = linker.concepts(replace(document, mentions=(mention,)))[mention]
        counts[
            "changed" if concept.uri != row["uri"] else "right" if row["right"] else "wrong"
        ] += 1
    print(dict(counts), f"precision {counts['right'] / (counts['right'] + counts['wrong']):.3f}")


def cost():
    documents = [r.document for r in gutbrain.load(links=False)(tiers()["bronze"][:150])]
    for name, make in {
        "task": lambda: TaskLinker(Index.load(), 2025).link,
        "graph": lambda: StrictLinker().concepts,
    }.items():
        start = time.process_time()
        link = make()
        ready = time.process_time()
        for document in documents:
            link(document)
        each = (time.process_time() - ready) / len(documents)
        tracemalloc.start()
        make()(documents[0])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{name}: start {ready - start:.3f} s, {peak / 1e6:.0f} MB; {each * 1e3:.2f} ms each")


if __name__ == "__main__":
    commands = {f.__name__: f for f in (folds, threshold, dev, sample, graph, cost)}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
