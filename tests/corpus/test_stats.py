import json

from typer.testing import CliRunner

from gutbrain.cli import app
from gutbrain.corpus.stats import corpus_stats


def test_the_release(corpus):
    tiers = corpus_stats(corpus)
    assert [(name, tier.abstracts) for name, tier in tiers.items()] == [
        ("platinum", 111),
        ("gold", 208),
        ("silver", 499),
        ("bronze", 749),
        ("dev", 40),
    ]
    dev = tiers["dev"]
    assert (dev.entities, dev.linked_entities, dev.relations) == (1117, 1117, 623)
    assert (dev.labels["DDF"], dev.predicates["is a"]) == (379, 31)
    assert tiers["silver"].linked_entities == 0


def test_tables_for_the_2026_layout(tmp_path, monkeypatch):
    entity = {"start_idx": 0, "end_idx": 2, "location": "title", "text_span": "IBS", "label": "DDF"}
    record = {"metadata": {"title": "IBS", "abstract": ""}, "entities": [entity], "relations": []}
    for tier, records in (("silver_2025", {"1": record, "2": record}), ("gold", {"3": record})):
        (tmp_path / f"train_{tier}.json").write_text(json.dumps(records))
    monkeypatch.setattr("gutbrain.cli.reports.wants_tables", lambda *_: True)
    shown = CliRunner().invoke(app, ["corpus", "stats", "--corpus", str(tmp_path)]).stdout
    rows = [line.split() for line in shown.splitlines()]
    assert ["gold", "silver_2025"] in rows
    assert ["DDF", "1", "2"] in rows
    assert ["abstracts", "1", "2"] in rows
