"""Invented abstracts whose paths are known, and a corpus with a rule to be learned."""

import random
from dataclasses import replace

from tests.graph.papers import paper
from tests.models.tiny import marked, write_tier

#: Roseburia and migraine meet only by way of butyrate.
PAPERS = {
    "1": paper(
        "We sampled [patients|human]. <i>[Roseburia|bacteria]</i> makes [butyrate|chemical].",
        (1, "interact", 2),
        year="2019",
    ),
    "2": paper(
        "[Migraine|DDF] is common in [patients|human]. It hurts. "
        "[Butyrate|chemical] eased [migraine|DDF].",
        (2, "influence", 3),
        year="2020",
    ),
    "3": paper("[Inulin|dietary supplement] was given to [patients|human].", year="2021"),
}

_SYLLABLES = ["ka", "lo", "mi", "nu", "pe", "ro", "ti", "vu"]
NAMES = [f"{a}{b}" for a in _SYLLABLES for b in _SYLLABLES]


def documents(count=260):
    """Only every other chemical is ever related to a disorder, and the text tells which."""
    chance = random.Random(0)
    for number in range(count):
        place, (disorder, *others) = chance.randrange(40), chance.sample(NAMES[:40], 3)
        chemical, is_active = f"[{NAMES[place]}zol|chemical]", place % 2
        text = f"{chemical} strongly relieved" if is_active else f"{chemical} was only a solvent in"
        text = f"The {text} [{disorder}osis|DDF]. "
        text += " ".join(f"We saw the [{name}trum|anatomical location]." for name in others)
        relations = [(0, "influence", 1)] * is_active
        document = marked(str(1000 + number), "A trial.", text, relations)
        yield replace(document, year=str(2015 + 10 * number // count))


def write_corpus(folder):
    write_tier(folder, "gold", documents())
    return folder
