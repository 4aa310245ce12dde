"""Looking at a specimen."""

import click

from cfstdb.cli.options import format_option, pass_workspace
from cfstdb.cli.output import print_rows
from cfstdb.workspace import Workspace


@click.command("show")
@click.argument("target", metavar="ID")
@format_option
@pass_workspace
def show_command(workspace: Workspace, target: str, output_format: str) -> None:
    """Trace a specimen (12) or a listing (L12) to its cells.

    As csv or json, it prints the specimen's listings.
    """
    from cfstdb.curation.tracing import trace
    from cfstdb.db.database import Database
    from cfstdb.db.frames import records

    traced = trace(Database.open(workspace), target)
    if output_format != "table":
        print_rows(traced.listings, output_format)
        return
    for specimen in records(traced.specimen):
        click.secho(f"Specimen {specimen.pop('specimen_id')}", bold=True)
        _print_values({name: value for name, value in specimen.items() if value is not None})
    for row in records(traced.listings):
        sheet = f", sheet {row['sheet']}" if row["sheet"] else ""
        place = f"{row['collection']}, {row['file']}{sheet}, line {row['line']}"
        click.secho(f"\nListing L{row['listing_id']}: {place}", bold=True)
        _print_values(row["cells"] | ({"unusable": row["problem"]} if row["problem"] else {}))
    for title, rows in (
        ("Sources", traced.sources[["source", "programme", "doi", "citation"]]),
        ("Matches", traced.matches),
        ("Conflicts", traced.conflicts.filter(regex="field|value|text|rule|is_open")),
        ("Findings", traced.findings),
        ("Decisions", traced.decisions.drop(columns=["specimens", "part_of"])),
    ):
        if len(rows):
            click.secho(f"\n{title}", bold=True)
            print_rows(rows.dropna(axis="columns", how="all"))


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
