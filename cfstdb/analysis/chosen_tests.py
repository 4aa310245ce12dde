"""Keeping the predictions of the tests that meet an SQL condition, and saying which have none."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from cfstdb.bench.runs import Runs
from cfstdb.db.conditions import specimens_where
from cfstdb.errors import CfstError

_LISTINGS = "SELECT listing_key, specimen_id FROM v_listings"


def keep_where(
    runs: Runs, predictions: pd.DataFrame, condition: str, protocol: str
) -> tuple[pd.DataFrame, str]:
    """Return the predictions that meet a condition on v_specimens, and what is left out in words.

    Raises:
        CfstError: None meets it.
    """
    ids = specimens_where(runs.database, condition)
    # A task of rows as published names a specimen by any of its listings.
    listings = runs.database.query(_LISTINGS)
    listings = listings[listings["specimen_id"].isin(ids)]

    def specimens_among(keys: pd.Series) -> set[int]:
        return set(listings["specimen_id"][listings["listing_key"].isin(keys)])

    in_tasks = pd.concat(
        runs.partition(task, protocol).dataset.rows["specimen_key"]
        for task in predictions["task"].unique()
    )
    tests = runs.task_data.specimens.query("origin == 'test' and problem.isna()")
    notice = _describe_left_out(
        tests[tests["specimen_id"].isin(ids)],
        specimens_among(predictions["specimen_key"]),
        specimens_among(in_tasks),
    )
    kept = predictions[predictions["specimen_key"].isin(listings["listing_key"])]
    if kept.empty:
        raise CfstError(f"There is nothing to analyse. {notice} Widen --where, or change the task.")
    return kept, notice


def _describe_left_out(
    tests: pd.DataFrame, scored: Collection[int], in_tasks: Collection[int]
) -> str:
    """Count the tests that are not scored, each under the first description that fits it."""
    others = tests[~tests["specimen_id"].isin(scored)]
    descriptions = {
        "not held out": others["specimen_id"].isin(in_tasks),
        "in quarantine": others["quarantine"].notna(),
        "possibly repeated": others["possible_repeat"] == 1,
        "not ordinary": others["ordinary"] == 0,
        "known only by extraction": others["evidence"] == "extracted",
        "without a length": others["length_mm"].isna(),
    }
    kinds = pd.Series(np.select(list(descriptions.values()), list(descriptions), "of other kinds"))
    counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.value_counts().items())
    left_out = f"{len(others):,}: {counts}" if counts else "none"
    return f"Tests that meet the condition: {len(tests):,}. These tasks leave out {left_out}."
