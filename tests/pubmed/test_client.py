"""The real client over HTTP, against each way in which the E-utilities fail."""

import traceback
from datetime import date, timedelta

import pytest

from gutbrain.errors import GutbrainError, UsageError
from gutbrain.pubmed import transport as transport_module
from gutbrain.pubmed.records import fetch_records
from gutbrain.pubmed.search import Period, search
from gutbrain.pubmed.transport import Transport
from tests.pubmed import eutils
from tests.pubmed.eutils import Reply, json_error, xml, xml_error

KEY = "0123456789abcdef0123456789abcdef0123"

EITHER = {
    "rate limit": json_error("API rate limit exceeded", 429),
    "rate limit under 200": json_error("API rate limit exceeded", 200),
    "outage": Reply("Internal Server Error", 500),
    "outage page": Reply("<html><body>Bad gateway<br></body></html>", 502),
    "page under 200": Reply("<html><body>Down for maintenance</body></html>"),
    "empty body": Reply(),
    "bad gzip": Reply("plain", headers={"Content-Encoding": "gzip"}),
    "cut off": eutils.cut_off,
    "cut off unnoticed": eutils.cut_off_unnoticed,
    "hang up": eutils.hang_up,
}
SEARCH_FAULTS = EITHER | {
    "back end": xml_error("eSearchResult", "Search Backend failed: timeout"),
    "expired history": xml_error("eSearchResult", "Unable to obtain query #1"),
    "hits but no list": Reply(xml("eSearchResult", "<Count>3</Count><IdList/>")),
}
FETCH_FAULTS = EITHER | {
    "back end": xml_error("eFetchResult", "Error occurred: timeout"),
    "back end under 400": xml_error("eFetchResult", "Error occurred: timeout", 400),
    "expired history": xml_error("eFetchResult", "Unable to obtain query #1"),
    "history out of range": xml_error("eFetchResult", "Cannot retrieve history data", 400),
    "empty set": Reply(xml("PubmedArticleSet", "")),
}


def records(transport, pmids):
    batches = fetch_records(transport, list(map(str, pmids)))
    return [(pmid, record and record.id) for batch in batches for pmid, record in batch.items()]


@pytest.mark.parametrize("fault", SEARCH_FAULTS)
def test_a_search_outlasts_a_passing_fault(server, transport, clock, fault):
    server.add([1, 2, 3])
    server.faults["esearch"] += [SEARCH_FAULTS[fault]] * 2
    assert search(transport, "gut").pmids == ["3", "2", "1"]
    assert clock.now == 1 + 2


@pytest.mark.parametrize("fault", FETCH_FAULTS)
def test_a_fault_in_the_second_batch_loses_and_doubles_nothing(server, transport, fault):
    server.add(range(1, 451))
    server.faults["efetch"] += [None, FETCH_FAULTS[fault]]
    assert records(transport, range(1, 451)) == [(str(n), str(n)) for n in range(1, 451)]
    assert len(server.requests["efetch"]) == 4


@pytest.mark.parametrize(
    ("utility", "name", "cause"),
    [
        ("esearch", "esearch_error.xml", "Invalid db name specified"),
        ("efetch", "efetch_not_xml.html", "root element is <html>"),
    ],
)
def test_a_lasting_fault_is_an_error_never_no_articles(
    server, transport, clock, shared, utility, name, cause
):
    server.add([1])
    server.faults[utility] += [Reply((shared / "pubmed" / name).read_bytes())] * 20
    with pytest.raises(GutbrainError, match=f"{utility} gave up at try 7: .*{cause}"):
        records(transport, search(transport, "gut").pmids)
    assert 60 <= clock.now < 61


def test_a_silent_server_is_tried_again_but_not_for_ever(server):
    def silence(handler, body):
        server.clock.sleep(30)
        eutils.never_answer(handler, body)

    server.faults["efetch"] += [silence] * 20
    with (
        Transport(server.url, timeout=0.2) as transport,
        pytest.raises(GutbrainError, match=r"try 3: no answer for 0\.2 s"),
    ):
        records(transport, [1])


