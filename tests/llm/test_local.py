import shutil
from functools import cache

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gutbrain.errors import GutbrainError
from gutbrain.llm import Form, Question, Settings, Slot, open_llm

pytest.importorskip("transformers", reason="needs the train extra")

KINDS = ["seq2seq", "chat", "plain"]
AWKWARD = ["IL-6", "IL-6 level", "TNF-α", "p<0.05", "a | b", "x; y", "none", "</s>", "{", "🦠"]
OPTIONS = st.lists(st.sampled_from(AWKWARD), min_size=1, unique=True).map(tuple)


@cache
def local(folder):
    return open_llm(Settings(str(folder))).backend


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(text=st.text(), shapes=st.lists(st.tuples(OPTIONS, OPTIONS), min_size=1, max_size=3))
def test_even_an_untrained_model_keeps_to_the_form(tiny_llm, kind, text, shapes):
    for least in (0, 2):
        form = Form(("a", "b"), tuple(tuple(map(Slot, shape)) for shape in shapes), least, 3)
        rows = local(tiny_llm(kind)).answer(Question(text, form)).rows
        assert least <= len(rows) <= 3
        assert all(any(a in left and b in right for left, right in shapes) for a, b in rows)


@pytest.mark.parametrize("kind", KINDS)
def test_decoding_reads_back_the_tokens_that_training_teaches(tiny_llm, kind):
    import torch

    from gutbrain.llm.decoding import Vocabulary, Writer

    model = local(tiny_llm(kind))
    words = Slot(("IL-6", "IL-6 level", "TNF-α", "gut flora"))
    for rows in [(), (("IL-6 level", "TNF-α"), ("gut flora", "IL-6"))]:
        target, read = model.target(rows), []

        def step(written, target=target, read=read):
            read += written
            assert read == target[: len(read)]
            return torch.eye(1, len(model.tokenizer))[0].roll(target[len(read)])

        writer = Writer(Vocabulary(model.tokenizer, target[-1:]), step)
        assert writer.reply(Form(("a", "b"), ((words, words),), 0, 5)).rows == rows


def test_a_real_model_gives_the_right_answer_and_free_text():
    llm = open_llm(Settings("google/flan-t5-small"))
    for country, capital in {"France": "Paris", "Italy": "Rome"}.items():
        options = ["Paris", "Rome", "Berlin"]
        text = f"{capital} is the capital of {country}. What is the capital of {country}?"
        reply = llm.ask(Question(text, Form.choice(options)))
        assert reply.values == [capital]
        assert -1 < reply.confidence <= 0
        assert llm.ask(Question(text, Form.choice())).values == [capital]


@pytest.mark.parametrize(("kind", "marker"), [("seq2seq", "</s>"), ("chat", "<|im_end|>")])
def test_a_marker_in_the_text_does_not_end_the_prompt(tiny_llm, kind, marker):
    model = local(tiny_llm(kind))
    plain, marked = (model.prompt(Question(t, Form.choice())) for t in ("a", f"a {marker} \ud800"))
    assert marked.count(model.tokenizer.eos_token_id) == plain.count(model.tokenizer.eos_token_id)


def test_the_context_is_the_models_own_and_leaves_room_to_reply(tiny_llm):
    assert local(tiny_llm("seq2seq")).room == 512
    assert open_llm(Settings(str(tiny_llm("chat")), context=10**6)).backend.room == 768


def test_a_folder_is_known_by_what_it_holds(tiny_llm, tmp_path):
    folder = shutil.copytree(tiny_llm("seq2seq"), tmp_path / "copy")
    assert open_llm(Settings(str(folder))).backend.identity == local(tiny_llm("seq2seq")).identity
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    llm = open_llm(Settings(str(folder)))
    assert llm.backend.identity != local(tiny_llm("seq2seq")).identity
    with pytest.raises(GutbrainError, match="cannot load the LLM"):
        llm.ask(Question("Well?", Form.choice(["yes", "no"])))
