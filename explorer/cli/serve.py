"""`offerscope serve`: the web server and a worker."""

import os
import socket
from functools import partial
from pathlib import Path
from shlex import quote

import click

from allocator.errors import InputError
from explorer.access.addresses import is_loopback
from explorer.cli.installation import (
    concurrency_option,
    data_option,
    database,
    server_plugin_option,
    stop_signal,
)


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), help="0 takes any.  [default: 8000, if it is free]"
)
@data_option
@concurrency_option
@server_plugin_option
@click.option("--no-worker", is_flag=True, help="Leave all jobs to `offerscope worker`.")
def command(
    host: str, port: int | None, data: Path | None, concurrency: int, no_worker: bool
) -> None:
    """Start the web server and a worker. Ctrl-C stops both.

    On any address but this machine's own, everyone has to log in.

    \b
    Examples:
      offerscope serve
      offerscope serve --port 9000 --data ./offerscope-data
      offerscope serve --host 0.0.0.0
    """
    listener = listen(host.strip("[]"), port)
    address, port = listener.getsockname()[:2]
    if is_loopback(address):
        os.environ["OFFERSCOPE_BOUND_TO"] = bracketed(address)
    else:
        os.environ["OFFERSCOPE_LOGIN"] = "1"
    with database(data):
        from explorer.worker.supervisor import supervise

        stop = stop_signal()
        reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        ready = partial(announce, f"http://{bracketed(reachable)}:{port}/", first_steps(data))
        if no_worker:
            start_web_server(listener)
            ready()
            stop.wait()
        else:
            # Or the forked worker would keep the port open too.
            os.register_at_fork(after_in_child=listener.close)
            supervise(concurrency, ready, stop, meanwhile=partial(start_web_server, listener))


def start_web_server(listener: socket.socket) -> None:
    from explorer.webserver.server import serve_in_background

    serve_in_background(listener)


def listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in [8000, 0] if port is None else [port]:
        try:
            return socket.create_server((host, candidate), family=family)
        except OSError as error:
            cause = (error.strerror or str(error)).partition(" (while")[0]
    raise InputError(f"Cannot listen on {host}, port {port or 8000}: {cause}.")


def bracketed(address: str) -> str:
    return f"[{address}]" if ":" in address else address


def first_steps(data: Path | None) -> str:
    from django.conf import settings
    from django.contrib.auth.models import User

    if not settings.LOGIN_REQUIRED or User.objects.exists():
        return ""
    option = f" --data {quote(str(data.absolute()))}" if data else ""
    return (
        "\nEveryone has to log in, and there is no account yet. Make one with:"
        f"\n  offerscope account NAME{option}"
    )


def announce(url: str, advice: str) -> None:
    click.echo(f"Offerscope is ready at {url}{advice}")
