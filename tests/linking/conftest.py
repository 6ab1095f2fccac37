from dataclasses import replace

import pytest

from gutbrain import Document
from gutbrain.linking.index import Index
from gutbrain.linking.strict import StrictLinker


@pytest.fixture(scope="session")
def index():
    return Index.load()


@pytest.fixture(scope="session")
def strict():
    return StrictLinker()


@pytest.fixture(scope="session")
def marked():
    """A document that says `context` and then `term`, which is its one mention."""

    def make(term, label, context=""):
        document = Document("1", abstract=f"{context} We studied {term}")
        end = len(document.abstract)
        mention = document.mention("abstract", end - len(term), end, label)
        return replace(document, mentions=(mention,))

    return make


@pytest.fixture(scope="session")
def concept(strict, marked):
    def link(term, label="bacteria", context="", linker=strict):
        (found,) = linker.concepts(marked(term, label, context)).values()
        return found

    return link
