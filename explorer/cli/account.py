"""`offerscope account`: who may log in."""

import os
from pathlib import Path

import click

from allocator.errors import InputError
from explorer.cli.installation import data_option, database


@click.command("account")
@click.argument("name")
@data_option
@click.option("--remove", is_flag=True, help="End the account, its sessions and its token.")
def command(name: str, data: Path | None, remove: bool) -> None:
    """Make an account, or reset its password.

    Prints its new API token. The password is asked for, unless OFFERSCOPE_PASSWORD holds it.

    \b
    Examples:
      offerscope account ops
      offerscope account ops --remove
    """
    with database(data):
        from explorer.access.accounts import remove_account, set_account

        if remove:
            remove_account(name)
            click.echo(f"{name} can no longer log in.")
        else:
            token = set_account(name, os.environ.get("OFFERSCOPE_PASSWORD") or ask_for_password())
            click.echo(f"{name} can log in now. API token: {token}")


def ask_for_password() -> str:
    try:
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    except click.Abort as abort:  # click's word for both Ctrl-C and the end of input
        if isinstance(abort.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise InputError("No password was given. Type one, or set OFFERSCOPE_PASSWORD.") from None
