"""The options that choose rows, which `graph query` and `graph export` share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from gutbrain.schema import LABELS, PREDICATES


def _text(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def _options(
    concept: Annotated[
        list[str] | None,
        _text("NAME", "A name, synonym or URI, at either end. Give two for one at each end."),
    ] = None,
    subject: Annotated[str | None, _text("NAME", "The concept at this end.")] = None,
    object: Annotated[str | None, _text("NAME", "The concept at this end.")] = None,
    descendants: Annotated[
        bool, typer.Option("--descendants", help="A taxon also stands for the taxa below it.")
    ] = False,
    label: Annotated[
        str | None, _text("TYPE", f"At an end that no concept takes: {', '.join(LABELS)}.")
    ] = None,
    predicate: Annotated[str | None, _text("P", f"One of {', '.join(PREDICATES)}.")] = None,
    year_from: Annotated[
        int | None, typer.Option("--from", metavar="YEAR", help="Published in or after.")
    ] = None,
    year_to: Annotated[
        int | None, typer.Option("--to", metavar="YEAR", help="Published in or before.")
    ] = None,
    min_confidence: Annotated[
        float, typer.Option(help="From 0 to 1.", show_default="all that is stored")
    ] = 0.0,
    reviews: Annotated[bool, typer.Option(help="Whether reviews count.")] = True,
    text: Annotated[
        str | None, _text("WORDS", 'Words, or "phrases", that the title or abstract must have.')
    ] = None,
    pmid: Annotated[str | None, _text("ID", "One paper.")] = None,
    claim: Annotated[str | None, _text("ID", "One claim.")] = None,
    stance: Annotated[
        str | None, _text("S", "for, against, disputed, uncertain or retracted.")
    ] = None,
    verdict: Annotated[
        str | None, _text("V", "Only the accepted evidence, or only the rejected.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=0, help="Only the first rows.")] = None,
) -> None:
    """Only the signature counts. The names are the fields of `gutbrain.graph.Filter`."""


def with_filters(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the options above in place of the command's `**filters`."""

    @wraps(command)
    def filtered(**arguments: Any) -> None:
        command(**arguments | {"concept": arguments["concept"] or []})

    *own, _ = inspect.signature(command).parameters.values()
    parameters = [*own, *inspect.signature(_options).parameters.values()]
    filtered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    filtered.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return filtered
