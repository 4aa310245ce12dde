"""Whether adding simulations to the training set helps on real tests that were held out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from cfstdb.analysis.comparison import paired_mape
from cfstdb.analysis.variants import Variant, read_variant
from cfstdb.bench.protocols import Split
from cfstdb.bench.runs import NotRunError, Runs
from cfstdb.bench.stored_run import StoredRun
from cfstdb.bench.tasks import hash_of
from cfstdb.columns.sections import Flags
from cfstdb.studies.scfst_2021.tables import TASK

MODELS = ("gbrt", "random-forest", "svr", "gbrt+mechanics")
FEW_TESTS = 80
"""The number of tests that the 2021 study trained on."""
SCENARIOS = {
    ("programme", "all"): "Unseen programmes",
    ("programme", "few"): "Unseen programmes, few tests",
    ("larger", "all"): "The largest sections",
}
"""Each scenario's title, by the protocol and how many of the tests that it leaves are used."""


def plan_variants(runs: Runs, finished: Sequence[StoredRun]) -> Iterator[Variant]:
    """Yield two variants for each scenario and model.

    One is trained on tests, and one on simulations too.
    """
    for base in finished:
        if base.task != TASK or base.model not in MODELS:
            continue
        run = runs.planned(base)
        rows = run.partition.dataset.rows
        is_test = (rows["origin"] == "test").to_numpy()
        splits = [
            Split(split.fold, split.held_out & is_test)
            for split in run.partition.splits
            if 0 < (split.held_out & is_test).sum() < is_test.sum()
        ]
        on_tests = replace(run, partition=replace(run.partition, splits=splits))
        for protocol, amount in SCENARIOS:
            if splits and protocol == run.partition.protocol:
                tests = [_training_tests(rows, split, amount) for split in splits]
                both = [
                    kept | _training_simulations(rows, split)
                    for kept, split in zip(tests, splits, strict=True)
                ]
                yield Variant(f"{amount}-tests", replace(on_tests, training=tests), base)
                yield Variant(f"{amount}-tests-and-runs", replace(on_tests, training=both), base)


def score_with_simulations(runs: Runs) -> pd.DataFrame:
    """Return the MAPE on the same held-out tests without (before) and with simulations (after).

    `on_board` is the leaderboard's MAPE, whose protocol holds out simulations as well as tests.
    """
    if not (runs.rows(TASK)["origin"] == "test").any():
        raise NotRunError(f"Task {TASK} has no tests.", needs_tests=True)
    return pd.DataFrame(
        {"scenario": scenario, "model": model}
        | (
            {"on_board": runs.get(TASK, model, protocol).metrics.get("mape")}
            if amount == "all"
            else {}
        )
        | paired_mape(
            read_variant(runs.get(TASK, model, protocol), f"{amount}-tests"),
            read_variant(runs.get(TASK, model, protocol), f"{amount}-tests-and-runs"),
        )
        for (protocol, amount), scenario in SCENARIOS.items()
        for model in MODELS
    )


def _training_tests(rows: pd.DataFrame, split: Split, amount: str) -> Flags:
    """Return which tests to learn from: all that are left, or just enough whole programmes."""
    left = (rows["origin"] == "test") & ~split.held_out
    if amount == "few":
        sizes = rows.loc[left, "programme"].value_counts()
        sizes = sizes[sorted(sizes.index, key=lambda name: hash_of(split.fold, name))]
        left &= rows["programme"].isin(sizes.index[sizes.cumsum() - sizes < FEW_TESTS])
    return np.asarray(left)


def _training_simulations(rows: pd.DataFrame, split: Split) -> Flags:
    """Return every simulation, however large, except any from the programme of a held-out test."""
    is_related = rows["programme"].isin(rows["programme"][split.held_out])
    return np.asarray((rows["origin"] == "fem") & ~is_related)
