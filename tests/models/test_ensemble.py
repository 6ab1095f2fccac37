import json
import shutil
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import gutbrain
from gutbrain.document import Document
from gutbrain.ensemble.fit import Trial, fit_routes
from gutbrain.ensemble.router import decide
from gutbrain.ensemble.routing import Route, Routing
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.files import resource
from gutbrain.formats.organisers import write_annotated, write_articles
from gutbrain.pipeline.fit import fit_ensemble
from gutbrain.task.extraction import Extraction
from tests.models import tiny

TEXT = Document("1", abstract="gut microbiota and serotonin")


def opinion(*mentions, document=TEXT):
    found = tuple(document.mention("abstract", *mention) for mention in mentions)
    return Extraction(replace(document, mentions=found), {"ner": 0.5})


@pytest.mark.parametrize(
    ("route", "expected"),
    [
        (Route("route", ("a",)), [("gut microbiota", 0.9)]),
        (Route("route", ("c",)), [("microbiota", 0.95), ("serotonin", 0.6)]),
        (Route("route", ("a", "c")), [("microbiota", 0.95), ("serotonin", 0.6)]),
        (Route("vote", ("a", "b", "c")), [("gut microbiota", 0.5)]),
        (Route("mean", ("a", "b", "c"), 0.45), [("gut microbiota", 0.5), ("serotonin", 0.4667)]),
        (Route("mean", ("a", "b", "c"), 0.6), []),
    ],
)
def test_each_rule(route, expected):
    results = {
        "a": opinion((0, 14, "microbiome", 0.9), (19, 28, "chemical", 0.4)),
        "b": opinion((0, 14, "microbiome", 0.6), (19, 28, "chemical", 0.4)),
        "c": opinion((4, 14, "microbiome", 0.95), (19, 28, "chemical", 0.6)),
    }
    assert [(m.text, m.score) for m in decide(results, lambda _: route)] == expected


@pytest.mark.parametrize(("abstracts", "chemical_goes_to"), [(20, "b"), (2, "a")])
def test_fitting_routes_a_category_only_on_enough_evidence(abstracts, chemical_goes_to):
    gut, flora, drug = (0, 3, "anatomical location"), (4, 14, "microbiome"), (19, 28, "chemical")
    documents = [replace(TEXT, id=str(i)) for i in range(abstracts)]
    wrong = [(0, 14, "food", 1.0), (15, 18, "gene", 1.0)]
    trial = Trial(
        [opinion(gut, flora, drug, document=d).document for d in documents],
        [
            {"a": opinion(gut, flora, document=d), "b": opinion(drug, *wrong, document=d)}
            for d in documents
        ],
    )
    routes = fit_routes(trial, ["b", "a"])
    assert routes["microbiome"] == routes["gene"] == Route("route", ("a",))
    assert routes["chemical"] == Route("route", (chemical_goes_to,))


def test_a_fitted_ensemble_runs_from_anywhere(cli, trained, tiny_corpus, tmp_path):
    home = tmp_path / "home"
    for folder in (trained("biobert"), trained("joint", "settings.head_size=32")):
        shutil.copytree(folder, home / "runs" / folder.name)
    held_out = ("--corpus", tiny_corpus, "--validation", tiny_corpus / "validation.txt")
    table = cli("ensemble", "fit", "--relations", "runs/joint", *held_out, "--json", cwd=home)
    rows = {row["label"]: row for row in json.loads(table.stdout)}
    assert (rows["chemical"]["mentions"], rows["all"]["ensemble_f1"]) == (4, 1.0)
    assert set(rows["all"]["member_f1"]) == {"packaged", "biobert", "joint"}

    extractor = gutbrain.load(home.rename(tmp_path / "moved") / "ensembles/fitted.toml")
    document = tiny.abstracts()[0]
    truth = Extraction(document, extractor.thresholds)
    assert extractor(document).items("tm-re").keys() == truth.items("tm-re").keys()


def test_fitting_refuses_members_that_learned_the_validation_split(trained, tiny_corpus, tmp_path):
    members = [str(trained("joint", "settings.head_size=32")), "packaged"]
    with pytest.raises(GutbrainError, match="trained on 2 of the validation"):
        fit_ensemble(members, tiny_corpus, tmp_path / "e.toml", validation=["1", "2"])


def test_the_papers_routing_names_the_command_for_each_missing_member(tmp_path):
    (tmp_path / "ensembles").mkdir()
    path = shutil.copy(resource("ensembles/graphwise.toml"), tmp_path / "ensembles")
    with pytest.raises(GutbrainError) as caught:
        gutbrain.load(path)
    assert str(caught.value).count("is not trained") == 6
    assert f"`gutbrain train gliner -o {tmp_path / 'runs/gliner'}`" in str(caught.value)


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        ('gene = { how = "route", members = ["a"] }', "no route for: DDF"),
        ('default = { how = "route", members = ["b"] }', "unknown member: b"),
        ('default = { how = "best", members = ["a"] }', "'best'"),
        ('genes = { how = "route", members = ["a"] }', "unknown label: genes"),
    ],
)
def test_a_faulty_ensemble_file_is_explained(routes, cause, tmp_path):
    path = tmp_path / "e.toml"
    path.write_text(f'format_version = 1\n[members.a]\nmodel = "packaged"\n[routes]\n{routes}')
    with pytest.raises(GutbrainError, match=cause):
        Routing.load(path)


def test_entities_from_a_file_replace_the_models_own(cli, trained, tmp_path):
    first = tiny.abstracts()[0]
    given = replace(first, mentions=first.mentions[3:], relations=())
    with (tmp_path / "entities.json").open("w") as stream:
        write_annotated([given], stream)
    with (tmp_path / "articles.json").open("w") as stream:
        write_articles([first], stream)
    joint = trained("joint", "settings.head_size=32")
    result = cli(
        "run", "articles.json", "--entities", "entities.json", "--model", joint, cwd=tmp_path
    )
    answer = json.loads(result.stdout)["1"]
    assert [e["text_span"] for e in answer["entities"]] == ["Akkermansia muciniphila", "anxiety"]
    assert [r["predicate"] for r in answer["mention_level_relations"]] == ["influence"]

    extractor = gutbrain.load(entities=tmp_path / "entities.json")
    with pytest.raises(GutbrainError, match="another text"):
        extractor(replace(first, abstract="A " + first.abstract))
    with pytest.raises(UsageError, match="finds only entities"):
        gutbrain.load(trained("biobert"), entities=tmp_path / "entities.json")


def test_viterbi_finds_the_best_well_formed_tags():
    tagger = pytest.importorskip("gutbrain.ner.tagger", reason="needs the train extra and scispaCy")
    names = tagger.TAGS

    def well_formed(tags):
        before = ["O", *(names[tag] for tag in tags)]
        return all(names[t][0] != "I" or before[i][2:] == names[t][2:] for i, t in enumerate(tags))

    sequences = np.array(list(filter(well_formed, product(range(len(names)), repeat=3))))
    for scores in np.random.default_rng(0).normal(size=(20, 3, len(names))):
        best = sequences[scores[np.arange(3), sequences].sum(1).argmax()]
        assert tagger.best_tags(scores).tolist() == best.tolist()
