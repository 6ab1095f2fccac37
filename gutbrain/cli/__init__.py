"""The command line: a thin layer over the library.

Commands import what they need when they run, so that `--help` answers at once.
"""

import logging
import sys

import typer

from gutbrain.cli import (
    corpus,
    ensemble,
    evaluate,
    fetch,
    graph,
    index,
    link,
    llm,
    run,
    serve,
    submit,
    train,
)
from gutbrain.errors import GutbrainError, UsageError

app = typer.Typer(
    help="Extract entities and relations from gut-brain abstracts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (run, evaluate, submit, fetch, train, index, link, llm, serve):
    app.add_typer(commands.app)
app.add_typer(corpus.app, name="corpus")
app.add_typer(ensemble.app, name="ensemble")
app.add_typer(graph.app, name="graph")


def main() -> None:
    """Exit 0 on success, 1 for a failed job and 2 for a wrong call."""
    log = logging.getLogger("gutbrain")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="gutbrain")
    except (GutbrainError, OSError) as error:
        if isinstance(error, OSError) and error.filename:
            log.error("gutbrain: %s: %s", error.filename, error.strerror)
        else:
            log.error("gutbrain: %s", error)
        sys.exit(2 if isinstance(error, UsageError) else 1)
