"""`gutbrain ensemble merge`."""

import logging
from pathlib import Path
from typing import Annotated, Literal

import typer

from gutbrain.cli import reports
from gutbrain.cli.options import Output
from gutbrain.cli.streams import check_output, writing
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.task.subtasks import SUBTASKS

log = logging.getLogger(__name__)


def merge(
    files: Annotated[list[Path], typer.Argument(help="Two or more prediction files, best first.")],
    how: Annotated[
        Literal["union", "intersection", "vote"],
        typer.Option(help="Keep an item that any file has, that all have, or that most have."),
    ],
    min_votes: Annotated[
        int | None, typer.Option(min=1, help="For a vote.", show_default="more than half")
    ] = None,
    subtask: reports.Subtasks = None,
    output: Output = None,
) -> None:
    """Merge several systems' prediction files.

    Of overlapping entities, the one in the most files stays; among equals the longest, and then
    that of the earliest file.
    """
    from gutbrain.ensemble import merge as merging
    from gutbrain.formats.predictions import read
    from gutbrain.task.records import encode

    names = reports.asked_subtasks(subtask)
    if len(files) < 2:
        raise UsageError("merging takes two or more files")
    if min_votes and (how != "vote" or min_votes > len(files)):
        raise UsageError(f"--min-votes goes with --how vote, and is at most {len(files)} here")
    if {"ner", "nerd"} <= set(names):
        raise UsageError("ner and nerd share the key `entities`; merge them one at a time")
    check_output(output, files)

    systems = [read(path) for path in files]
    names = (
        names
        or [name for name in SUBTASKS if all(name in system.subtasks for system in systems)]
        or [n for n in systems[0].subtasks if all(s.can_answer(SUBTASKS[n]) for s in systems)]
    )
    if not names:
        held = "; ".join(f"{system.path} holds {', '.join(system.subtasks)}" for system in systems)
        raise GutbrainError(f"the files share no subtask: {held}")
    if {"ner", "nerd"} <= set(names):
        names.remove("ner")
        log.info("Entities must agree on their URI too; use --subtask ner to ignore it")
    pmids = {pmid for system in systems for pmid in system.records}
    for system in systems:
        if absent := len(pmids) - len(system.records):
            log.warning(
                "%s lacks %d of the abstracts, and votes for nothing there", system.path, absent
            )

    needed = min_votes or merging.votes_needed(how, len(systems))
    merged = {
        name: merging.merge(SUBTASKS[name], [s.answers(SUBTASKS[name]) for s in systems], needed)
        for name in names
    }
    with writing(output) as stream:
        stream.write(encode(merged))
    for name, answers in merged.items():
        log.info("%s: %d items in %d abstracts", name, sum(map(len, answers.values())), len(pmids))
