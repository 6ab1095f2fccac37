"""Records by PMID. Lists of PMIDs need no history session, which could expire or hit the cap."""

from collections.abc import Iterator, Sequence
from io import BytesIO

from gutbrain.document import Document
from gutbrain.errors import GutbrainError
from gutbrain.formats import pubmed_xml
from gutbrain.pubmed.transport import BadReply, Transport

BATCH = 200


def fetch_records(
    transport: Transport, pmids: Sequence[str]
) -> Iterator[dict[str, Document | None]]:
    """Batch by batch, each PMID with its record, or with None if PubMed has none."""
    for start in range(0, len(pmids), BATCH):
        batch = pmids[start : start + BATCH]
        found = transport.call("efetch", _parse, id=batch)
        # PubMed leaves records out without a word, so absence is believed only when repeated.
        if absent := [pmid for pmid in batch if pmid not in found]:
            found |= transport.call("efetch", _parse, id=absent)
        yield {pmid: found.get(pmid) for pmid in batch}


def _parse(body: bytes) -> dict[str, Document]:
    try:
        records = pubmed_xml.read(BytesIO(body), "the reply")
        return {record.id: record for record in records if isinstance(record, Document)}
    except GutbrainError as error:
        raise BadReply(str(error)) from None
