"""`gutbrain evaluate`."""

import json
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gutbrain.cli import reports
from gutbrain.cli.options import AsJson, Output
from gutbrain.cli.streams import check_output, writing
from gutbrain.errors import GutbrainError
from gutbrain.task.subtasks import SUBTASKS

if TYPE_CHECKING:
    from gutbrain.formats.predictions import PredictionFile

app = typer.Typer()
log = logging.getLogger(__name__)


@app.command()
def evaluate(
    predictions: Annotated[Path, typer.Argument(help="A prediction file, or - for stdin.")],
    gold: Annotated[Path, typer.Option(help="An annotated file of either edition.")],
    subtask: reports.Subtasks = None,
    against: Annotated[
        Path | None, typer.Option(help="Another system's predictions, for a paired test.")
    ] = None,
    errors: Annotated[
        Path | None, typer.Option(help="Write each mistake to this file, as JSON Lines.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the intervals and the test.")] = 0,
    as_json: AsJson = False,
    output: Output = None,
) -> None:
    """Score predictions as the organisers do, with intervals and an error breakdown."""
    from gutbrain.formats.predictions import read
    from gutbrain.task import evaluation

    asked = reports.asked_subtasks(subtask)
    for written in (output, errors):
        check_output(written, [predictions, gold, against or gold])
    ours, truth = read(predictions), read(gold)
    others = [read(against)] if against else []
    names = asked or _shared_subtasks(ours, [truth, *others])
    for file in (ours, *others):
        _check_pmids(file, truth)

    results, mistakes = {}, []
    for name in names:
        task = SUBTASKS[name]
        predicted, expected = ours.answers(task), truth.answers(task)
        theirs = others[0].answers(task) if others else None
        results[name] = evaluation.evaluate(task, predicted, expected, theirs, seed)
        if errors:
            mistakes += evaluation.mistake_records(task, predicted, expected)
        if discarded := results[name]["discarded"]:
            log.warning("%s: dropped %d duplicate or overlapping predictions", name, discarded)
    if errors:
        with writing(errors) as stream:
            stream.writelines(json.dumps(mistake) + "\n" for mistake in mistakes)
    if reports.wants_tables(as_json, output):
        for table in _tables(results):
            reports.print_table(*table)
    else:
        reports.write_json(results, output)


def _shared_subtasks(ours: "PredictionFile", others: Sequence["PredictionFile"]) -> list[str]:
    names = ours.subtasks
    for file in others:
        lacking = [name for name in names if not file.can_answer(SUBTASKS[name])]
        names = [name for name in names if name not in lacking]
        if not names:
            raise GutbrainError(
                f"{file.path}: nothing for {', '.join(lacking)}; "
                f"it holds {', '.join(file.subtasks)}"
            )
        if lacking:
            log.info("Not scored, since %s has nothing for it: %s", file.path, ", ".join(lacking))
    return names


def _check_pmids(file: "PredictionFile", gold: "PredictionFile") -> None:
    if unknown := [pmid for pmid in file.records if pmid not in gold.records]:
        raise GutbrainError(
            f"{file.path}: {len(unknown)} of its {len(file.records)} PMIDs are not in "
            f"{gold.path}, such as {unknown[0]}"
        )
    if absent := len(gold.records) - len(file.records):
        log.warning("%s lacks %d of the gold's abstracts; they count as missed", file.path, absent)


def _tables(results: dict[str, dict[str, Any]]) -> Iterator[tuple[str, list[str], list[list[Any]]]]:
    """The long ones first, so that the headline figures end up on the screen."""
    for name, result in results.items():
        columns = ["gold", "predicted", "correct", "precision", "recall", "f1"]
        classes = sorted(result["classes"].items(), key=lambda pair: -pair[1]["gold"])
        rows = [[kind, *(figures[column] for column in columns)] for kind, figures in classes]
        yield f"{name} by class", ["class", "gold", "pred.", "right", "P", "R", "F1"], rows

    kinds = [kind.replace("_", " ") for kind in next(iter(results.values()))["errors"]]
    rows = [[name, *result["errors"].values()] for name, result in results.items()]
    yield "Mistakes", ["subtask", *kinds], rows

    rows = [[name, *_triple(result, "macro")] for name, result in results.items()]
    yield "Macro", ["subtask", "P", "R", "F1"], rows

    rows = [
        [
            name,
            *_triple(result, "micro"),
            _range(result["intervals"]["micro_f1"]),
            result["strict_f1"],
        ]
        for name, result in results.items()
    ]
    yield "Micro", ["subtask", "P", "R", "F1", "95% interval", "strict F1"], rows

    rows = [
        [name, other["micro_f1"], other["difference"], _range(other["interval"]), other["p_value"]]
        for name, result in results.items()
        if (other := result.get("against"))
    ]
    if rows:
        header = ["subtask", "its F1", "difference", "95% interval", "p"]
        yield "Micro-F1 against the other system", header, rows


def _triple(result: dict[str, Any], average: str) -> list[float]:
    return [result[f"{average}_{figure}"] for figure in ("precision", "recall", "f1")]


def _range(interval: tuple[float, float]) -> str:
    return "{:.3f} to {:.3f}".format(*interval)
