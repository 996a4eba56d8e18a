"""osama serve"""

import socket
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from osama.cli import options as opt
from osama.cli.terminal import say
from osama.errors import OsamaError

_SHORTEST_TOKEN = 16


def serve(
    *,
    host: Annotated[str, typer.Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="P", min=0, max=65535, help="0 picks a free one.")] = 8052,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where jobs are kept.  [default: your osama-solver app folder]")
    ] = None,
    token: Annotated[
        str | None, typer.Option(envvar="OSAMA_TOKEN", metavar="TEXT", help="A secret that API requests must bear.")
    ] = None,
    entries: Annotated[Path | None, opt.folder("Offer the entries in this folder or zip on Compare.")] = None,
    confining: opt.Confining,
    scheduler: opt.Scheduler = None,
) -> None:
    """Serve the API, and a page to play, solve and compare.

    Example: osama serve --port 8052
    """
    import uvicorn

    from osama.batch.cluster import connect
    from osama.service.app import create_app
    from osama.service.guard import is_loopback

    if not token and not is_loopback(host):
        raise typer.BadParameter("to listen beyond this machine, set a token with OSAMA_TOKEN or --token")
    if token and not (len(token) >= _SHORTEST_TOKEN and token.isascii() and token.isprintable()):
        raise typer.BadParameter(f"a token is at least {_SHORTEST_TOKEN} printable ASCII characters")
    if scheduler:
        connect(scheduler).close()  # so that a wrong address is refused now, and not job by job
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise OsamaError(f"cannot listen on {host} port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio does so only for sockets of its own
    data = data or Path(typer.get_app_dir("osama-solver"))
    app = create_app(data, token, scheduler=scheduler, entries=entries, **confining._asdict())

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            with suppress(OSError):  # a log on a full disk must not keep us from deleting jobs
                say(f"Serving on http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")

    Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3)).run([listener])
