"""Print how the models that pilots correct stand against their targets.

Run `cfstdb bench run full --protocol pilot --protocol pilot-external` first. Each score is the mean
of the five tasks' scores, and the best code and baseline are chosen for each task by those scores.
"""

import pandas as pd

from cfstdb.bench.protocols import PROTOCOLS, WITH_PILOTS
from cfstdb.bench.runs import Runs
from cfstdb.cli.output import print_rows
from cfstdb.models.registry import TEST_TASKS
from cfstdb.workspace import Workspace

CORRECTED = ["hybrid+pilot", "formula+pilot", "ec4+pilot"]
BESIDE = ["ec4", "xgboost", "xgboost+mechanics", "formula", "hybrid", "ec4+pilot-mean"]


def print_scores(runs: Runs, protocol: str) -> None:
    board = runs.leaderboard(TEST_TASKS, [protocol]).dropna(subset="rank")
    mape, coverage = (
        board.pivot(index="task", columns="model", values=name) for name in ("mape", "coverage")
    )
    codes = board.loc[board["kind"] == "code", "model"].unique()
    table = mape[BESIDE + CORRECTED].assign(
        best_code=mape[codes].min(axis=1),
        best_baseline=mape.filter(like="+pilot-mean").min(axis=1),
    )
    table.loc["mean"] = mean = table.mean()
    tests = board.groupby("task")["n"].max().sum()
    print(f"\nMAPE (%) on {PROTOCOLS[protocol]}: {tests:,} tests")
    print_rows(table.T.round(2).reset_index())
    targets = pd.DataFrame(
        {
            "of the best code's (at most 0.72)": mean / mean["best_code"],
            "of the best baseline's (at most 0.92)": mean / mean["best_baseline"],
            "covered % (87 to 93)": coverage.mean(),
        }
    )
    print_rows(targets.loc[CORRECTED].round(3).reset_index())


def main() -> None:
    runs = Runs(Workspace.locate())
    for protocol in WITH_PILOTS:
        print_scores(runs, protocol)


if __name__ == "__main__":
    main()
