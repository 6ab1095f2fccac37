"""`gutbrain serve`."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from gutbrain.cli.options import Device, ModelPath

app = typer.Typer()


@app.command()
def serve(
    store: Annotated[
        Path | None,
        typer.Argument(
            metavar="DB", help="A file that `graph build` made.", show_default="demo abstracts"
        ),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 is any free one.")] = 8000,
    host: Annotated[
        str, typer.Option(help="The address to listen on. There is no login.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Also answer to this host name. Repeatable."),
    ] = None,
    model: ModelPath = None,
    device: Device = "cpu",
) -> None:
    """Explore a store in a browser, or through a JSON API."""
    from gutbrain.pipeline.loading import load
    from gutbrain.web import server

    # Either signal unwinds, so that the demo's temporary store is removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        server.serve(store, load(model, device=device, links=False), host, port, allow_host or ())
