import json
import logging
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import jsonschema_rs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gutbrain.errors import GutbrainError, UsageError
from gutbrain.llm import Form, Question, Settings, Slot, json_replies, open_llm
from gutbrain.llm import server as backend
from gutbrain.llm.questions import BadReply
from tests.llm import servers
from tests.llm.servers import answers, fails, says, sends

COLOUR = Question("What colour is grass: red or green?", Form.choice(["red", "green"]))
KEY = "sk-ours-0123456789"
FAULTS = {
    "hangs": (servers.hangs, "no answer for 0.3 s"),
    "stalls": (servers.stalls, "no answer for 0.3 s"),
    "trickles": (servers.trickles, "does not end"),
    "hangs up": (lambda _: None, "connection failed"),
    "breaks off": (sends(200, '{"choices": [', length=99), "connection failed"),
    "429": (fails(429, "slow down"), "HTTP 429: slow down"),
    "500": (sends(500, "<html>\n\x1b[1mOops"), "HTTP 500"),
    "html": (sends(200, "<html>Sign in"), "not a chat completion"),
    "error under 200": (fails(200, "overloaded"), "overloaded"),
    "no choices": (sends(200, '{"choices": []}'), "not a chat completion"),
    "empty": (says(None), "is not JSON"),
    "prose": (says("Not red, but green."), "is not JSON"),
    "off schema": (answers("blue"), "not among the allowed"),
    "wrong type": (answers(["green"]), "is not JSON of the schema"),
    "wrong key": (says('{"colour": "green"}'), "lacks the key"),
    "cut off": (answers("green", finish="length"), "cut off"),
}


def connect(server, **settings):
    return open_llm(Settings("m", server.url, **settings))


def stored(cache):
    return [path for path in cache.rglob("*") if path.is_file()]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.mark.parametrize(("fault", "cause"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_tried_again_then_named_and_never_stored(server, cache, fault, cause):
    llm = connect(server, tries=2, timeout=0.3 if "0.3" in cause or "end" in cause else 30)
    server.script = [fault, fault]
    with pytest.raises(GutbrainError, match=f"{cause}.*gave up at try 2") as failure:
        llm.ask(COLOUR)
    assert str(failure.value).isprintable()
    assert not stored(cache)


def test_a_later_try_succeeds_and_is_told_what_was_wrong(server):
    server.script = [fails(429), fails(503), answers("blue"), answers("green", logprobs=[-1, -2])]
    reply = connect(server).ask(COLOUR)
    assert (reply.values, reply.confidence) == (["green"], -1.5)
    prompts = [request["messages"][-1]["content"] for request in server.requests]
    assert ["'blue' is not among" in prompt for prompt in prompts] == [False, False, False, True]


def test_a_pause_that_the_server_asks_for_is_kept_or_else_reported(server, monkeypatch):
    pauses = []
    monkeypatch.setattr(backend.time, "sleep", pauses.append)
    server.script = [fails(429, headers={"Retry-After": wait}) for wait in (7, 3600)]
    with pytest.raises(GutbrainError, match="pause of 3600 s"):
        connect(server).ask(COLOUR)
    assert pauses == [7]


@pytest.mark.parametrize(
    ("status", "cure"), [(401, "GUTBRAIN_LLM_KEY"), (404, "/v1"), (400, "sorry"), (307, "307")]
)
def test_a_refusal_is_not_repeated_nor_a_redirect_followed(server, status, cure):
    server.script = [fails(status, headers={"Location": f"{server.url}/elsewhere"})]
    with pytest.raises(GutbrainError, match=cure):
        connect(server).ask(COLOUR)
    assert len(server.requests) == 1


def test_a_parameter_that_the_server_refuses_is_left_out(server):
    server.script = [fails(400, "Unsupported parameter: 'logprobs'"), answers("green")]
    assert connect(server, tries=1).ask(COLOUR).values == ["green"]
    assert ["logprobs" in request for request in server.requests] == [True, False]


def test_a_server_that_is_not_running_is_named():
    url = f"http://127.0.0.1:{free_port()}/v1"
    with pytest.raises(GutbrainError, match=f"{url}: the connection failed"):
        open_llm(Settings("m", url, tries=1)).ask(COLOUR)


@pytest.mark.parametrize(
    "text", ["Green.", '```json\n{"answer": "green"}\n```', '<think>red?</think>\n"green"']
)
def test_a_reply_may_be_dressed_as_chat_models_dress_it(server, text):
    server.script = [says(text)]
    assert connect(server).ask(COLOUR).values == ["green"]


def test_replies_are_stored_by_model_and_question(server, cache):
    server.otherwise = lambda _: answers("green")
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(connect(server).ask, [COLOUR] * 8))) == 1
    (file,) = stored(cache)
    server.requests.clear()
    connect(server).ask(COLOUR)
    assert not server.requests
    for damage in (b'{"rows": [["gre', b'{"rows": [["blue"]]}'):
        file.write_bytes(damage)
        assert connect(server).ask(COLOUR).values == ["green"]
    open_llm(Settings("other", server.url)).ask(COLOUR)
    connect(server).ask(Question(COLOUR.text, Form.choice(["green", "blue"])))
    assert len(server.requests) == 4


