"""Abstracts per second of each model, loaded and warmed up, without linking.

python benchmarks/models.py ARTICLES MODEL...
"""

import sys
import time

import gutbrain


def main(articles: str, *models: str) -> None:
    documents = list(gutbrain.read(articles))
    for model in models:
        extractor = gutbrain.load(model, links=False)
        extractor("Mice given butyrate improved.")
        start = time.perf_counter()
        count = sum(1 for _ in extractor(documents))
        print(f"{count / (time.perf_counter() - start):6.1f}  {model}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
