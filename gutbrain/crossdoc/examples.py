"""Bags as the arrays that the network takes."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np

from gutbrain.crossdoc.bags import SALIENCE, Bag
from gutbrain.crossdoc.context import contexts
from gutbrain.crossdoc.encoding import Vectors
from gutbrain.crossdoc.literature import MOST_PATHS
from gutbrain.joint.arrays import Array, Inputs
from gutbrain.schema import LABELS
from gutbrain.training.recipe import Count, Positive, Section, Share

#: Head, tail and bridge.
_ROLES = 3
#: 0 is padding, in both.
ENTITY_KINDS = 1 + _ROLES * len(LABELS)
SENTENCE_KINDS = 1 + 2


class Settings(Section, frozen=True):
    """The `settings` of the recipe, which explains them."""

    rounds: Count
    sentences: Annotated[int, msgspec.Meta(ge=2)]
    bridges: Count
    cells: Share
    components: Count
    size: Annotated[int, msgspec.Meta(ge=2, multiple_of=2)]
    layers: Count
    dropout: Annotated[float, msgspec.Meta(ge=0, lt=1)]
    temperature: Positive
    relation_filter: bool
    distance_weights: bool
    graph_features: bool
    text_weight: Positive


def example(bags: Sequence[Bag], vectors: Vectors, settings: Settings) -> Inputs:
    """The paths of one bag, or in the auxiliary task of several, with vectors as row numbers."""
    slots = 2 + settings.bridges
    sentences = np.zeros((MOST_PATHS, settings.sentences), np.int32)
    sentence_kinds = np.zeros(sentences.shape, np.int64)
    entities = np.zeros((MOST_PATHS, slots, 2), np.int32)
    entity_kinds = np.zeros((MOST_PATHS, slots), np.int64)
    mentions = np.zeros((MOST_PATHS, slots, settings.sentences), np.float32)
    salience = np.zeros((MOST_PATHS, slots, len(SALIENCE)), np.float32)
    relevance = np.zeros((MOST_PATHS, slots))
    paths = (
        (bag, *both)
        for bag in bags
        for both in zip(
            bag.paths,
            contexts(bag, vectors, settings.sentences, settings.relation_filter),
            strict=True,
        )
    )
    for p, (bag, path, context) in enumerate(paths):
        read = slice(len(context.sentences))
        sentences[p, read] = [sentence.row for sentence in context.sentences]
        sentence_kinds[p, read] = [1 + sentence.side for sentence in context.sentences]
        bridges = {bridge.id: bridge for bridge in path.bridges}
        nodes = [bag.head, bag.tail, *(bridges[id] for id in context.bridges)][:slots]
        for e, node in enumerate(nodes):
            having = [a for a in (path.head, path.tail) if node.id in a.places]
            entities[p, e] = [vectors.rows[a.pmid, node.id] for a in having]
            salience[p, e] = having[0].salience(node.id)
            entity_kinds[p, e] = 1 + _ROLES * LABELS.index(node.label) + min(e, _ROLES - 1)
            mentions[p, e, read] = [node.id in s.concepts for s in context.sentences]
            relevance[p, e] = 1 + context.bridges.get(node.id, 1)
    return {
        "sentences": sentences,
        "sentence_kinds": sentence_kinds,
        "entities": entities,
        "entity_kinds": entity_kinds,
        "salience": salience,
        "mentions": mentions,
        "cells": _cells(relevance, settings.cells),
    }


def batch(examples: Sequence[Inputs], vectors: Vectors) -> Inputs:
    arrays = {name: np.stack([one[name] for one in examples]) for name in examples[0]}
    ends = arrays["entities"]
    return arrays | {
        "sentences": vectors.table[arrays["sentences"]],
        "entities": np.maximum(vectors.table[ends[..., 0]], vectors.table[ends[..., 1]]),
    }


def _cells(relevance: Array, share: float) -> Array:
    """The most relevant pairs of entities (section 3.5.1), first each path's head and tail."""
    paths, slots = relevance.shape
    path = np.repeat(np.arange(paths), slots)
    matrix = np.outer(relevance, relevance) * (1 + (path[:, None] == path))
    heads = np.arange(paths) * slots
    matrix[heads, heads + 1] = np.inf
    best = np.argsort(-matrix, axis=None, kind="stable")[: max(paths, round(share * matrix.size))]
    return np.stack(np.divmod(best, paths * slots), axis=-1)