def test_a_reply_without_end_is_given_up(server, transport):
    server.faults["efetch"].append(eutils.never_end)
    with pytest.raises(GutbrainError, match="too slowly"):
        records(transport, [1])


def test_a_reply_over_the_size_limit_is_refused(server, transport, monkeypatch):
    monkeypatch.setattr(transport_module, "MAX_REPLY_BYTES", 2**20)
    server.faults["efetch"].append(Reply(" " * 2**21))
    with pytest.raises(GutbrainError, match="over 1 MB"):
        records(transport, [1])


def test_retry_after_is_obeyed_unless_it_is_too_long(server, transport, clock):
    server.faults["esearch"].append(Reply(status=429, headers={"Retry-After": "20"}))
    search(transport, "gut")
    assert clock.now == 20
    server.faults["esearch"].append(Reply(status=503, headers={"Retry-After": "3600"}))
    with pytest.raises(GutbrainError, match="try again in 3600 s"):
        search(transport, "gut")


@pytest.mark.parametrize("status", [302, 403, 404])
def test_a_refusal_or_a_redirect_ends_the_job_at_once(server, transport, status):
    server.faults["esearch"].append(Reply(status=status, headers={"Location": server.url}))
    with pytest.raises(GutbrainError, match=f"HTTP {status}"):
        search(transport, "gut")
    assert len(server.requests["esearch"]) == 1


@pytest.mark.parametrize(("key", "rate"), [("", 3), (" ", 3), (KEY, 10)])
def test_requests_keep_just_under_the_rate_limit(server, clock, key, rate):
    server.limits_rate = True
    with Transport(server.url, api_key=key, email="me@example.org") as transport:
        for _ in range(25):
            search(transport, "gut")
    assert server.refusals == 0
    assert clock.now < 1.2 * 24 / rate
    form = server.requests["esearch"][0]
    assert (form["tool"], form["email"]) == ("gutbrain", "me@example.org")
    assert form.get("api_key") == (KEY if rate == 10 else None)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (json_error("API key invalid", 400, KEY), "NCBI_API_KEY was refused"),
        (json_error(f"API key {KEY} is invalid", 400), r"API key \[key\] is invalid"),
        (xml_error("eSearchResult", f"{'x' * 270} {KEY}"), "gave up"),
        (Reply(f"<html>Bad request: api_key={KEY}</html>", 400), "HTTP 400"),
    ],
)
def test_the_key_reaches_no_url_log_or_traceback(server, caplog, fault, cause):
    caplog.set_level("DEBUG")
    server.faults["esearch"] += [fault] * 20
    with (
        Transport(server.url, api_key=KEY) as transport,
        pytest.raises(GutbrainError, match=cause) as error,
    ):
        search(transport, "gut")
    seen = caplog.text + "".join(traceback.format_exception(error.value)) + str(server.paths)
    assert KEY[:8] not in seen


def test_no_network_is_said_after_one_short_pause(closed_url, clock):
    with (
        Transport(closed_url) as transport,
        pytest.raises(GutbrainError, match=r"cannot reach .* check the network"),
    ):
        search(transport, "gut")
    assert clock.now == 1


def test_an_unusable_proxy_is_named(closed_url, monkeypatch):
    monkeypatch.setattr(transport_module, "_LOOPBACK", ())
    monkeypatch.setenv("all_proxy", closed_url.replace("http", "gopher"))
    with pytest.raises(GutbrainError, match="proxy settings"), Transport(closed_url):
        pass


def test_absent_records_are_asked_for_again_and_then_given_as_none(server, transport):
    server.add([1, 3])
    assert records(transport, [1, 2, 3]) == [("1", "1"), ("2", None), ("3", "3")]
    assert server.asked() == ["1", "2", "3", "2"]


def test_a_record_that_was_not_asked_for_is_not_taken(server, transport):
    server.faults["efetch"] += [Reply(xml("PubmedArticleSet", eutils.article(9)))] * 2
    assert records(transport, [1]) == [("1", None)]


def test_no_hits(server, transport, shared, caplog):
    reply = (shared / "pubmed" / "esearch_empty_phrase_not_found.xml").read_bytes()
    server.faults["esearch"].append(Reply(reply))
    hits = search(transport, "abcXYZ")
    assert (hits.count, hits.pmids, hits.dropped_terms) == (0, [], ["abcXYZ"])
    assert "dropped abcXYZ" in caplog.text


