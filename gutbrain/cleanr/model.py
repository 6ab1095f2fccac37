"""Asks for each passage's entities, then for their relations, and keeps what the text holds."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, product
from pathlib import Path

from gutbrain.cleanr import prompts
from gutbrain.cleanr.config import Config
from gutbrain.cleanr.passages import Passage, passages
from gutbrain.cleanr.retrieval import Examples
from gutbrain.corpus.division import training_tiers
from gutbrain.corpus.layout import corpus_folder, tier_files
from gutbrain.corpus.splits import validation_pmids
from gutbrain.document import Document, Mention, Relation, without_overlaps
from gutbrain.errors import GutbrainError
from gutbrain.llm import Question, Rows, open_llm
from gutbrain.model import Description, combined, digest
from gutbrain.schema import TRIPLES

log = logging.getLogger(__name__)

#: In characters. Most abstracts are one passage, if the LLM has the room.
_LONGEST_PASSAGE = 3000
#: Passages looked at for each example wanted, since some teach nothing and some do not fit.
_SPARE = 4


class Cleanr:
    def __init__(self, config: Config, device: str = "cpu") -> None:
        self._llm, self._most = open_llm(config.llm, device), config.examples
        # At four characters a token, a passage takes an eighth of the prompt.
        self._length = min(_LONGEST_PASSAGE, self._llm.backend.room // 2)
        files, weights = _example_files(config), config.tier_weights
        tiers = training_tiers(files, set(validation_pmids()))
        self._examples = Examples(((d, weights[t]) for t in tiers for d in tiers[t]), self._length)
        self.fingerprint = combined(
            self._llm.backend.identity,
            self._llm.backend.room,
            config.examples,
            [(digest(path), weights[tier]) for tier, path in files.items()],
        )
        self.description = Description(
            training=f"None: CLEANR prompts {config.llm.name} with retrieved examples",
            preprocessing="Inline tags skipped; text cut into passages at sentence ends",
            data=", ".join(f"{tier} ({len(tiers[tier])})" for tier in tiers) or "None",
            details=f"Up to {config.examples} examples a prompt, by BM25 and tier; replies "
            "constrained to the schema and grounded in the text",
        )

    def annotate(self, document: Document) -> Document:
        mentions, invented = [], []
        for passage, question in self._questions(document, prompts.entity_question):
            rows = self._ask(question, prompts.entity_example, passage, document)
            # A string that is given two labels keeps the first.
            for quoted, label in {row[0]: row[1] for row in reversed(rows)}.items():
                mentions += (found := passage.ground(quoted, label))
                invented += [] if found else [quoted]
        if invented:
            log.warning("%s: left out, as not in the text: %s", document.id, invented)
        return self.relate(replace(document, mentions=without_overlaps(mentions)))

    def relate(self, document: Document) -> Document:
        relations: list[Relation] = []
        for passage, question in self._questions(document, prompts.relation_question):
            rows = self._ask(question, prompts.relation_example, passage, document)
            if len(rows) == prompts.MOST_RELATIONS:
                log.warning("%s: a reply reached the limit of %d relations", document.id, len(rows))
            relations += _nearest_pairs(rows, passage.named(document.mentions))
        return replace(document, relations=tuple(dict.fromkeys(relations)))

    def _questions(
        self, document: Document, pose: Callable[[Passage, Document], Question | None]
    ) -> Iterator[tuple[Passage, Question]]:
        """One for each passage that has anything to ask about, or for its parts if too long."""

        def fitting(passage: Passage) -> Iterator[tuple[Passage, Question]]:
            if not (question := pose(passage, document)):
                return
            parts = [] if self._llm.fits(question) else [*passage.split(len(passage.text) // 2 + 1)]
            if len(parts) < 2:
                yield passage, question
            else:
                yield from chain.from_iterable(map(fitting, parts))

        return chain.from_iterable(map(fitting, passages(document, self._length)))

    def _ask(
        self,
        question: Question,
        as_example: Callable[[Passage, Document], prompts.Example | None],
        passage: Passage,
        document: Document,
    ) -> Rows:
        """Ask with the best examples that fit whole."""
        for neighbour in self._examples.nearest(passage, document.id, _SPARE * self._most):
            if len(question.examples) < self._most and (example := as_example(*neighbour)):
                longer = replace(question, examples=(*question.examples, example))
                question = longer if self._llm.fits(longer) else question
        try:
            return self._llm.ask(question).rows
        except GutbrainError as error:
            raise GutbrainError(f"abstract {document.id}: {error}") from error


def _example_files(config: Config) -> dict[str, Path]:
    if not config.examples:
        return {}
    folder = corpus_folder(Path(config.corpus) if config.corpus else None)
    files = {t: path for t, path in tier_files(folder).items() if t in config.tier_weights}
    if not files:
        raise GutbrainError(f"{folder}: has none of the tiers in tier_weights")
    return files


def _nearest_pairs(rows: Rows, names: Mapping[Mention, str]) -> Iterator[Relation]:
    """A string may stand in several places. Its relation goes to the two that are closest."""
    places = defaultdict(list)
    for mention, name in names.items():
        places[name].append(mention)
    for subject, predicate, object_ in rows:
        pairs = [
            Relation(s, predicate, o)
            for s, o in product(places[subject], places[object_])
            if subject != object_ and (s.label, predicate, o.label) in TRIPLES
        ]
        if pairs:
            yield min(pairs, key=_distance)


def _distance(relation: Relation) -> tuple[bool, int]:
    first, second = sorted((relation.subject, relation.object), key=lambda m: m.position)
    return first.location != second.location, abs(second.start - first.end)
