"""`offerscope worker`: a worker on its own."""

from pathlib import Path

import click

from explorer.cli.installation import (
    concurrency_option,
    data_option,
    database,
    server_plugin_option,
    stop_signal,
)


@click.command("worker")
@data_option
@concurrency_option
@server_plugin_option
@click.option("--check", is_flag=True, help="Only say whether a worker is alive on this host.")
def command(data: Path | None, concurrency: int, check: bool) -> None:
    """Perform queued jobs. Start any number, on any machines that reach the database and Redis.

    When it is stopped, its jobs go back to the queue.

    \b
    Examples:
      offerscope worker --concurrency 1
      DATABASE_URL=postgres://db/offerscope REDIS_URL=redis://queue offerscope worker
    """
    with database(data):
        from explorer.worker.supervisor import supervise, worker_on_this_host

        if not check:
            supervise(concurrency, lambda: click.echo("The worker is ready."), stop_signal())
        elif worker_on_this_host():
            click.echo("A worker is alive on this host.")
        else:
            raise click.ClickException("No worker is alive on this host.")
