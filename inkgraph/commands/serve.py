"""`inkgraph serve`: the workbench in the browser."""

import ipaddress
import re
import socket
import sys
from threading import Thread
from typing import Annotated

import typer

from inkgraph.commands.options import ArchiveOption
from inkgraph.commands.output import note
from inkgraph.errors import InkgraphError

TOKEN = re.compile(r"[\w.~-]{16,}", re.ASCII)


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8765,
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="The IP address to listen on. Any but loopback needs a token."),
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(metavar="TOKEN", envvar="INKGRAPH_TOKEN", help="A secret that every client must show."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser, if run from a terminal.")] = True,
    archive: ArchiveOption = "default",
) -> None:
    """Browse, search, review and export in a web page. Stop it with Ctrl-C.

    Example: inkgraph serve --port 8080
    """
    address = _address(host, token)
    with _listening(address, port) as listener:
        import webbrowser

        import uvicorn

        from inkgraph.web.app import create_app

        app = create_app(archive, token)
        name = "localhost" if address.is_unspecified else f"[{address}]" if address.version == 6 else address
        url = f"http://{name}:{listener.getsockname()[1]}/"
        note(f"The workbench is at {url}{'?token=TOKEN' if token else ''}")
        if browser and not token and sys.stdout.isatty():
            Thread(target=webbrowser.open, args=[url], daemon=True).start()
        uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none")).run([listener])


def _address(host: str, token: str | None) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    try:
        address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        raise typer.BadParameter(f"{host!r} is not an IP address", param_hint="--host") from None
    if token is None and not address.is_loopback:
        raise typer.BadParameter(
            "others could reach this address, so set INKGRAPH_TOKEN", param_hint="--host"
        )
    if token is not None and not TOKEN.fullmatch(token):
        raise typer.BadParameter("it needs 16 or more letters, digits or .-_~", param_hint="--token")
    return address


def _listening(address: ipaddress.IPv4Address | ipaddress.IPv6Address, port: int) -> socket.socket:
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        listener = socket.create_server((str(address), port), family=family)
    except OSError as error:
        raise InkgraphError(f"Cannot listen: {error.strerror}. Choose another --port or --host.") from error
    # Connections inherit this. Without it each small answer waits 40 ms for the client's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
