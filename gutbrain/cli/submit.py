"""`gutbrain submit` and `gutbrain validate`."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gutbrain.cli import reports
from gutbrain.cli.options import Device, Edition, ModelPath, Vocabularies
from gutbrain.errors import GutbrainError, UsageError
from gutbrain.task.subtasks import SUBTASKS

if TYPE_CHECKING:
    from gutbrain.document import Document
    from gutbrain.pipeline.extractor import Extractor
    from gutbrain.task.scoring import Answers

app = typer.Typer()
log = logging.getLogger(__name__)


@app.command()
def submit(
    inputs: Annotated[list[Path], typer.Argument(help="Articles, or ready prediction files.")],
    team: Annotated[str, typer.Option(help="With no underscore or space.")],
    run: Annotated[str, typer.Option(help="Letters and digits.")],
    desc: Annotated[str | None, typer.Option(help="A suffix for the runs' names.")] = None,
    edition: Annotated[Edition, typer.Option(help="The year of the task.")] = "2025",
    subtask: reports.Subtasks = None,
    model: ModelPath = None,
    entities: Annotated[
        Path | None, typer.Option(help="Relate the entities of this model, ensemble or file.")
    ] = None,
    inventory: Annotated[
        Edition | None,
        typer.Option(help="Whose concept inventory to link to.", show_default="the edition's"),
    ] = None,
    vocabularies: Vocabularies = None,
    device: Device = "cpu",
    source: Annotated[
        Literal["articles", "predictions"] | None,
        typer.Option("--from", help="What the inputs are.", show_default="told by their content"),
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The zip's folder.")] = Path(
        "submissions"
    ),
    training: Annotated[str, typer.Option(help="For the .meta: the type of training.")] = "",
    preprocessing: Annotated[str, typer.Option(help="For the .meta: the pre-processing.")] = "",
    data: Annotated[str, typer.Option(help="For the .meta: the training data.")] = "",
    details: Annotated[str, typer.Option(help="For the .meta: details of the run.")] = "",
    repository: Annotated[str, typer.Option(help="For the .meta: a link to your code.")] = "",
) -> None:
    """Add a run for each subtask to the team's leaderboard zip."""
    from gutbrain.model import Description
    from gutbrain.task.submitting import Entry

    entry = Entry(output, team, run, int(edition), desc)
    asked = reports.asked_subtasks(subtask)
    entry.earlier_runs(asked)
    if source == "predictions" and model:
        raise UsageError("--model runs on articles, and cannot go with --from predictions")

    if (source or _kind_of(inputs, model)) == "predictions":
        if inventory or vocabularies:
            raise UsageError(
                "--inventory and --vocabulary need articles; predictions keep their URIs"
            )
        if entities:
            raise UsageError("--entities needs articles; predictions keep their relations")
        articles, system = None, Description("", "", "", "")
        answers = _from_files(inputs, asked, entry.edition)
    else:
        from gutbrain.pipeline.loading import load

        articles = _articles(inputs)
        extractor = load(
            model,
            device=device,
            entities=entities,
            links=any(
                SUBTASKS[name].needs_links and entry.edition in SUBTASKS[name].ids
                for name in asked or SUBTASKS
            ),
            edition=int(inventory or edition),
            vocabularies=vocabularies or (),
        )
        names = asked or _of_edition(list(extractor.thresholds), entry.edition, "the model")
        entry.earlier_runs(names)
        answers, system = _from_model(extractor, articles, names), extractor.description

    given = {"training": training, "preprocessing": preprocessing, "data": data, "details": details}
    system = replace(system, **{field: text for field, text in given.items() if text})
    runs = entry.submit(answers, system, repository, articles)
    for name, by_pmid in zip(runs, answers.values(), strict=True):
        items = sum(map(len, by_pmid.values()))
        log.info("Added %s: %d items in %d abstracts", name, items, len(by_pmid))
    typer.echo(entry.path)


@app.command()
def validate(
    path: Annotated[Path, typer.Argument(help="A zip, a folder, or a run's .json or .meta.")],
    edition: Annotated[
        Edition | None, typer.Option(help="The year of the task.", show_default="told by the names")
    ] = None,
    articles: Annotated[
        Path | None, typer.Option(help="Check PMIDs and offsets against these articles.")
    ] = None,
) -> None:
    """Name every rule that a submission breaks."""
    from gutbrain.task.validation import validate

    findings = validate(
        path, int(edition) if edition else None, _articles([articles]) if articles else None
    )
    for finding in findings:
        typer.echo(f"{'warning' if finding.is_warning else 'error'}: {finding}")
    if broken := sum(not finding.is_warning for finding in findings):
        raise GutbrainError(f"{path} is not valid: {broken} {'errors' if broken > 1 else 'error'}")
    typer.echo(f"{path} is valid")


def _kind_of(inputs: list[Path], model: Path | None) -> str:
    from gutbrain.formats.predictions import kind_of

    kinds = {kind_of(path): path for path in inputs}
    if model:
        if "predictions" in kinds:
            raise UsageError(
                f"--model runs on articles, but {kinds['predictions']} holds predictions; "
                "if it has the text too, say --from articles"
            )
        return "articles"
    if "corpus" in kinds:
        raise UsageError(
            f"{kinds['corpus']} has text and an annotator's labels; say --from articles to run "
            "the model on the text, or --from predictions to submit the labels"
        )
    if "articles" in kinds and len(kinds) > 1:
        raise UsageError(f"{kinds['articles']} holds articles, but another input holds predictions")
    return "articles" if "articles" in kinds else "predictions"


def _of_edition(available: list[str], edition: int, source: str) -> list[str]:
    wanted = [name for name, subtask in SUBTASKS.items() if edition in subtask.ids]
    names = [name for name in wanted if name in available]
    if not names:
        raise UsageError(
            f"{source} answers only {', '.join(available)}, which {edition} does not have; "
            "name another --edition or a --subtask"
        )
    if left_out := [name for name in wanted if name not in names]:
        log.info("Left out, since %s does not answer it: %s", source, ", ".join(left_out))
    return names


def _from_files(paths: list[Path], asked: list[str], edition: int) -> dict[str, "Answers"]:
    from gutbrain.formats.predictions import best_for, read

    files = [read(path) for path in paths]
    # By fields, since tm-re and m-re are one answer under two names.
    shapes = {SUBTASKS[name].fields for file in files for name in file.subtasks}
    held = [name for name, subtask in SUBTASKS.items() if subtask.fields in shapes]
    chosen = {
        name: best_for(SUBTASKS[name], files)
        for name in asked or _of_edition(held, edition, "the input")
    }
    for file in files:
        names = [name for name, best in chosen.items() if best is file]
        log.info("From the predictions in %s: %s", file.path, ", ".join(names) or "nothing")
    return {name: file.answers(SUBTASKS[name]) for name, file in chosen.items()}


def _articles(paths: list[Path]) -> dict[str, "Document"]:
    from gutbrain.formats import read

    articles = {document.id: document for document in read(paths)}
    if not articles:
        raise GutbrainError(f"no articles in {', '.join(map(str, paths))}")
    return articles


def _from_model(
    extractor: "Extractor", articles: dict[str, "Document"], names: list[str]
) -> dict[str, "Answers"]:
    from tqdm import tqdm

    results = tqdm(extractor(articles.values()), total=len(articles), unit="abstract", disable=None)
    by_pmid = {r.document.id: {name: list(r.items(name)) for name in names} for r in results}
    return {name: {pmid: items[name] for pmid, items in by_pmid.items()} for name in names}
