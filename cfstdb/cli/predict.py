"""`cfstdb predict` and `cfstdb formula`: the resistance of a user's own columns."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, cast

import click

from cfstdb.cli.column_options import column_options, reading_options
from cfstdb.cli.options import (
    EXISTING_FILE,
    format_option,
    model_option,
    pass_workspace,
    release_option,
    suite_option,
    task_option,
    to_option,
)
from cfstdb.cli.output import notify, print_rows
from cfstdb.common.files import write_file
from cfstdb.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

    from cfstdb.advice.advisor import Advice, Advisor
    from cfstdb.reading import ReadOptions

_NEAREST_IN_A_ROW = 3
_FOOTNOTE_FIELDS = ["basis", "fc_assumed", "fc_cyl_mpa"]
_EXAMPLE = {
    "label": "example",
    "diameter_mm": "219.1",
    "thickness_mm": "6",
    "length_mm": "3000",
    "fy_mpa": "355",
    "fc_mpa": "40",
}


@click.command("predict")
@click.argument("file", type=EXISTING_FILE, required=False)
@model_option(
    "key", help="Only this model, such as formula, ec4, fibre or xgboost. A code needs no database."
)
@suite_option("suite_name", help="The suite that defines your --model.")
@task_option(help="Fit the model to this task.  [default: the task with tests like each column]")
@click.option(
    "--trust-kept",
    is_flag=True,
    help="Load the model kept in the workspace instead of fitting it again. Loading can run any "
    "code, so use this only in a workspace of your own.",
)
@column_options()
@reading_options
@release_option
@format_option
@pass_workspace
def predict_command(
    workspace: Workspace,
    file: Path | None,
    key: str | None,
    suite_name: str | None,
    task: str | None,
    trust_kept: bool,
    column: dict[str, str],
    reading: ReadOptions,
    release: str | None,
    output_format: str,
) -> None:
    """Predict the resistance of one column, or of each in FILE.

    Gives the hybrid model's mean resistance with its 90% interval, every applicable design code
    and the nearest real tests. None of these is a design value. With FILE, the column options fill
    blank cells. Lengths are in mm and strengths in MPa, unless you write a unit.

    \b
    cfstdb predict --diameter 219.1 --thickness 6 --length 3000 --fy 355 --fc 40
    cfstdb predict columns.csv --model ec4 --format csv
    cfstdb predict columns.csv --suite mine.toml --model my-model
    """
    if not file and not column:
        raise click.UsageError("Give a FILE of columns, or describe one with the options.")
    if (suite_name or task) and not key:
        raise click.UsageError("--suite and --task need a --model.")
    from cfstdb.advice.advisor import DEFAULT_MODEL, Advisor
    from cfstdb.bench.suites import load_suite

    columns = _read_input(file, column, reading)
    suite = load_suite(suite_name) if suite_name else None
    advisor = Advisor(workspace, release, suite=suite, trust_kept=trust_kept)
    if not file and not key and output_format == "table":
        _print_advice(advisor.advise(columns))
        return

    names = columns[["source", "label", "section"]].dropna(axis=1, how="all")
    model = key or DEFAULT_MODEL
    rows = names.assign(model=model).join(advisor.predict(columns, model, task))
    if not key:
        rows = rows.join(_codes_and_nearest_tests(advisor, columns))
    print_rows(_format_for_terminal(rows) if output_format == "table" else rows, output_format)
    notify(f"Each prediction is {rows['basis'].iloc[0]}.")
    if not file and rows["fc_assumed"].any():  # The account of a file says so itself.
        notify("Without --fc-type, the concrete strength was taken as that of a 150 mm cylinder.")
    if outside := (~rows["in_scope"]).sum():
        notify(f"{outside} of {len(rows)} are out of scope: scope_note says why.")


@click.command("formula")
@click.argument("file", type=EXISTING_FILE, required=False)
@to_option(
    "path", help="Also write an .xlsx workbook in which live formulas compute the columns of FILE."
)
@reading_options
@release_option
@format_option
@pass_workspace
def formula_command(
    workspace: Workspace,
    file: Path | None,
    path: Path | None,
    reading: ReadOptions,
    release: str | None,
    output_format: str,
) -> None:
    """Print the equations and coefficients of the model `formula`, or write them as a workbook.

    The coefficients are fitted to the workspace's tests. CSV and JSON give them alone. Without
    FILE, the workbook has one example to overwrite.
    """
    if (file or path) and not (path and path.suffix.lower() == ".xlsx"):
        raise click.UsageError("Name the workbook with --to, ending in .xlsx.")
    from cfstdb.advice.advisor import Advisor
    from cfstdb.models import formula_workbook
    from cfstdb.models.formula import Formula
    from cfstdb.models.registry import TEST_TASKS

    columns, advisor = (
        _read_input(file, {} if file else _EXAMPLE, reading),
        Advisor(workspace, release),
    )
    formula = cast(Formula, advisor.estimator("formula", TEST_TASKS[0]))
    if path:
        notes = advisor.predict(columns, "formula")["scope_note"]
        write_file(path, formula_workbook.build_workbook(formula, columns.assign(scope_note=notes)))
        notify(f"Wrote {path}")
    if output_format == "table":
        click.echo(formula_workbook.format_equations(formula))
    else:
        print_rows(formula.coefficient_table(), output_format)
    tests = advisor.training_rows("formula", TEST_TASKS[0])
    notify(f"Fitted to {len(tests):,} tests of {tests['programme'].nunique():,} programmes.")


def _read_input(file: Path | None, column: dict[str, str], reading: ReadOptions) -> pd.DataFrame:
    from cfstdb.reading import read_columns, typed_column

    columns = read_columns(file, reading.with_defaults(column)) if file else typed_column(column)
    for notice in columns.attrs.pop("notices", ()):
        notify(notice)
    return columns


def _codes_and_nearest_tests(advisor: Advisor, columns: pd.DataFrame) -> pd.DataFrame:
    """Return every applicable code and the nearest tests, in one row per column."""
    import pandas as pd

    tests = advisor.nearest_tests(columns, _NEAREST_IN_A_ROW)
    described = [
        f"{test['source']}, specimen {test['specimen_id']}: {test['load_kn']:g} kN"
        for test in tests.to_dict("records")
    ]
    nearest = pd.Series(described, tests.index, name="nearest_tests", dtype="str").groupby(level=0)
    codes = [
        rows.rename(columns={"predicted_kn": "kn"}).add_prefix(f"{key}_")
        for key, rows in advisor.codes(columns).items()
    ]
    return pd.concat([*codes, nearest.agg("; ".join)], axis=1)


def _format_for_terminal(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows rounded, with the long texts last.

    A code's load is starred where it is out of scope.
    """
    for flag in rows.filter(like="_in_scope"):
        key = str(flag).removesuffix("_in_scope")
        loads = rows[f"{key}_kn"].map("{:.0f}".format, na_action="ignore").astype("str")
        rows = rows.assign(**{f"{key}_kn": loads.where(rows[flag], loads + "*")})
        rows = rows.drop(columns=[flag, f"{key}_scope_note"])
    if "nearest_tests" in rows:
        notify("* marks a code used outside its scope. --format csv gives the reasons.")
    in_order = [*rows.columns.drop([*_FOOTNOTE_FIELDS, "scope_note"]), "scope_note"]
    return rows[in_order].round(1)


def _print_advice(advice: Advice) -> None:
    from cfstdb.columns.fields import inputs_of

    lines = [f"WARNING: {warning}" for warning in advice.warnings]
    if advice.prediction["predicted_kn"] > 0:
        resistance = (
            "Resistance (hybrid): {predicted_kn:,.0f} kN, with 90% of tests expected from "
            "{lower_kn:,.0f} to {upper_kn:,.0f} kN."
        )
        lines = [resistance.format_map(advice.prediction), *advice.notes, *lines]
    click.echo("\n".join(lines))
    if len(advice.codes):
        click.echo("\nDesign codes, with partial factors of 1")
        print_rows(advice.codes.drop(columns="title").round())
    if len(advice.nearest):
        click.echo("\nNearest tests (`cfstdb show ID` traces one to its source)")
        fields = inputs_of(advice.nearest["section"].iloc[0])
        sizes = [field.name for field in fields if not field.name.startswith("fc_")]
        shown = advice.nearest[["specimen_id", "source", "label", *sizes, "fc_cyl_mpa", "load_kn"]]
        print_rows(shown.loc[:, (shown.notna() & (shown != 0)).any()].round(1))