def test_dropped_terms_are_shown_with_what_was_searched(server, transport, shared, caplog):
    reply = (shared / "pubmed" / "esearch_hits_with_phrase_not_found.xml").read_bytes()
    server.faults["esearch"].append(Reply(reply))
    assert len(search(transport, "obstetrics fleegle", limit=20).pmids) == 20
    assert 'dropped fleegle[MeSH Terms], and searched for: "obstetrics"[MeSH Terms]' in caplog.text


def test_every_kind_of_dropped_term_counts(server, transport):
    notes = (
        "<Count>0</Count><ErrorList><FieldNotFound>xx</FieldNotFound></ErrorList><WarningList>"
        "<PhraseIgnored>the</PhraseIgnored><QuotedPhraseNotFound>a b</QuotedPhraseNotFound>"
        "<OutputMessage>No items found.</OutputMessage></WarningList>"
    )
    server.faults["esearch"].append(Reply(xml("eSearchResult", notes)))
    assert search(transport, "gut").dropped_terms == ["xx", "the", "a b"]


def test_a_page_shortened_in_silence_is_made_up_for(server, transport):
    server.add([1, 2, 3])
    short = "<Count>3</Count><IdList><Id>3</Id></IdList>"
    server.faults["esearch"] += [Reply(xml("eSearchResult", short))] * 3
    hits = search(transport, "gut")
    assert (sorted(hits.pmids), hits.shortfall) == (["1", "2", "3"], 0)


def test_a_server_that_ignores_the_ranges_cannot_keep_a_search_going(server, transport, shared):
    reply = (shared / "pubmed" / "esearch_history_over_cap.xml").read_bytes()
    server.faults["esearch"] += [Reply(reply)] * 100
    with pytest.raises(GutbrainError, match="does not list every hit"):
        search(transport, "gut")


@pytest.mark.parametrize("cap", [1, 2, 7])
def test_splitting_misses_no_day_and_no_pmid_at_a_boundary(server, transport, monkeypatch, cap):
    monkeypatch.setattr(eutils, "CAP", cap)
    for pmid in range(1, 25):
        day = date(2019, 12, 28) + timedelta(pmid % 8)
        server.add([pmid], created=f"{day:%Y/%m/%d}", published=("2019/12/01", "2020/01/01"))
    server.add([99], created="2020/01/01", published=("2021/01/01",))
    hits = search(transport, "gut", Period.parse("2019", "2020"))
    assert sorted(map(int, hits.pmids)) == list(range(1, 25))


def test_a_huge_search_needs_a_limit_and_then_takes_one_request(server, transport):
    huge = Reply(xml("eSearchResult", "<Count>5000000</Count><IdList><Id>7</Id></IdList>"))
    server.faults["esearch"] += [huge] * 2
    with pytest.raises(GutbrainError, match=r"5,000,000 hits.*--limit"):
        search(transport, "cancer")
    assert search(transport, "cancer", limit=1).pmids == ["7"]
    assert len(server.requests["esearch"]) == 2


def test_a_query_arrives_as_it_was_typed(server, transport):
    query = '"IL-1β (mature"[tiab] & db=nuccore #1 + 5%'
    search(transport, query)
    (form,) = server.requests["esearch"]
    assert (form["term"], form["db"]) == (query, "pubmed")


@pytest.mark.parametrize("query", [" ", "((", "a) OR (b", '"gut brain'])
def test_a_malformed_query_is_not_sent(server, transport, query):
    with pytest.raises(UsageError, match="the query"):
        search(transport, query)
    assert not server.requests


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("2020", date(2020, 1, 1), date(2020, 12, 31)),
        ("2020/2", date(2020, 2, 1), date(2020, 2, 29)),
        ("2020-02-03", date(2020, 2, 3), date(2020, 2, 3)),
    ],
)
def test_a_period_covers_the_whole_year_or_month(text, start, end):
    assert Period.parse(text, text) == Period(start, end)
