"""`gutbrain train` and `gutbrain export`."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from gutbrain.cli.options import CorpusPath, Device, Validation
from gutbrain.corpus.layout import corpus_folder
from gutbrain.errors import UsageError
from gutbrain.model import Manifest
from gutbrain.training.recipe import PACKAGED, Recipe, load_recipe

app = typer.Typer()

Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change the recipe: stages.0.epochs=1."),
]


@app.command()
def train(
    recipe: Annotated[str, typer.Argument(help=f"One of {', '.join(PACKAGED)}; or a TOML file.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The model folder.", show_default="runs/RECIPE"),
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(help="A Hugging Face name or folder, in place of the recipe's.")
    ] = None,
    corpus: CorpusPath = None,
    tier: Annotated[
        list[str] | None, typer.Option(metavar="NAME=FILE", help="A further annotated tier.")
    ] = None,
    validation: Validation = None,
    seed: Annotated[int | None, typer.Option(help="In place of the recipe's.")] = None,
    assignments: Assignments = None,
    init_from: Annotated[
        Path | None, typer.Option(help="Start from the weights in this trained folder.")
    ] = None,
    device: Device = "cpu",
) -> None:
    """Train a model. Repeat the command to resume a run that was stopped."""
    from gutbrain.formats import read_pmids
    from gutbrain.pipeline.train import train

    if encoder and init_from:
        raise UsageError("--init-from brings its own encoder: leave out --encoder")
    if not all("=" in entry for entry in tier or ()):
        raise UsageError("--tier takes NAME=FILE")
    folder = output or Path("runs") / Path(recipe).stem
    chosen = load_recipe(recipe, assignments or (), encoder=encoder, seed=seed)
    if chosen.model in ("clear", "hcre"):
        if tier or validation or init_from:
            raise UsageError(f"{chosen.model} takes none of --tier, --validation and --init-from")
        _train_across(chosen, corpus_folder(corpus), folder, device)
        return
    manifest = train(
        chosen,
        corpus_folder(corpus),
        folder,
        extra_tiers={name: Path(file) for name, file in (t.split("=", 1) for t in tier or ())},
        validation=read_pmids(validation) if validation else None,
        init_from=init_from,
        device=device,
    )
    _report(folder, manifest)


@app.command()
def export(
    model: Annotated[Path, typer.Argument(help="A folder from `gutbrain train joint`.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The new model folder.")],
    corpus: CorpusPath = None,
    most_lost: Annotated[
        float, typer.Option(min=0, help="The most validation F1 that int8 may cost.")
    ] = 0.01,
) -> None:
    """Turn a trained joint model into int8 ONNX, which runs without torch."""
    from gutbrain.pipeline.export import export

    with _quiet_exporter():
        _report(output, export(model, output, corpus_folder(corpus), most_lost))


def _train_across(recipe: Recipe, corpus: Path, folder: Path, device: str) -> None:
    """The models of `gutbrain link` learn from bags of abstracts."""
    if recipe.model == "hcre":
        from gutbrain.crossdoc.hcre.train import train as train_hcre

        _report(folder, train_hcre(recipe, corpus, folder, device=device))
        return
    from gutbrain.crossdoc.train import train as train_clear

    with _quiet_exporter():
        card = train_clear(recipe, corpus, folder, device=device)
    print(f"{folder}, on pairs that the latest abstracts relate")
    print("metric     value  95% interval")
    for metric, (value, low, high) in card.validation.items():
        print(f"{metric:<9}{value:>7.3f}  {low:.3f} to {high:.3f}")


@contextmanager
def _quiet_exporter() -> Iterator[None]:
    """The exporter and the quantiser offer advice that does not apply here."""
    for name in ("torch.onnx._internal.exporter._registration", ""):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        yield


def _report(folder: Path, manifest: Manifest) -> None:
    print(f"{folder}, on {len(manifest.validation_pmids)} validation abstracts")
    print("subtask  threshold  micro-F1")
    for subtask, f1 in manifest.scores.items():
        print(f"{subtask:<9}{manifest.thresholds[subtask]:>9.2f}{f1:>10.4f}")