def test_a_prompt_that_does_not_fit_is_refused_not_cut(server):
    with pytest.raises(GutbrainError, match="does not fit"):
        connect(server, context=200).ask(Question("word " * 200, COLOUR.form))
    assert not server.requests


@pytest.mark.parametrize("ours", [None, KEY])
def test_what_is_kept_for_other_services_is_not_sent(server, monkeypatch, ours):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "theirs")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: theirs\nX-Api-Key: theirs")
    monkeypatch.setenv("GUTBRAIN_LLM_KEY", f"{ours or ''}\r\n")
    server.script = [answers("green")]
    connect(server).ask(COLOUR)
    assert "theirs" not in str(server.headers)
    assert server.headers[0].get("Authorization") == (ours and f"Bearer {ours}")


def test_an_echoed_key_reaches_no_log_error_or_file(server, monkeypatch, caplog, cache):
    monkeypatch.setenv("GUTBRAIN_LLM_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    server.script = [fails(500, KEY), sends(200, KEY), says(KEY), fails(401, KEY), answers(KEY)]
    with pytest.raises(GutbrainError, match=r"\[key\]") as failure:
        connect(server).ask(COLOUR)
    connect(server).ask(Question("Say anything.", Form.choice()))
    assert "trying again" in caplog.text
    assert KEY not in f"{caplog.text} {failure.value} {stored(cache)[0].read_text()}"


def test_a_dummy_key_does_not_garble_replies(server, monkeypatch):
    monkeypatch.setenv("GUTBRAIN_LLM_KEY", "e")
    server.script = [answers("green")]
    assert connect(server).ask(COLOUR).values == ["green"]


@pytest.mark.parametrize(
    "url",
    ["", "localhost:8080", f"http://me:{KEY}@localhost", f"http://localhost?k={KEY}", "http://[x"],
)
def test_a_bad_url_is_refused_without_repeating_it(url):
    with pytest.raises(UsageError, match="must be http") as failure:
        open_llm(Settings("m", url))
    assert KEY not in str(failure.value)


@given(st.lists(st.tuples(*[st.sampled_from(["a", "b", '"β"'])] * 2), max_size=3).map(tuple))
def test_the_schema_and_our_check_accept_the_same_replies(rows):
    shapes = (Slot(("a",)), Slot(("b", '"β"'))), (Slot(("b",)), Slot())
    form = Form(("left", "right"), shapes, 1, 2)
    text = json_replies.spell(form, rows)
    if jsonschema_rs.is_valid(json_replies.schema(form), json.loads(text)):
        assert json_replies.parse(form, text) == rows
    else:
        with pytest.raises(BadReply):
            json_replies.parse(form, text)


def test_a_real_server_answers(tmp_path, cache):
    pytest.importorskip("transformers", reason="needs the train extra")
    name, port, log = "HuggingFaceTB/SmolLM2-135M-Instruct", free_port(), tmp_path / "log"
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", name]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    with log.open("w") as stream:
        process = subprocess.Popen(command, stdout=stream, stderr=stream)
    try:
        for _ in range(3000):
            assert process.poll() is None, log.read_text()
            try:
                httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False)
                break
            except httpx.TransportError:
                time.sleep(0.2)
        llm = open_llm(Settings(name, f"http://127.0.0.1:{port}/v1", context=400, tries=1))
        # This server ignores the schema, so examples have to show the form.
        known = {"blood": "red", "a leaf": "green", "a tomato": "red"}
        examples = tuple((f"What colour is {k}: red or green?", ((v,),)) for k, v in known.items())
        assert llm.ask(Question(COLOUR.text, COLOUR.form, examples=examples)).values == ["green"]
        with pytest.raises(GutbrainError, match="the reply is unusable"):
            llm.ask(Question("Tell me a story.", Form.choice(["a1", "b2", "c3"], most=2)))
        assert len(stored(cache)) == 1
    finally:
        process.kill()
        process.wait()
