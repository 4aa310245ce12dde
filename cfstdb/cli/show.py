"""Looking at a specimen or a paper."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from cfstdb.cli.log import print_entries
from cfstdb.cli.options import format_option, pass_workspace
from cfstdb.cli.output import print_rows
from cfstdb.cli.paragraphs import print_heading
from cfstdb.workspace import Workspace

if TYPE_CHECKING:
    from cfstdb.db.database import Database


@click.command("show")
@click.argument("target", metavar="[ID]", required=False)
@click.option("--source", metavar="TEXT", help="Find a paper by author, year, title or DOI.")
@format_option
@pass_workspace
def show_command(
    workspace: Workspace, target: str | None, source: str | None, output_format: str
) -> None:
    """Trace a specimen (12) or a listing (L12), or find a paper.

    A specimen is traced to its cells and decisions. As csv or json, it prints its listings.

    A paper is shown with its citation, every test that it lists, their evidence and their open
    items. If several papers match, they are listed. As csv or json, it prints a row for each test
    of each paper that matches.
    """
    from cfstdb.cli.show_source import show_source
    from cfstdb.db.database import Database

    if target and not source:
        _show_specimen(Database.open(workspace), target, output_format)
    elif source and source.strip() and not target:
        show_source(Database.open(workspace), source, output_format)
    else:
        raise click.UsageError('Give either an ID, or a paper in quotes: --source "Sakino 2004".')


def _show_specimen(database: Database, target: str, output_format: str) -> None:
    from cfstdb.curation.tracing import trace
    from cfstdb.db.frames import records

    traced = trace(database, target)
    if output_format != "table":
        print_rows(traced.listings, output_format)
        return
    for specimen in records(traced.specimen):
        click.secho(f"Specimen {specimen.pop('specimen_id')}", bold=True)
        _print_values({name: value for name, value in specimen.items() if value is not None})
    for row in records(traced.listings):
        sheet = f", sheet {row['sheet']}" if row["sheet"] else ""
        place = f"{row['collection']}, {row['file']}{sheet}, line {row['line']}"
        print_heading(f"Listing L{row['listing_id']}: {place}")
        _print_values(row["cells"] | ({"unusable": row["problem"]} if row["problem"] else {}))
    for title, rows in (
        ("Sources", traced.sources[["source", "programme", "doi", "citation"]]),
        ("Matches", traced.matches),
        ("Conflicts", traced.conflicts.filter(regex="field|value|text|rule|is_open")),
        ("Findings", traced.findings),
    ):
        if len(rows):
            print_heading(title)
            print_rows(rows.dropna(axis="columns", how="all"))
    if len(traced.decisions):
        print_heading("Decisions")
        print_entries(traced.decisions)


def _print_values(values: dict[str, object]) -> None:
    formatter = click.HelpFormatter()
    with formatter.indentation():
        formatter.write_dl(
            [
                (name, f"{value:g}" if isinstance(value, float) else str(value))
                for name, value in values.items()
            ]
        )
    click.echo(formatter.getvalue(), nl=False)
