import socket
import sys
import webbrowser
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from sightword.cli.options import LibraryFile, Threads
from sightword.errors import UsageError
from sightword.extras import require


def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any that is free.")
    ] = 8642,
    model: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The model for uploads. Default: the library's."),
    ] = None,
    library: LibraryFile = None,
    threads: Threads = None,
) -> None:
    """Look at your library, search it and correct it, in a browser on this machine.

    Example: sightword serve --port 8000
    """
    require("web", "serve")
    import uvicorn

    from sightword.library import Library
    from sightword.model import Model
    from sightword.progress import say
    from sightword.web import create_app

    Model(model)  # a wrong folder or library is refused now, and not at the first request
    opened = Library(library)
    count = len(opened)
    try:
        listening = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UsageError(f"cannot listen on port {port}: {error.strerror}. Try --port.") from error
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://127.0.0.1:{listening.getsockname()[1]}/"
    config = uvicorn.Config(create_app(opened, model), log_level="warning", proxy_headers=False)
    say(f"Serving {count:,} pictures at {address} (Ctrl-C stops it)")
    if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
        Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    uvicorn.Server(config).run([listening])
