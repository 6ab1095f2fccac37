"""Hypotheses, for a person to read."""

from collections.abc import Sequence
from typing import TextIO

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from gutbrain.cli.terminal import plain
from gutbrain.graph.hypotheses import Hypothesis


def write(hypotheses: Sequence[Hypothesis], paths: int, stream: TextIO) -> None:
    """Each with its best few paths."""
    console = Console(file=stream, markup=False, emoji=False, highlight=False)
    with console.capture() as capture:
        for rank, hypothesis in enumerate(hypotheses, 1):
            _hypothesis(console, rank, hypothesis, paths)
        console.print(
            "These are hypotheses: no paper in the store states them. The score only ranks them."
            if hypotheses
            else "There are no hypotheses."
        )
    stream.write(capture.get())


def _hypothesis(console: Console, rank: int, h: Hypothesis, paths: int) -> None:
    subject, object_ = plain(h.subject), plain(h.object)
    console.print(
        Text.assemble(
            f"{rank}. ",
            (subject, "bold"),
            f" > {h.predicate}? > ",
            (object_, "bold"),
            (f" ({h.score:.2f}; paths: {len(h.paths)})", "cyan"),
            (" STALE" * h.stale, "yellow"),
        )
    )
    for path in h.paths[:paths]:
        bridges = [*map(plain, path.bridges)]
        lines = [Text(f"by way of {'; '.join(bridges)}", "italic")]
        ends = (path.head_pmid, path.head_sentences), (path.tail_pmid, path.tail_sentences)
        for pmid, sentences in ends:
            quoted = Text(" … ".join(map(plain, sentences)))
            quoted.highlight_words([subject, object_, *bridges], "underline", case_sensitive=False)
            lines.append(Text.assemble((f"{plain(pmid)}: ", "cyan"), quoted))
        console.print(Padding(Text("\n").join(lines), (0, 0, 1, 4), expand=False))
