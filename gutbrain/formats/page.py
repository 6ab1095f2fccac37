"""One HTML page, with no script and nothing to fetch."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import TextIO
from urllib.parse import quote

from gutbrain.document import Document, Location, Mention
from gutbrain.formats.answers import answer, listed_relations
from gutbrain.schema import LABELS
from gutbrain.task.extraction import Extraction
from gutbrain.text.words import INLINE_TAG

_SYNONYMS = {"em": "i", "b": "strong"}
_HUES = "".join(
    f".l{n}{{--hue:{n * 5 % len(LABELS) * 360 // len(LABELS)}}}" for n in range(len(LABELS))
)
_HEAD = f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>gutbrain: entities and relations</title>
<style>
:root {{ color-scheme: light dark; }}
body {{ font: 1rem/1.7 system-ui, sans-serif; max-width: 56rem; margin: auto; padding: 1rem;
  overflow-wrap: anywhere; }}
article {{ border-top: 1px solid #8886; margin-top: 2rem; content-visibility: auto;
  contain-intrinsic-size: auto 40rem; }}
h2 {{ font-size: 1.2rem; margin-bottom: 0; }}
.about {{ font-size: .9rem; opacity: .8; margin-top: 0; }}
.abstract {{ white-space: pre-line; }}
.retracted {{ background: #b00020; color: white; padding: .1em .5em; border-radius: .2em; }}
mark {{ background: hsl(var(--hue) 80% 55% / .3); color: inherit; border-radius: .2em;
  padding: 0 .15em; }}
mark[data-label]::after {{ content: attr(data-label); font: .65rem system-ui, sans-serif;
  margin-left: .35em; opacity: .8; white-space: nowrap; }}
sub, sup {{ line-height: 0; }}
table {{ border-collapse: collapse; width: 100%; font-size: .9rem; }}
th, td {{ text-align: left; padding: .15rem .8rem .15rem 0; border-bottom: 1px solid #8883; }}
th, td:nth-child(even) {{ white-space: nowrap; }}
{_HUES}
</style>
</head>
<body>
<h1>Entities and relations</h1>
<p>Model-labelled by gutbrain, so some are wrong and some are missing.
DDF is a disease, disorder or finding.</p>
"""


def write_results(results: Iterable[Extraction], subtask: str, stream: TextIO) -> None:
    stream.write(_HEAD)
    for result in results:
        stream.write(_article(answer(result, subtask)))
        stream.flush()
    stream.write("</body>\n</html>\n")


def _article(document: Document) -> str:
    rows = "".join(
        f"<tr><td>{_cell(r.subject)}</td><td>{r.predicate}</td>"
        f"<td>{_cell(r.object)}</td><td>{r.score:.2f}</td></tr>\n"
        for r in listed_relations(document)
    )
    headings = "".join(f"<th>{name}</th>" for name in ("Subject", "Relation", "Object", "Score"))
    table = f"<table>\n<tr>{headings}</tr>\n{rows}</table>\n" if rows else ""
    return (
        f"<article>\n<h2>{_highlighted(document, 'title') or escape(document.id)}</h2>\n"
        f'<p class="about">{" · ".join(filter(None, _about(document)))}</p>\n'
        + ('<p><strong class="retracted">Retracted</strong></p>\n' if document.retracted else "")
        + f'<p class="abstract">{_highlighted(document, "abstract")}</p>\n{table}</article>\n'
    )


def _about(document: Document) -> Iterator[str]:
    if re.fullmatch(r"[0-9]+", document.id):
        yield f'<a href="https://pubmed.ncbi.nlm.nih.gov/{document.id}/">{document.id}</a>'
    else:
        yield escape(document.id)
    yield from map(escape, (", ".join(document.authors), document.journal, document.year))
    if document.doi:
        yield f'<a href="https://doi.org/{quote(document.doi)}">{escape(document.doi)}</a>'


def _highlighted(document: Document, location: Location) -> str:
    here = (mention for mention in document.mentions if mention.location == location)
    return marked(document.text(location), ((m.start, m.end, _mark(m)) for m in here))


def _cell(mention: Mention) -> str:
    return marked(mention.text, [(0, len(mention.text), _mark(mention))])


def _mark(mention: Mention) -> str:
    label = mention.label
    about = f"{label}, {mention.score:.2f}"
    if link := mention.link:
        about += f"\nBest guess: {link.name} ({link.reason}, {link.score:.2f})\n{mention.uri}"
    return f'class="l{LABELS.index(label)}" data-label="{label}" title="{escape(about)}"'


def marked(text: str, marks: Iterable[tuple[int, int, str]] = ()) -> str:
    """Text as HTML. Each start and end gets a `mark` with the attributes given, ready escaped.

    Of two that overlap, the first stays.
    """
    parts: list[str] = []
    styles: set[str] = set()
    done = 0
    for start, end, attributes in sorted(marks):
        if start >= done:
            parts.append(_styled(text[done:start], styles))
            parts.append(f"<mark {attributes}>{_styled(text[start:end], styles)}</mark>")
            done = end
    return "".join(parts) + _styled(text[done:], styles)


def _styled(text: str, styles: set[str]) -> str:
    """Escaped text, in which PubMed's inline tags switch `styles` on and off.

    Each run of text opens and closes its own tags, so one that the input never closes cannot
    spoil the rest of the page.
    """
    parts = []
    start = 0
    for tag in (*INLINE_TAG.finditer(text), None):
        if run := escape(text[start : tag.start() if tag else None], quote=False):
            for name in sorted(styles):
                run = f"<{name}>{run}</{name}>"
            parts.append(run)
        if tag:
            name = tag[2].lower()
            (styles.discard if tag[1] else styles.add)(_SYNONYMS.get(name, name))
            start = tag.end()
    return "".join(parts)
