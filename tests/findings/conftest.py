import re

import pytest

from gutbrain.document import Document, Mention
from gutbrain.findings.extract import find
from gutbrain.linking.strict import StrictLinker

_MARK = re.compile(r"\{([^}|]+)\|([^}]+)\}")


@pytest.fixture(scope="session")
def linker():
    return StrictLinker()


@pytest.fixture(scope="session")
def read(linker):
    """The findings of a document, or of an abstract whose mentions are written `{text|label}`."""

    def findings(source, title="The gut microbiota in Parkinson's disease.", **metadata):
        if isinstance(source, str):
            texts, mentions = {}, []
            for location, marked in (("title", title), ("abstract", source)):
                texts[location] = _MARK.sub(r"\1", marked)
                for mark in _MARK.finditer(marked):
                    start = len(_MARK.sub(r"\1", marked[: mark.start()]))
                    mentions.append(Mention(location, start, start + len(mark[1]), *mark.groups()))
            source = Document("1", **texts, mentions=tuple(mentions), **metadata)
        return find(source, linker.concepts(source), linker)

    return findings
