"""Getting a curator's data in."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from cfstdb.cli.column_options import column_options, reading_options
from cfstdb.cli.options import format_option, pass_workspace, to_option
from cfstdb.cli.output import notify, print_rows
from cfstdb.cli.paper_import import adopt_paper
from cfstdb.columns.fields import FIELDS, SECTIONS, Section, inputs_of
from cfstdb.errors import CfstError
from cfstdb.workspace import Workspace

if TYPE_CHECKING:
    from cfstdb.curation.importing import ImportResult
    from cfstdb.reading import Issue, Reading, ReadOptions

_STANDARD_INPUT = Path("-")
_SELDOM_REPORTED = ("corner_radius_mm", "end_condition", "effective_length_factor")
_collection_option = click.option(
    "--collection", default="local", show_default=True, help="The collection to add to."
)


def _entry_fields(section: str) -> list[str]:
    inputs = (field.name for field in inputs_of(section) if field.name not in _SELDOM_REPORTED)
    return ["source", "label", *inputs, "load_kn"]


@click.command("template")
@click.argument("section", type=click.Choice(SECTIONS))
@to_option("path", help="A new .csv or .xlsx file; else CSV is printed.")
@click.option("--fem", is_flag=True, help="Add the columns that describe a FEM run.")
def template_command(section: str, path: Path | None, fem: bool) -> None:
    """Write a blank sheet for one section type."""
    import pandas as pd

    from cfstdb.columns.fields import RUN_DETAILS
    from cfstdb.common.spreadsheets import write_table

    run_fields = ("origin", *RUN_DETAILS) if fem else ()
    seldom = [name for name in _SELDOM_REPORTED if section in FIELDS[name].sections]
    # Two sides alone are read as a rectangle.
    shape = ["section"] if section in (Section.ROUND_ENDED, Section.ELLIPTICAL) else []
    names = [*shape, *_entry_fields(section), *run_fields, "doi", "notes", *seldom]
    blank = pd.DataFrame(columns=names)
    if path is None:
        print_rows(blank, "csv")
    elif path.exists():
        raise CfstError(f"{path} exists and may hold your work. Choose another name.")
    else:
        write_table(blank, path)
        notify(f"Fill in {path}, then run `cfstdb import {path} --dry-run`.")


@click.command("add")
@column_options(FIELDS)
@_collection_option
@pass_workspace
def add_command(workspace: Workspace, column: dict[str, str], collection: str) -> None:
    """Add one specimen, asking for whatever the options leave out.

    A number may have a unit, as in --length '13 ft 6 in'.
    """
    from cfstdb.columns.rules import Flaw
    from cfstdb.curation.importing import import_batch, typed_batch
    from cfstdb.curation.upgrading import ready_database
    from cfstdb.reading import read_typed
    from cfstdb.reading.issues import refuse_typed

    if not column:
        column = {"section": click.prompt("section", type=click.Choice(SECTIONS), err=True)}
        column |= {name: _ask(name) for name in _entry_fields(column["section"])}
    faults = read_typed(column).faults
    lacking = [fault.field for fault in faults if fault.flaw is Flaw.MISSING]
    column |= {name: _ask(name) for name in ["source"] * (not column.get("source")) + lacking}
    reading = read_typed(column)
    refuse_typed(reading.faults)
    imported = import_batch(ready_database(workspace), typed_batch(column, reading, collection))
    (row,) = imported.rows.fillna({"detail": ""}).to_dict("records")
    for notice in imported.notices:
        notify(notice)
    notify(f"Specimen {row['specimen_id']} is {row['status']}. {row['detail']}".strip())


def _ask(name: str) -> str:
    field = FIELDS[name]
    needed = field.required or name == "source"
    hint = ", ".join(field.choices) or field.meaning
    try:
        return str(
            click.prompt(f"{name} ({hint})", None if needed else "", show_default=False, err=True)
        )
    except click.Abort:
        raise CfstError(f"Nothing was added: --{name.replace('_', '-')} is missing.") from None


@click.command("import")
@click.argument(
    "file", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
)
@column_options(("source", "section", "fc_type", "origin"))
@reading_options
@_collection_option
@click.option("--dry-run", is_flag=True, help="Show what would be new, known or conflicting.")
@click.option(
    "--good-rows-only", is_flag=True, help="Store the good rows of a file with bad cells."
)
@click.option("--replaces", type=int, metavar="IMPORT", help="The import that this file corrects.")
@click.option(
    "--from-paper", is_flag=True, help="The file holds a paper's own figures: adopt them."
)
@click.option("--yes", "-y", is_flag=True, help="With --from-paper, do not ask first.")
@format_option
@pass_workspace
def import_command(
    workspace: Workspace,
    file: Path,
    column: dict[str, str],
    reading: ReadOptions,
    collection: str,
    dry_run: bool,
    good_rows_only: bool,
    replaces: int | None,
    from_paper: bool,
    yes: bool,
    output_format: str,
) -> None:
    """Add the specimens in a text, Excel, ods, Word, HTML or Parquet file; - is standard input.

    It shows how each column was read. In a terminal it asks about what the file leaves open.
    --source, --section, --fc-type and --origin fill rows that do not say. A file may hold up to
    200,000 rows and 50 MB.

    With --from-paper it finds the paper's tests among those held, shows each difference, and asks
    once. The tests then take the paper's values, and are marked as checked.
    """
    from cfstdb.curation.importing import file_batch, import_batch
    from cfstdb.curation.paper_import import paper_batch
    from cfstdb.curation.upgrading import database_to_change
    from cfstdb.reading.formats.files import read_sheets
    from cfstdb.reading.readings import read_tests

    options = replace(reading.with_defaults(column), from_paper=from_paper)
    with as_file(file) as path:
        read = partial(read_tests, path.name, read_sheets(path, options))
        is_attended = file != _STANDARD_INPUT and _is_terminal()
        table = _read_interactively(read, options) if is_attended else read(options)
        batch, notices = file_batch(path, table, collection, good_rows_only=good_rows_only)
    for notice in notices:
        notify(notice)
    if from_paper:
        batch = paper_batch(batch, column.get("source"))
    with database_to_change(workspace, dry_run=dry_run) as database:
        if from_paper:
            adopt_paper(
                database,
                batch,
                replaces_id=replaces,
                dry_run=dry_run,
                yes=yes,
                output_format=output_format,
            )
            return
        imported = import_batch(database, batch, replaces_id=replaces, dry_run=dry_run)
    if dry_run or output_format != "table":
        print_rows(imported.rows, output_format)
    for notice in imported.notices:
        notify(notice)
    notify(_summary(imported, dry_run))
    if table.listings["unexplained"].notna().any() and imported.import_id is not None:
        notify(
            "To settle what is unexplained, import the file again with the options above and "
            f"--replaces {imported.import_id}."
        )


@contextmanager
def as_file(file: Path) -> Iterator[Path]:
    """Yield the file, or a copy of standard input.

    The copy is then known by its content like any file.
    """
    from cfstdb.reading.formats.files import MAX_BYTES

    if file != _STANDARD_INPUT:
        yield file
        return
    if _is_terminal():
        notify("Paste the table, then press Ctrl-D (on Windows, Ctrl-Z and Enter).")
    with TemporaryDirectory() as folder:
        pasted = Path(folder) / "pasted.txt"
        pasted.write_bytes(sys.stdin.buffer.read(MAX_BYTES + 1))
        yield pasted


def _is_terminal() -> bool:
    return sys.stdin.isatty()


def _read_interactively(read: Callable[[ReadOptions], Reading], options: ReadOptions) -> Reading:
    """Read a file again after each answer, until every question is settled or left open."""
    from cfstdb.reading import QuestionError

    left_open: list[Issue] = []
    given: list[tuple[str, str]] = []
    while True:
        try:
            told = options
            for flag, argument in given:
                told = told.with_option(flag, argument)
            reading = read(told)
            questions = [question for question in reading.questions if question not in left_open]
        except QuestionError as error:
            if error.questions[0] in left_open:
                raise
            questions = list(error.questions)
        except CfstError as error:
            if not given:
                raise
            notify(f"{error} That answer is taken back.")
            given.pop()
            continue
        if not questions:
            break
        if answer := _ask_question(questions[0]):
            given.append(answer)
        else:
            left_open.append(questions[0])
    if given:
        notify(f"Your answers as options: {shlex.join(word for pair in given for word in pair)}")
    return reading


def _ask_question(question: Issue) -> tuple[str, str] | None:
    """Return the flag and argument of the option chosen, or None to leave the question open."""
    notify(question.reason)
    for number, answer in enumerate([*question.answers, "leave it open"], 1):
        notify(f"  {number}. {answer}")
    last = len(question.answers) + 1
    number = click.prompt("Which", last, type=click.IntRange(1, last), err=True)
    if number == last:
        return None
    answer = question.answers[number - 1]
    listed = f" ({', '.join(answer.choices)})" if answer.choices else ""
    words = [
        click.prompt(
            f"{answer.placeholder}{listed} for {part.strip(',=') or answer.flag}", err=True
        )
        for part in (answer.parts if answer.placeholder else ())
    ]
    return answer.flag, answer.argument(words)


def _summary(imported: ImportResult, dry_run: bool) -> str:
    status = imported.rows["status"]
    counts = ", ".join(
        f"{status.eq(kind).sum():,} {kind}" for kind in ("new", "known", "conflicting")
    )
    if imported.import_id is None:
        return f"{counts}. {'Dry run: nothing' if dry_run else 'Nothing'} was stored."
    flagged = imported.rows["detail"][status == "new"].count()
    review = f" {flagged:,} look suspicious: see `cfstdb review`." if flagged else ""
    number = imported.import_id
    return f"Import {number}: {counts}.{review} `cfstdb undo {number}` takes it back."
