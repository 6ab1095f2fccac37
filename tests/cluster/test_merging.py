import json
from contextlib import closing

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gutbrain.cluster.merging import Sharded
from gutbrain.cluster.shards import cut
from gutbrain.errors import GutbrainError
from gutbrain.formats.library import Library
from gutbrain.formats.reading import collected
from tests.formats.samples import pubmed_xml

PMIDS = st.integers(1, 8)
TITLES = st.sampled_from(["A", "B", ""])
RECORDS = st.fixed_dictionaries(
    {"title": TITLES},
    optional={
        "pmid": PMIDS,
        "id": PMIDS,
        "doi": st.sampled_from(["10.1/x", "10.1/X", "10.1/y"]),
        "abstract": TITLES,
        "retracted": st.booleans(),
    },
)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


FILES = st.lists(RECORDS, min_size=1, max_size=5).map(lambda some: lines(*some)) | st.builds(
    lambda some, deleted: pubmed_xml(*some, deleted=deleted),
    st.lists(st.tuples(PMIDS, TITLES, TITLES), max_size=4),
    st.lists(PMIDS, max_size=2),
)


def shards_of(folder, texts, most_bytes=10**6):
    paths, shards = [], []
    for number, text in enumerate(texts):
        paths.append(path := folder / f"{number}.txt")
        path.write_text(text)
        shards += cut(path, path.stat().st_size, 1, False, folder, most_bytes)
    return paths, shards


def view(articles):
    return [held[1:] for held in articles.held()], articles.summary(), articles.deleted()


@settings(max_examples=150)
@given(texts=st.lists(FILES, min_size=1, max_size=4), most_bytes=st.sampled_from([300, 10**6]))
# A row number takes PMID 1's id, which then merges by its DOI with PMID 2, seen only once.
@example(
    texts=[
        lines({"id": 1, "title": "A"}, {"pmid": 2, "title": "B", "doi": "10.1/x"}),
        lines({"pmid": 1, "title": "B", "abstract": "C", "doi": "10.1/x"}),
    ],
    most_bytes=300,
)
def test_shards_merge_as_one_library_does(tmp_path_factory, texts, most_bytes):
    paths, shards = shards_of(tmp_path_factory.mktemp("shards"), texts, most_bytes)
    with collected(paths) as whole, closing(Library()) as library:
        assert view(Sharded(shards, library)) == view(whole)


def test_only_the_records_that_meet_another_pass_through_the_command(tmp_path):
    baseline = pubmed_xml(*((pmid, "Old", "A") for pmid in range(1, 201)))
    _, shards = shards_of(tmp_path, [baseline, pubmed_xml((7, "New", "A"), deleted=[8])], 5000)
    assert len(shards) > 4
    with closing(Library()) as library:
        assert len(Sharded(shards, library)) == 199
        assert [(document.id, document.title) for document in library] == [("7", "New")]


def test_a_damaged_shard_is_named_with_the_way_out(tmp_path):
    _, [shard] = shards_of(tmp_path, [pubmed_xml((1, "A", "B"))])
    shard.file("records").write_bytes(shard.file("records").read_bytes()[:-5])
    with pytest.raises(GutbrainError, match=f"damaged or gone; remove the folder {shard.folder}"):
        shard.records([0])
