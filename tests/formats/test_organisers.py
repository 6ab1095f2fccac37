import io
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gutbrain import Document, GutbrainError, read
from gutbrain.formats import jsonl, organisers, pubtator, table

ENTITY = {"start_idx": 0, "end_idx": 2, "location": "title", "text_span": "Gut", "label": "DDF"}

names = st.text("abé ,.|\"'=", min_size=1, max_size=8).map(str.strip).filter(bool)
lists = st.lists(names, max_size=3).map(tuple)


def articles(alphabet):
    texts = st.text(alphabet, max_size=20).map(str.strip)
    article = st.builds(
        Document,
        id=st.integers(1, 10**8).map(str),
        title=texts,
        abstract=texts,
        authors=lists,
        journal=names,
        year=st.sampled_from(["", "2020"]),
        doi=st.sampled_from(["", "10.1002/(SICI)1-2<3::A>4.0.CO;2-X"]),
        mesh_terms=lists,
        publication_types=lists,
        retracted=st.booleans(),
    )
    return st.lists(article, min_size=1, max_size=3, unique_by=lambda document: document.id)


def written(write, documents):
    stream = io.StringIO()
    write(documents, stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("write", "suffix", "breaks"),
    [
        (organisers.write_articles, ".json", "\n\r\t\u2028"),
        (organisers.write_annotated, ".json", "\n\r\t\u2028"),
        (jsonl.write_articles, ".jsonl", "\n\r\t\u2028"),
        (table.write_articles, ".csv", "\n\t"),
        (pubtator.write_articles, ".txt", ""),
    ],
)
@given(data=st.data())
def test_every_field_survives_writing_and_reading(write, suffix, breaks, tmp_path_factory, data):
    documents = data.draw(articles("aα🦠 |\"',;=<\\" + breaks))
    path = tmp_path_factory.getbasetemp() / f"round{suffix}"
    path.write_bytes(written(write, documents).encode())
    assert list(read(path)) == documents


@pytest.mark.parametrize("name", ["release/Annotations/Dev/json_format", "clef2025"])
def test_either_editions_annotations_are_written_as_they_were_read(name, shared):
    path = shared / "gutbrainie" / name / "dev.json"
    theirs = json.loads(path.read_bytes())
    ours = json.loads(written(organisers.write_annotated, organisers.read_json(path)))
    assert list(ours) == list(theirs)
    for pmid, record in theirs.items():
        assert ours[pmid]["metadata"] == record.pop("metadata")
        for key, items in record.items():
            assert {frozenset(item.items()) for item in ours[pmid][key]} == {
                frozenset(item.items()) for item in items
            }, (pmid, key)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"label": "virus"}, "unknown label 'virus'"),
        ({"location": "body"}, "unknown location"),
        ({"end_idx": 1}, "which is 'Gu'"),
        ({"end_idx": 9}, "from 0 to 9"),
        ({"start_idx": -3}, "from -3 to 2"),
        ({"start_idx": "0"}, "wrong type"),
    ],
)
def test_a_wrong_annotation_is_refused(change, cause, save):
    def saved(entity):
        return save(
            "a.json", json.dumps({"7": {"metadata": {"title": "Gut"}, "entities": [entity]}})
        )

    plain = Document("7", "Gut")
    expected = replace(plain, mentions=(plain.mention("title", 0, 3, "DDF"),))
    assert list(organisers.read_json(saved(ENTITY))) == [expected]
    with pytest.raises(GutbrainError, match=f"a.json: record 7: .*{cause}"):
        list(organisers.read_json(saved(ENTITY | change)))
