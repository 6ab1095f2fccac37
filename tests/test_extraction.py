from dataclasses import replace

import pytest

from gutbrain import Document, Extraction, Relation

TEXT = Document("1", abstract="Dorea or Blautia eased pain")
DOREA, BLAUTIA = (TEXT.mention("abstract", *span, "bacteria", 0.9) for span in [(0, 5), (9, 16)])
PAIN = TEXT.mention("abstract", 23, 27, "DDF", 0.6)
RELATIONS = Relation(DOREA, "influence", PAIN, 0.19), Relation(BLAUTIA, "influence", PAIN, 0.2)
SCORED = replace(TEXT, mentions=(DOREA, BLAUTIA, PAIN), relations=RELATIONS)


def test_weak_relations_add_up_for_a_tag_but_not_for_mentions():
    result = Extraction(SCORED, {"ner": 0.5, "tt-re": 0.25, "tm-re": 0.25})
    assert result.items("tt-re") == {("bacteria", "influence", "DDF"): pytest.approx(1 - 0.8 * 0.9)}
    assert result.accepted("tt-re").relations == RELATIONS[1:]
    assert (result.items("tm-re"), result.relations) == ({}, ())


def test_a_rejected_mention_takes_its_relations_with_it():
    assert Extraction(SCORED, {"ner": 0.5, "tm-re": 0.1}).relations == RELATIONS
    result = Extraction(SCORED, {"ner": 0.7, "tm-re": 0.1})
    assert (result.entities, result.relations) == ((DOREA, BLAUTIA), ())
