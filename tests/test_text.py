from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gutbrain.document import Document, Mention, without_overlaps
from gutbrain.schema import PREDICATES, TRIPLES
from gutbrain.text.windows import windows
from gutbrain.text.words import Words, blank_tags

PIECES = [
    "<i>",
    "</i>",
    "<sub>",
    " ",
    "\n\n",
    ". ",
    "The",
    "gut",
    "p<0.05",
    "🦠",
    "α",
    "\u200b",
    "_",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)


def sentences(text):
    words = Words(Document("1", abstract=text))
    spans = {n: (words.sentences.index(n), i + 1) for i, n in enumerate(words.sentences)}
    return [words.mention(*span, "DDF").text for span in spans.values()]


@given(texts, texts)
def test_words_hold_every_character_outside_tags_and_spaces(title, abstract):
    document = Document("1", title, abstract)
    words = Words(document)
    assert "".join(words.texts) == "".join(f"{blank_tags(title)} {blank_tags(abstract)}".split())
    for i, text in enumerate(words.texts):
        mention = words.mention(i, i + 1, "DDF")
        assert (mention.text, words.span(mention)) == (text, (i, i + 1))


@pytest.mark.parametrize(
    "expected",
    [
        ["Mice got L. reuteri (p<0.05).", "It helped."],
        ["See Smith et al. Their mice, e.g. Black 6, vs. Controls."],
        ["It needs vitamin D.", "Then it grows."],
        ["Does it work?", "“Yes.”", "(Mostly.)"],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected


def test_paragraphs_joined_without_a_space_are_two_sentences():
    assert sentences("It is the brain.Several ways") == ["It is the brain.", "Several ways"]


@pytest.mark.parametrize(
    ("text", "span", "expected"),
    [
        ("<i>Blautia</i> rose", (0, 1), "Blautia"),
        ("<i>Blautia</i> species", (0, 2), "<i>Blautia</i> species"),
        ("vitamin B<sub>6</sub> rose", (0, 3), "vitamin B<sub>6</sub>"),
        ("<i>the Blautia</i> species", (1, 3), "Blautia</i> species"),
    ],
)
def test_a_mention_keeps_only_the_tags_that_it_reaches_beyond(text, span, expected):
    assert Words(Document("1", abstract=text)).mention(*span, "bacteria").text == expected


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(1, 16)), max_size=200), st.integers(16, 99)
)
def test_windows_fit_and_own_every_word_once(words, limit):
    numbers = list(accumulate(int(roll == 0) for roll, _ in words))
    costs = [cost for _, cost in words]
    found = list(windows(numbers, costs, limit))
    assert [i for window in found for i in window.owned] == list(range(len(words)))
    for seen, owned in found:
        assert set(owned) <= set(seen)
        assert sum(costs[i] for i in seen) <= limit
        if owned.start and numbers[owned.start] == numbers[owned.start - 1]:
            cut = numbers[owned.start]
            assert sum(c for n, c in zip(numbers, costs, strict=True) if n == cut) > limit


def test_windows_are_even_and_an_overlong_sentence_overlaps():
    numbers = [i // 10 for i in range(120)]
    assert [len(w.seen) for w in windows(numbers, [1] * 120, 100)] == [60, 60]
    assert list(windows([0] * 120, [1] * 120, 100))[1] == (range(25, 120), range(50, 100))


def test_the_higher_score_wins_an_overlap():
    def mention(start, end, score, location="abstract"):
        return Mention(location, start, end, "x" * (end - start), "DDF", score)

    best, touching, title = mention(3, 6, 0.9), mention(6, 8, 0.2), mention(3, 6, 0.1, "title")
    assert without_overlaps([mention(0, 7, 0.8), touching, best, title]) == (title, best, touching)


def test_the_schema_covers_the_corpus(corpus):
    from gutbrain.corpus.layout import tier_files
    from gutbrain.formats.organisers import read_json

    files = tier_files(corpus)
    used = {
        (r.subject.label, r.predicate, r.object.label)
        for tier in ("gold", "silver")
        for document in read_json(files[tier])
        for r in document.relations
    }
    assert used <= TRIPLES
    assert {predicate for _, predicate, _ in used} == set(PREDICATES)
