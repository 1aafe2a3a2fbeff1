"""The `offerscope` command. Each module here is one subcommand, named `command` inside it."""

import gc
import os
import signal
import sys
from importlib import import_module

import click

from allocator.errors import InputError
from explorer.cli.terminal import warn
from explorer.importing import without_collecting_garbage

__all__ = ["main"]

# The summaries are here so that `offerscope --help` need not import every command.
COMMANDS = {
    "serve": "Start the web server and a worker.",
    "run": "Simulate a scenario, and say who launched what.",
    "explain": "Say why a framework is waiting, and prove what would help.",
    "compare": "Run two scenarios on paired seeds, and say who gains and loses.",
    "sweep": "Run a scenario with many settings, and say which is best or enough.",
    "report": "Write a run, or a comparison of two, as one HTML file.",
    "import": "Make a scenario from Mesos dumps or traces, or read a master's log.",
    "replay": "Carry out a trace of allocator calls.",
    "profile": "Profile a scenario, or summarise, convert or compare a profile.",
    "bench": "Time the allocator on its workloads and micro-benchmarks.",
    "bench-log": "Show a Mesos benchmark log's series side by side.",
    "worker": "Perform queued jobs.",
    "account": "Make an account, or reset its password.",
    "migrate": "Create the database, or bring it up to this version.",
    "backup": "Write all scenarios, results and accounts to a file.",
    "restore": "Load a backup into an empty database, of either kind.",
}
MODULES = {"import": "import_files", "bench-log": "bench_log"}  # The others have their own name.


class LazyCommands(click.Group):
    """Imports a subcommand only when it is called, so that `replay` never loads Django."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        with without_collecting_garbage():
            module = import_module(f"{__name__}.{MODULES.get(cmd_name, cmd_name)}")
        command: click.Command = module.command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        # click can suggest only the commands that it has loaded.
        if args[0] not in COMMANDS:
            from difflib import get_close_matches  # Only errors need it, and start-up time counts.

            if near := get_close_matches(args[0], COMMANDS, 1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {near[0]!r}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()  # so that a closed pipe shows here
            return result
        except KeyboardInterrupt:
            ctx.exit(128 + signal.SIGINT)
        except BrokenPipeError:
            # Python flushes once more as it ends. click's own status, 1, would mean a regression.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(128 + signal.SIGPIPE)
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            warn(f"{place}{error.strerror or error}")
            ctx.exit(2)
        except MemoryError:
            warn("This machine ran out of memory.")
            ctx.exit(2)
        except InputError as error:
            warn(str(error))
            ctx.exit(2)
        finally:
            gc.freeze()  # Or Python would look through a whole cluster for garbage as it ends.


@click.group(
    cls=LazyCommands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="offerscope")
def main() -> None:
    """Explore what the Mesos allocator does with a cluster, why, and what each round costs.

    \b
    Examples:
      offerscope serve
      offerscope import state.json roles.json -o cluster.yaml
      offerscope explain cluster.yaml --framework spark
    """
