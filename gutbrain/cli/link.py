"""`gutbrain link` and `gutbrain link-benchmark`."""

import logging
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from gutbrain.cli.llm import (
    LlmContext,
    LlmName,
    LlmTimeout,
    LlmUrl,
    StrategyName,
    TreePath,
    llm_settings,
)
from gutbrain.cli.options import AsJson, CorpusPath, Device, Output
from gutbrain.cli.reports import print_table, wants_tables, write_json
from gutbrain.cli.result_format import result_format
from gutbrain.cli.streams import check_output, writing
from gutbrain.cli.train import Assignments
from gutbrain.errors import UsageError

app = typer.Typer()
log = logging.getLogger(__name__)

Format = Literal["table", "json", "csv"]

_ROWS_IN_A_TABLE = 20


@app.command()
def link(
    store: Annotated[Path, typer.Argument(metavar="DB", help="A file that `graph build` made.")],
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="The same as --concept.")
    ] = None,
    concept: Annotated[
        str | None, typer.Option(help="Only around this concept: a name, a synonym or an id.")
    ] = None,
    predicates: Annotated[
        list[str] | None,
        typer.Option("--predicate", help="Repeatable.", show_default="those of effects"),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=1, help="The most hypotheses.", show_default="100; 20 around a concept"),
    ] = None,
    pairs: Annotated[
        int | None,
        typer.Option(min=1, help="Candidates to read.", show_default="1000; 40 around a concept"),
    ] = None,
    min_papers: Annotated[
        int | None,
        typer.Option(min=1, help="That mention each end.", show_default="3; less in a small store"),
    ] = None,
    method: Annotated[
        Literal["clear", "hcre"],
        typer.Option(case_sensitive=False, help="hcre has an LLM judge CLEAR's best again."),
    ] = "clear",
    stored: Annotated[
        bool, typer.Option("--stored", help="Show what earlier runs stored, and rank nothing.")
    ] = False,
    no_save: Annotated[bool, typer.Option("--no-save", help="Leave the store as it is.")] = False,
    model: Annotated[
        Path | None,
        typer.Option(help="A folder from `train clear`.", show_default="the packaged head"),
    ] = None,
    encoder: Annotated[
        Path | None, typer.Option(help="That head's joint model, if it has moved.")
    ] = None,
    llm: LlmName = None,
    url: LlmUrl = None,
    context: LlmContext = None,
    timeout: LlmTimeout = None,
    tree: TreePath = None,
    strategy: StrategyName = "verified",
    device: Device = "cpu",
    paths: Annotated[int, typer.Option(min=0, help="Paths to quote in a table.")] = 1,
    format_: Annotated[
        Format | None,
        typer.Option(
            "--format",
            case_sensitive=False,
            show_default="by the suffix of -o, a table on a terminal, else JSON",
        ),
    ] = None,
    as_json: AsJson = False,
    output: Output = None,
) -> None:
    """Propose relations that no paper states, from pairs of abstracts that share concepts."""
    from gutbrain.cli import link_tables
    from gutbrain.crossdoc import exports, ranking
    from gutbrain.crossdoc.clear import Clear

    if name is not None and concept is not None:
        raise UsageError("give one concept: as NAME, or with --concept")
    if method != "hcre" and (llm or url or context or timeout or tree):
        raise UsageError("the options of an LLM need --method hcre")
    concept = concept if name is None else name
    form = result_format(format_, as_json, output, get_args(Format))
    check_output(output, [store] if store.exists() else [])
    if stored:
        if pairs or min_papers or model or encoder or llm:
            raise UsageError("--stored ranks nothing, so it takes no option of a ranking")
        found = ranking.stored(store, concept, predicates=predicates or (), method=method)[:limit]
    else:
        hcre = None
        if method == "hcre":
            from gutbrain.crossdoc.hcre.scorer import open_hcre

            hcre = open_hcre(llm_settings(llm, url, context, timeout), tree, strategy, device)
        found = ranking.link(
            store,
            concept,
            predicates=predicates or (),
            limit=limit,
            pairs=pairs,
            min_papers=min_papers,
            clear=Clear(model, encoder, device) if model or encoder else None,
            hcre=hcre,
            save=not no_save,
        )
    shown = found[: limit or _ROWS_IN_A_TABLE] if form == "table" else found
    with writing(output) as stream:
        if form == "table":
            link_tables.write(shown, paths, stream)
        else:
            (exports.write_csv if form == "csv" else exports.write_json)(shown, stream)
    if len(shown) < len(found):
        log.info("These are the first %d of %d. --limit N shows more.", len(shown), len(found))


@app.command()
def link_benchmark(
    encoder: Annotated[
        Path, typer.Option(help="A folder from `gutbrain train joint --set last_year=2022`.")
    ],
    corpus: CorpusPath = None,
    assignments: Assignments = None,
    test: Annotated[
        bool, typer.Option("--test", help="Also score the later years. Choose settings without it.")
    ] = False,
    device: Device = "cpu",
    as_json: AsJson = False,
    output: Output = None,
) -> None:
    """Measure CLEAR, its ablations and the baselines on pairs that later abstracts relate."""
    from gutbrain.corpus.layout import corpus_folder
    from gutbrain.crossdoc.benchmark import run_benchmark
    from gutbrain.training.recipe import load_recipe

    check_output(output, [])
    recipe = load_recipe("clear", assignments or (), encoder=str(encoder))
    report = run_benchmark(recipe, corpus_folder(corpus), test=test, device=device)
    if not wants_tables(as_json, output):
        write_json(report, output)
        return
    for split, results in report.items():
        methods = results["methods"]
        rows = (
            (name, *("{:.3f} ({:.3f} to {:.3f})".format(*figure) for figure in figures.values()))
            for name, figures in methods.items()
        )
        header = ["method", *next(iter(methods.values()))]
        print_table(f"{split}: {results['bags']:,} bags, half of them positive", header, rows)
