"""Other sites and large requests. Only headers name other hosts: all goes to our own server."""

import http.client

import pytest

from gutbrain.graph import Filter
from gutbrain.web import guards


@pytest.mark.parametrize("host", ["localhost:80", "LOCALHOST", "[::1]:8000", "[::1]", "lab.test:1"])
def test_it_answers_to_its_own_names(client, host):
    assert client.get("/api/claims", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.test"},
        {"Host": "localhost.other.test:8000"},
        {"Host": "127.0.0.1.other.test"},
        {"Host": "other.test", "Origin": "http://other.test", "Sec-Fetch-Site": "same-origin"},
        {"Origin": "http://other.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_another_site_can_neither_read_nor_write(client, served, headers):
    [row] = served.rows("evidence", Filter(limit=1))
    verdict = {"pmid": row["pmid"], "piece": row["piece"], "verdict": "rejected"}
    answers = [
        client.get("/api/claims", headers=headers),
        client.post("/api/verdicts", json=verdict, headers=headers),
        client.post("/verdicts", data=verdict, headers=headers),
    ]
    assert [answer.status_code for answer in answers] == [403] * 3
    assert served.verdicts() == []


def test_a_link_from_another_site_opens_a_page_but_its_form_does_not(client):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    answer = client.get("/", headers=headers)
    assert answer.status_code == 200 and "access-control-allow-origin" not in answer.headers
    policy = answer.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert client.post("/annotate", data={"text": "a"}, headers=headers).status_code == 403


def test_a_request_that_states_too_great_a_length_is_refused_unread(client):
    connection = http.client.HTTPConnection("127.0.0.1", client.base_url.port, timeout=60)
    length = str(guards.MAX_REQUEST_BYTES + 1)
    connection.request("POST", "/api/annotate", headers={"Content-Length": length})
    answer = connection.getresponse()
    assert answer.status == 413 and b"at most 100 MB" in answer.read()
    connection.close()


@pytest.mark.parametrize(
    ("path", "kind"),
    [("/api/annotate", "application/json"), ("/annotate", "application/x-www-form-urlencoded")],
)
def test_a_request_with_no_stated_length_is_limited_too(client, monkeypatch, path, kind):
    monkeypatch.setattr(guards, "MAX_REQUEST_BYTES", 1000)
    answer = client.post(path, content=iter([b"a" * 600] * 2), headers={"Content-Type": kind})
    assert answer.status_code == 413
