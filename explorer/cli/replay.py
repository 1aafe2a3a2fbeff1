"""`offerscope replay`."""

from pathlib import Path

import click
import orjson

from allocator.engine import relax_garbage_collector, replay
from allocator.errors import InputError
from allocator.files import read_bytes, read_json_lines
from explorer.cli.options import INPUT, engine_option, plugin_option


@click.command("replay")
@click.argument("trace", type=INPUT)
@engine_option
@click.option(
    "--estimate", is_flag=True, help="Also give each round's mesos_seconds: what Mesos would take."
)
@plugin_option
def command(trace: Path, engine: str, estimate: bool) -> None:
    """Carry out a trace of allocator calls.

    Prints one line of JSON for each `allocate` and `report` in TRACE.

    \b
    Examples:
      offerscope run cluster.yaml --trace calls.jsonl
      offerscope replay calls.jsonl
    """
    relax_garbage_collector()
    try:
        for answer in replay(read_json_lines(read_bytes(trace)), engine, estimate):
            click.echo(orjson.dumps(answer))
    except InputError as error:
        raise error.in_file(str(trace)) from None
