"""`gutbrain ensemble`."""

from dataclasses import asdict
from pathlib import Path
from string import ascii_uppercase
from typing import Annotated

import typer

from gutbrain.cli import reports
from gutbrain.cli.merge import merge
from gutbrain.cli.options import AsJson, CorpusPath, Device, Validation
from gutbrain.corpus.layout import corpus_folder
from gutbrain.errors import UsageError
from gutbrain.model import MANIFEST, Manifest

app = typer.Typer(help="Combine models, or their predictions.", no_args_is_help=True)


@app.command()
def fit(
    models: Annotated[
        list[str] | None,
        typer.Argument(
            help='Trained folders, or "packaged".',
            show_default="packaged, and the entity models in runs/",
        ),
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The ensemble file.")] = Path(
        "ensembles/fitted.toml"
    ),
    relations: Annotated[str, typer.Option(help="The relation model.")] = "packaged",
    corpus: CorpusPath = None,
    validation: Validation = None,
    device: Device = "cpu",
    as_json: AsJson = False,
) -> None:
    """Learn which members decide each category, on the validation split."""
    from gutbrain.formats import read_pmids
    from gutbrain.pipeline.fit import fit_ensemble

    trained = (path.parent for path in sorted(Path("runs").glob(f"*/{MANIFEST}")))
    members = models or [
        "packaged",
        *(str(folder) for folder in trained if "ner" in Manifest.load(folder).thresholds),
    ]
    if len(set(members)) < 2:
        raise UsageError("an ensemble needs two or more models: name them, or train some in runs/")
    table = fit_ensemble(
        members,
        corpus_folder(corpus),
        output,
        relations=relations,
        validation=read_pmids(validation) if validation else None,
        device=device,
    )
    if as_json:
        reports.write_json([asdict(row) for row in table])
        return
    # A rule is too long for a cell, and few of them serve all the categories.
    rules = dict.fromkeys(row.decided_by for row in table if row.decided_by)
    letters = dict(zip(rules, ascii_uppercase, strict=False))
    reports.print_table(
        f"{output}: F1 on the validation split",
        ["category", "n", *table[0].member_f1, "ensemble", "rule"],
        [
            [
                r.label,
                r.mentions,
                *r.member_f1.values(),
                r.ensemble_f1,
                letters.get(r.decided_by, ""),
            ]
            for r in table
        ],
    )
    for rule, letter in letters.items():
        print(f"{letter}: {rule}")


app.command()(merge)
