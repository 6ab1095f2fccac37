import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gutbrain
from gutbrain.cleanr.passages import passages
from gutbrain.cleanr.retrieval import Examples
from gutbrain.corpus.splits import official_splits, validation_pmids
from gutbrain.document import Document
from gutbrain.errors import GutbrainError
from gutbrain.schema import TRIPLES
from tests.llm.servers import answer_schema, answers, fails
from tests.models import tiny

TEXT = "IBS-D differs from IBS in <i>many</i> mice. Later, <i>Blautia</i> species eased IBS."
ENTITIES = {"IBS": "DDF", "blautia species": "bacteria", "mice": "animal", "gout": "DDF"}
RELATION = {"subject": "Blautia species", "predicate": "influence", "object": "IBS"}


def annotator(request):
    if "label" in answer_schema(request)["items"].get("properties", ()):
        return answers([{"text": text, "label": label} for text, label in ENTITIES.items()])
    return answers([RELATION])


@pytest.fixture
def config(tmp_path, server):
    tiny.write_tier(tmp_path / "corpus", "gold", tiny.abstracts(11))
    server.otherwise = annotator

    def write(top="", llm=f'name = "m"\nurl = "{server.url}"'):
        path = tmp_path / "cleanr.toml"
        path.write_text(f'model = "cleanr"\ncorpus = "corpus"\n{top}\n[llm]\n{llm}\n')
        return path

    return write


def test_replies_are_grounded_in_whole_words_and_the_nearest_mentions(config, caplog):
    result = gutbrain.load(config(), links=False)(TEXT)
    assert [(m.text, m.start) for m in result.entities] == [
        ("IBS", 19),
        ("mice", TEXT.index("mice")),
        ("<i>Blautia</i> species", TEXT.index("<i>B")),
        ("IBS", TEXT.rindex("IBS")),
    ]
    (relation,) = result.relations
    assert (relation.subject, relation.object) == result.entities[2:]
    assert "not in the text: ['gout']" in caplog.text


def test_a_relation_outside_the_schema_fails_the_abstract(config, server):
    wrong = answers([RELATION | {"object": "mice"}])
    server.otherwise = lambda r: annotator(r) if len(server.requests) == 1 else wrong
    with pytest.raises(GutbrainError, match=r"abstract 1: .* not among the allowed"):
        gutbrain.load(config(), links=False)(TEXT)


def test_examples_are_the_nearest_and_a_better_tier_comes_first():
    texts = ["Blautia eased pain.", "Blautia eased pain in rats.", *(f"No {n}." for n in range(9))]
    documents = [Document(str(n), abstract=text) for n, text in enumerate(texts)]
    (query,) = passages(Document("q", abstract='Blautia "eased" pain* OR NEAR('), 500)

    def nearest(weights, source="q"):
        examples = Examples(zip(documents, [*weights, *[1] * 9], strict=True), 500)
        return [document.id for _, document in examples.nearest(query, source, 5)]

    assert nearest([1, 1]) == ["0", "1"]
    assert nearest([0.3, 1]) == ["1", "0"]
    assert nearest([1, 1], source="0") == ["1"]


def test_held_out_abstracts_are_never_examples(config, server, tmp_path):
    barred = [official_splits()["dev"][0], official_splits()["test"][0], validation_pmids()[0]]
    like = tiny.marked("7", "", "Later, [Blautia|bacteria] eased [IBS|DDF].", [(0, "influence", 1)])
    copies = [replace(like, id=pmid, title="Barred.") for pmid in barred]
    tiny.write_tier(tmp_path / "corpus", "platinum", [like, *copies])
    gutbrain.load(config(), links=False)(TEXT)
    assert "Barred" not in str(server.requests)
    shown = [json.loads(request["messages"][1]["content"])["answer"] for request in server.requests]
    assert shown == [
        [{"text": "Blautia", "label": "bacteria"}, {"text": "IBS", "label": "DDF"}],
        [RELATION | {"subject": "Blautia"}],
    ]


def test_a_small_context_gets_fewer_examples_and_still_all_the_text(config, server):
    def ask(context):
        server.requests.clear()
        llm = f'name = "m{context}"\nurl = "{server.url}"\ncontext = {context}'
        result = gutbrain.load(config(llm=llm), links=False)(f"{tiny.FILLER} " * 30 + TEXT)
        assert len(result.relations) == 1
        return max(len(request["messages"]) // 2 for request in server.requests)

    assert ask(500) < ask(8000) == 4


def test_a_passage_whose_question_is_too_long_is_asked_in_parts(config, server):
    document = tiny.marked("1", "", " ".join(f"[B{n}|bacteria] [D{n}|DDF]" for n in range(12)))
    server.otherwise = lambda _: answers([])
    llm = f'name = "m"\nurl = "{server.url}"\ncontext = 256'
    gutbrain.load(config(llm=llm), links=False).model.relate(document)
    assert len(server.requests) > len(list(passages(document, 96))) == 1
    assert all(f"{m.text} ({m.label})" in str(server.requests) for m in document.mentions)


@given(
    st.lists(st.sampled_from(["a", "IL", "-", " ", ". The ", "<i>", "</i>", "β", "(", "\n", "7"])),
    st.integers(8, 60),
)
def test_every_span_that_a_model_may_choose_is_found_again(pieces, length):
    document = Document("1", "A title", "".join(pieces))
    for passage in passages(document, length):
        for span in passage.candidates():
            assert span in passage.text
            assert span in passage.named(passage.ground(span, "DDF")).values()


def test_a_local_model_writes_only_what_the_text_and_schema_allow(config, tiny_llm):
    model = gutbrain.load(config(llm=f'name = "{tiny_llm("seq2seq")}"'), links=False)
    results = list(model([*tiny.abstracts()[:2], "", " ... "]))
    assert any(result.entities for result in results)
    relations = [r for d in tiny.abstracts() for r in model.model.relate(d).relations]
    assert relations
    assert all((r.subject.label, r.predicate, r.object.label) in TRIPLES for r in relations)


def test_the_command_runs_it_and_its_output_merges_with_ours(cli, config, server, tmp_path):
    articles, theirs, ours = (tmp_path / f"{name}.json" for name in ("in", "cleanr", "ours"))
    articles.write_text(json.dumps({"1": {"title": "A report.", "abstract": TEXT}}))
    server.script = [fails(401)]
    failed = cli("run", articles, "--model", config(), "-o", theirs, code=1)
    assert "abstract 1" in failed.stderr
    assert not theirs.exists()
    cli("run", articles, "--model", config(), "-o", theirs)
    cli("run", articles, "-o", ours)
    merged = json.loads(cli("ensemble", "merge", "--how", "union", theirs, ours).stdout)["1"]
    key = "ternary_mention_based_relations"
    assert json.loads(theirs.read_text())["1"][key][0] in merged[key]


@pytest.mark.parametrize(
    ("top", "llm", "cause"),
    [
        ("", 'name = "m"\napi_key = "secret"', "unknown field `api_key`"),
        ("format_version = 2", 'name = "m"', "format_version"),
        ("examples = -1", 'name = "m"', "examples"),
        ("", "name = m", "not a valid"),
        ("tier_weights = { tin = 1 }", 'name = "m"\nurl = "http://127.0.0.1:1"', "none of the"),
    ],
)
def test_a_mistake_in_the_file_is_named(config, top, llm, cause):
    with pytest.raises(GutbrainError, match=cause) as failure:
        gutbrain.load(config(top, llm))
    assert "secret" not in str(failure.value)
