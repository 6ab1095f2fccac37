"""The annotated passages most like a given one, by BM25 times the weight of their tier."""

import re
import sqlite3
import threading
from collections.abc import Iterable

from gutbrain.cleanr.passages import Passage, passages
from gutbrain.document import Document


class Examples:
    def __init__(self, documents: Iterable[tuple[Document, float]], characters: int) -> None:
        """`documents` have a weight each, and are cut as the passages to annotate will be."""
        self._passages: list[tuple[Passage, Document]] = []
        self._lock = threading.Lock()
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        self._index.execute(
            "CREATE VIRTUAL TABLE passages USING "
            "fts5(text, source UNINDEXED, weight UNINDEXED, tokenize = 'porter unicode61')"
        )
        for document, weight in documents:
            for passage in passages(document, characters):
                self._index.execute(
                    "INSERT INTO passages (rowid, text, source, weight) VALUES (?, ?, ?, ?)",
                    (len(self._passages), passage.text, document.id, weight),
                )
                self._passages.append((passage, document))

    def nearest(self, passage: Passage, source: str, most: int) -> list[tuple[Passage, Document]]:
        """The best first. An abstract, whose id is `source`, is never its own example."""
        terms = dict.fromkeys(re.findall(r"[^\W_]+", passage.text.lower()))
        query = " OR ".join(f'"{term}"' for term in terms) or '""'
        with self._lock:
            found = self._index.execute(
                "SELECT rowid FROM passages WHERE passages MATCH ? AND source != ? AND text != ? "
                "ORDER BY bm25(passages) * weight, rowid LIMIT ?",
                (query, source, passage.text, most),
            ).fetchall()
        return [self._passages[number] for (number,) in found]
