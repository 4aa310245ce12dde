"""`cfstdb quickstart`: from nothing to a leaderboard."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from cfstdb.cli.leaderboard_output import print_boards, report_summary
from cfstdb.cli.options import pass_workspace
from cfstdb.cli.output import notify
from cfstdb.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

_ALWAYS_SHOWN = ["ec4", "aisc360-16"]
_SHORT_FIELDS = ["rank", "model", "kind", "n", "missing", "mape", "mean_ratio", "cov", "outdated"]

_SCORES_EXPLAINED = """
MAPE is the mean absolute error in percent; mean and CoV are those of test / predicted.
"random split" is the MAPE when tests of one programme fall on both sides of the split, as in
most published comparisons. It flatters learned models.
"external" is the MAPE on n tests from other programmes, which no model learned from. A program
extracted them from papers, so they hold more copy errors."""

_NO_TESTS = """
These scores are on SIMULATED columns, because no published tests could be had.
To get them, run `cfstdb quickstart` again with a network connection, or put the files named above
in a folder and run `cfstdb quickstart --data-dir FOLDER`."""

_NEXT = """
Try next:
  cfstdb bench leaderboard     every model, with intervals
  cfstdb ui                    the same in MLflow, with each run's plot and predictions
  cfstdb status                what the database holds
  cfstdb predict --help        the resistance of your own column
  cfstdb serve                 a calculator, and the tests to browse
  cfstdb bench run full        every model on every task"""


@click.command("quickstart")
@pass_workspace
def quickstart_command(workspace: Workspace) -> None:
    """Build the database, run the quick suite and print leaderboards.

    Without the published files it benchmarks the bundled simulations instead.
    """
    from cfstdb.bench.leaderboard import BOARD, add_other_protocols, rank_runs
    from cfstdb.bench.runner import run_suite
    from cfstdb.bench.runs import Runs
    from cfstdb.bench.suites import load_suite
    from cfstdb.cli.database import seed_and_report
    from cfstdb.models.registry import TEST_TASKS

    seed_and_report(workspace)
    suite, runs = load_suite("quick"), Runs(workspace)
    has_tests = any(len(runs.partition(task, "programme").splits) > 1 for task in TEST_TASKS)
    if not has_tests:
        suite = suite.narrow(tasks=["scfst"], protocols=["random"])
    notify("\nRunning the quick suite.")
    summary = run_suite(runs, suite)
    rows = rank_runs(summary.runs)[[*BOARD, *_SHORT_FIELDS]]
    print_boards(_shorten_boards(add_other_protocols(rows) if has_tests else rows))
    report_summary(summary)
    click.echo(_SCORES_EXPLAINED if has_tests else _NO_TESTS)
    click.echo(_NEXT)


def _shorten_boards(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep the ranked models. Of the codes, keep only each board's best and the two most used."""
    from cfstdb.bench.leaderboard import BOARD

    rows = rows[rows["rank"].notna()]
    trails = (rows["kind"] == "code") & rows.duplicated([*BOARD, "kind"])
    return rows[~trails | rows["model"].isin(_ALWAYS_SHOWN)]
