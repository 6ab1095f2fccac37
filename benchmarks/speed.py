"""Speed and memory of `gutbrain run`, beside the task baseline's two encoders in the same run.

    python benchmarks/speed.py CORPUS

Needs the train extra, a Unix, and a quiet machine.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median

import gutbrain
from gutbrain.corpus.layout import tier_files
from gutbrain.document import Document
from gutbrain.formats.organisers import write_articles
from gutbrain.machine import allowed_cores
from gutbrain.text.words import Words

COMMAND = [sys.executable, "-m", "gutbrain"]
SIDE_BY_SIDE = 40


def command(documents: list[Document]) -> tuple[float, float, float]:
    """Seconds to the first result and to the last, and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "articles.json"
        with path.open("w", encoding="utf-8") as stream:
            write_articles(documents, stream)
        start = time.perf_counter()
        process = subprocess.Popen(
            [*COMMAND, "run", str(path), "--format", "jsonl"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert process.stdout
        times = [time.perf_counter() - start for line in process.stdout if json.loads(line)]
        _, status, usage = os.wait4(process.pid, 0)
    assert (status, len(times)) == (0, len(documents))
    return times[0], times[-1], usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def library(documents: list[Document]) -> float:
    """Abstracts per second from text to every subtask's answer, warmed up on other abstracts."""
    extractor = gutbrain.load()
    list(extractor(documents[SIDE_BY_SIDE : SIDE_BY_SIDE + 4]))
    start = time.perf_counter()
    for result in extractor(documents[:SIDE_BY_SIDE]):
        for subtask in extractor.thresholds:
            result.records(subtask)
    return SIDE_BY_SIDE / (time.perf_counter() - start)


def baseline(documents: list[Document]) -> float:
    """Abstracts per second through DeBERTa-v3-large and then BERT-base, with random weights.

    This flatters the baseline: it gets one token per word, which no tokenizer beats, and it runs
    neither GLiNER's prompt and span layers nor ATLOP's markers and classifier.
    """
    import torch
    from transformers import BertConfig, BertModel, DebertaV2Config, DebertaV2Model

    torch.set_num_threads(allowed_cores())
    large = DebertaV2Config(
        hidden_size=1024,
        intermediate_size=4096,
        num_hidden_layers=24,
        num_attention_heads=16,
        relative_attention=True,
        position_buckets=256,
        norm_rel_ebd="layer_norm",
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        position_biased_input=False,
    )
    encoders = DebertaV2Model(large).eval(), BertModel(BertConfig()).eval()

    @torch.inference_mode()
    def read(some: list[Document]) -> float:
        start = time.perf_counter()
        for document in some:
            for window in torch.randint(1000, 20000, (1, len(Words(document)))).split(512, dim=1):
                for encoder in encoders:
                    encoder(window)
        return time.perf_counter() - start

    read(documents[SIDE_BY_SIDE : SIDE_BY_SIDE + 2])
    return SIDE_BY_SIDE / read(documents[:SIDE_BY_SIDE])


def main(corpus: Path) -> None:
    documents = list(islice(gutbrain.read(reversed(tier_files(corpus).values())), 1500))
    text = " ".join(" ".join(document.abstract for document in documents).split()[:50_000])
    print(f"{allowed_cores()} cores")
    print("gutbrain run      first result    all results    peak memory")
    inputs = {f"{n} abstracts": documents[:n] for n in (1, 40, 150, 1500)}
    # Before anything is loaded here: a child's peak starts from its parent's.
    for name, some in (inputs | {"50,000 words": [Document("long", abstract=text)]}).items():
        first, last, peak = command(some)
        print(f"{name:<18}{first:>10.2f} s{last:>13.2f} s{peak:>12.0f} MB", flush=True)
    ours, theirs = median(library(documents) for _ in range(3)), baseline(documents)
    print(f"abstracts/s: gutbrain {ours:.1f}, baseline {theirs:.3f}; {ours / theirs:.1f} times")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
