"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Edition = Literal["2025", "2026"]

Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")
]
ModelPath = Annotated[
    Path | None,
    typer.Option(
        "--model", help="A trained folder or an ensemble file.", show_default="the packaged model"
    ),
]
Device = Annotated[Literal["cpu", "cuda"], typer.Option(help="Where a torch model runs.")]
CorpusPath = Annotated[
    Path | None,
    typer.Option(
        "--corpus",
        help="The GutBrainIE corpus folder.",
        show_default="$GUTBRAIN_CORPUS, else corpora/gutbrainie",
    ),
]
Vocabularies = Annotated[
    list[Path] | None,
    typer.Option("--vocabulary", help="Link to these concepts first: TSV or OBO. Repeatable."),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Have the workers of this Dask scheduler do the work."),
]
Shards = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="With --scheduler: a folder for finished work, which all the workers see.",
        show_default="the name of -o, with .shards added",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, not tables.")]
Validation = Annotated[
    Path | None,
    typer.Option(help="A file of PMIDs to hold out.", show_default="the packaged validation split"),
]
