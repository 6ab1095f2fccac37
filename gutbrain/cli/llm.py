"""`gutbrain build-tree`, and the options that name an LLM."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
import typer

from gutbrain.cli.options import Device, Output
from gutbrain.cli.streams import check_output, writing
from gutbrain.errors import UsageError
from gutbrain.llm.settings import KEY_VARIABLE, Settings

app = typer.Typer()

LlmName = Annotated[
    str | None,
    typer.Option("--llm", help="A Hugging Face name or folder, or a model at --llm-url."),
]
LlmUrl = Annotated[
    str | None,
    typer.Option(
        "--llm-url",
        help=f"An OpenAI-compatible API, such as http://localhost:8080/v1. Its key, if any, is "
        f"read from {KEY_VARIABLE}.",
    ),
]
LlmContext = Annotated[
    int | None,
    typer.Option(
        "--llm-context",
        help="The LLM's context, in tokens.",
        show_default="a local model's own, else 8192",
    ),
]
LlmTimeout = Annotated[
    float | None,
    typer.Option("--llm-timeout", help="Seconds for one request.", show_default="120"),
]
TreePath = Annotated[
    Path | None,
    typer.Option("--tree", help="HCRE's relation tree.", show_default="the LLM's own, else ours"),
]
StrategyName = Annotated[
    Literal["flat", "tree", "verified"],
    typer.Option("--strategy", help="HCRE asks once, level by level, or also checks each level."),
]


def llm_settings(
    name: str | None, url: str | None, context: int | None, timeout: float | None
) -> Settings:
    if not name:
        raise UsageError("name a language model with --llm, such as google/flan-t5-base")
    given = {"name": name, "url": url, "context": context, "timeout": timeout}
    try:
        return msgspec.convert({k: v for k, v in given.items() if v is not None}, Settings)
    except msgspec.ValidationError as error:
        raise UsageError(str(error).replace("`$.", "`--llm-")) from error


@app.command()
def build_tree(
    llm: LlmName = None,
    url: LlmUrl = None,
    context: LlmContext = None,
    timeout: LlmTimeout = None,
    depth: Annotated[int, typer.Option(min=1, max=4, help="The most levels of groups.")] = 2,
    width: Annotated[int, typer.Option(min=2, max=8, help="The most groups in a group.")] = 4,
    device: Device = "cpu",
    output: Output = None,
) -> None:
    """Have an LLM group the predicates into a relation tree, for `link --method hcre`."""
    from gutbrain.crossdoc.hcre.building import build_tree
    from gutbrain.crossdoc.hcre.tree import tree_text
    from gutbrain.llm import open_llm
    from gutbrain.pipeline.kinds import train_extra

    settings = llm_settings(llm, url, context, timeout)
    check_output(output, [])
    with train_extra("a local LLM"):
        model = open_llm(settings, device)
    tree = build_tree(model, depth, width)
    with writing(output) as stream:
        stream.write(tree_text(tree))
