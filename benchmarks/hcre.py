"""HCRE's three strategies on the first bags of the benchmark's test set, which is shuffled.

python benchmarks/hcre.py --llm google/flan-t5-small --bags 120
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import get_args

from tqdm import tqdm

from gutbrain.corpus.layout import corpus_folder
from gutbrain.crossdoc.distant import benchmark
from gutbrain.crossdoc.hcre.scorer import Strategy, open_hcre
from gutbrain.crossdoc.metrics import METRICS, measure
from gutbrain.llm import Settings

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--llm", required=True)
parser.add_argument("--llm-url")
parser.add_argument("--tree", type=Path)
parser.add_argument("--bags", type=int, default=120)
parser.add_argument("--strategy", choices=get_args(Strategy), action="append")
options = parser.parse_args()

bags = benchmark(corpus_folder()).test[: options.bags]
hcre = open_hcre(Settings(options.llm, options.llm_url), options.tree)
print(
    f"{len(bags)} bags: {sum(bool(bag.predicates) for bag in bags)} positive, "
    f"{sum(len(bag.legal) > 1 for bag in bags)} with several legal predicates"
)
print("strategy", "called related", *METRICS, sep=" | ")
for strategy in options.strategy or get_args(Strategy):
    scored = replace(hcre, strategy=strategy).score(bags)
    verdicts = list(tqdm(scored, strategy, len(bags), disable=None))
    figures = (
        f"{f.value:.3f} ({f.low:.3f}-{f.high:.3f})" for f in measure(bags, verdicts).values()
    )
    print(
        strategy, sum(verdict.score >= 0.5 for verdict in verdicts), *figures, sep=" | ", flush=True
    )
