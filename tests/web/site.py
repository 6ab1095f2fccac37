"""Invented papers for the explorer, and a real server on loopback."""

import re
import threading
from contextlib import contextmanager
from html import unescape

import httpx

from gutbrain.web import server
from tests.graph.papers import INFLUENCES, PAPERS, paper

HOSTILE = '<script>document.title="run"</script> <i>Dorea</i> and CO<sub>2</sub> <b>"><img src=x>'


def study(taxon, said, host="patients", **metadata):
    return paper(
        f"We sequenced stool. In [Parkinson's disease|DDF] {host}, [{taxon}|bacteria] {said} "
        "compared with healthy controls.",
        (0, "change abundance", 1),
        **{"title": "The gut microbiota in a cohort.", "year": "2020"} | metadata,
    )


RECORDS = PAPERS | {
    "201": study("Dorea", "was increased", title=HOSTILE, journal="<img src=x>"),
    "202": study("Dorea", "was increased", year="2022"),
    "203": study("Dorea", "was decreased"),
    "204": study("Dorea", "was decreased", retracted=True),
    "205": study("Blautia", "did not differ"),
    "206": study("Roseburia", "was decreased", host="mice"),
    "207": paper(
        "In [depression|DDF] patients, fecal [Prevotella|bacteria] was decreased compared with "
        "healthy controls."
    ),
    "208": paper("[Tremor attacks|DDF] are rare."),
    "209": paper("[Tremor attacks|DDF] are brief."),
    "own/id?": paper("=Kefir was given. [Kefir|food] eased [tremor|DDF].", INFLUENCES, title="=1"),
    **{str(300 + n): paper("[Yogurt|food] eased [pain|DDF].", INFLUENCES) for n in range(40)},
}


@contextmanager
def running(app):
    runner = server.runner(app)
    with server.listening("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=runner.run, args=([listener],))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                yield client
        finally:
            runner.should_exit = True
            thread.join()


def text(answer):
    assert answer.status_code == 200, answer.text
    return " ".join(unescape(re.sub(r"<[^>]*>", "", answer.text)).split())


def links(answer):
    return [unescape(target) for target in re.findall(r'(?:href|src)="([^"]*)"', answer.text)]
