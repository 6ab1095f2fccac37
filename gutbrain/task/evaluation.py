"""Everything that `gutbrain evaluate` says about one subtask, as plain data."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from gutbrain.task.mistakes import mistakes
from gutbrain.task.scoring import Answers, Scores, score
from gutbrain.task.significance import compare, intervals
from gutbrain.task.subtasks import Subtask

KINDS = ("missed", "spurious", "wrong_label", "wrong_boundary", "wrong_link")


def evaluate(
    subtask: Subtask,
    predicted: Answers,
    gold: Answers,
    against: Answers | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    scores = score(subtask, predicted, gold)
    kinds = Counter(mistake.kind for mistake in mistakes(subtask, predicted, gold))
    report = {
        **_figures(scores),
        "abstracts": len(gold),
        "discarded": scores.discarded,
        "intervals": intervals(scores, seed),
        "errors": {kind: kinds[kind] for kind in KINDS},
        "classes": {
            " | ".join(kind): {
                **asdict(counts),
                "precision": counts.precision,
                "recall": counts.recall,
                "f1": counts.f1,
            }
            for kind, counts in scores.classes.items()
        },
    }
    if against is not None:
        other = score(subtask, against, gold)
        report["against"] = _figures(other) | asdict(compare(scores, other, seed))
    return report


def mistake_records(subtask: Subtask, predicted: Answers, gold: Answers) -> list[dict[str, Any]]:
    return [
        {
            "subtask": subtask.name,
            "pmid": mistake.pmid,
            "kind": mistake.kind,
            "gold": mistake.gold and subtask.record(mistake.gold),
            "predicted": mistake.predicted and subtask.record(mistake.predicted),
        }
        for mistake in mistakes(subtask, predicted, gold)
    ]


def _figures(scores: Scores) -> dict[str, Any]:
    return {name: value for name, value in vars(scores).items() if isinstance(value, float)}
