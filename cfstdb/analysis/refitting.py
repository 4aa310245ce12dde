"""Fitting a run's model again, since a run keeps only its predictions."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

import numpy as np

from cfstdb.bench.fitting import fit_model, predict_rows
from cfstdb.bench.runs import Runs
from cfstdb.bench.stored_run import StoredRun
from cfstdb.errors import CfstError
from cfstdb.models.model import Estimator

_REFIT_TOLERANCE = 1e-3


def refit(runs: Runs, run: StoredRun, fold: int = 0) -> Estimator:
    """Return the estimator behind one fold of a run, checked against its stored predictions."""
    planned = runs.planned(run)
    if planned.model.needs_pilots:
        raise CfstError(f"{run.model} differs in each programme. Use the model that it corrects.")
    tuned = planned.model.with_settings(run.tuning.get(fold, {}))
    stored = run.predictions.query("held_out and fold == @fold")
    rows = planned.partition.dataset.rows
    rows = rows[rows["specimen_key"].isin(stored["specimen_key"])]
    with wrap_refit_errors(run.model):
        estimator = fit_model(tuned, planned.source.task, planned.training_rows(fold))
        again = predict_rows(estimator, planned.partition.task, rows)
    both = stored.dropna(subset="predicted").merge(again, on=["specimen_key", "target"])
    if not np.allclose(both["predicted_x"], both["predicted_y"], rtol=_REFIT_TOLERANCE):
        raise CfstError(
            f"Fitted again, {run.model} does not give the predictions of its run on {run.task}. "
            "Fix the seed of anything random in it, and run its suite with --rerun."
        )
    return estimator


@contextmanager
def wrap_refit_errors(key: str) -> Iterator[None]:
    """Keep what a user's model prints out of the data, and give its failure as one line."""
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(sys.stderr):
            yield
    except Exception as error:
        raise CfstError(f"Running {key} again failed: {type(error).__name__}: {error}") from error
