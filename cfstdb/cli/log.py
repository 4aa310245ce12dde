"""Listing the imports and decisions."""

import click

from cfstdb.cli.options import format_option, pass_workspace
from cfstdb.cli.output import print_rows
from cfstdb.workspace import Workspace


@click.command("log")
@format_option
@pass_workspace
def log_command(workspace: Workspace, output_format: str) -> None:
    """List every import and decision, with who, when and why.

    An entry is standing, undone, or lapsed: it has no effect on today's data.
    """
    from cfstdb.curation.history import read_history
    from cfstdb.db.database import Database

    with Database.open(workspace).reading() as connection:
        entries = read_history(connection)
    print_rows(entries, output_format)
