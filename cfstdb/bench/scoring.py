"""Putting the fits of a run together into its predictions and scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cfstdb.bench.fitting import FitOutput
from cfstdb.bench.metrics import metric_prefix, score, split_by_board
from cfstdb.bench.planning import PlannedRun
from cfstdb.bench.tasks import IDENTITY
from cfstdb.models.model import Settings


@dataclass(frozen=True)
class ScoredRun:
    run: PlannedRun
    predictions: pd.DataFrame = field(default_factory=pd.DataFrame)
    metrics: dict[str, float] = field(default_factory=dict)
    chosen: dict[int, Settings] = field(default_factory=dict)
    """The point of the grid that each fold chose."""
    coefficients: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each `coefficient`, its `value` from all rows, and the folds' `lowest` and `highest`."""
    warning: str = ""
    failure: str | None = None
    error: str = ""
    """The first warning, the traceback and the error, as in `FitOutput`."""


def score_run(run: PlannedRun, outputs: Sequence[FitOutput]) -> ScoredRun:
    """Join the outputs of a run's fits into its predictions and scores.

    `outputs` holds the fit of each of the run's splits, then any fit to all rows.
    """
    for output in outputs:
        if output.failure:
            return ScoredRun(run, failure=output.failure, error=output.error)
    coefficients = (
        _summarise_coefficients(outputs) if run.model.has_coefficients else pd.DataFrame()
    )
    outputs = outputs[: len(run.partition.splits)]
    predictions = _collect_predictions(run, outputs)
    metrics = {
        metric_prefix(origin, target) + name: value
        for origin, target, rows in split_by_board(predictions)
        for name, value in score(rows).items()
    }
    distinct = {id(output): output for output in outputs}.values()
    metrics["fit_seconds"] = round(sum(output.seconds for output in distinct), 2)
    chosen = {
        split.fold: output.chosen
        for split, output in zip(run.partition.splits, outputs, strict=True)
        if output.chosen
    }
    warning = next((output.warning for output in outputs if output.warning), "")
    return ScoredRun(run, predictions, metrics, chosen, coefficients, warning)


def _summarise_coefficients(outputs: Sequence[FitOutput]) -> pd.DataFrame:
    *folds, from_all = (output.coefficients for output in outputs)
    by_fold = pd.DataFrame(folds)
    table = pd.DataFrame({"value": from_all, "lowest": by_fold.min(), "highest": by_fold.max()})
    return table.rename_axis("coefficient").reset_index()


def _collect_predictions(run: PlannedRun, outputs: Sequence[FitOutput]) -> pd.DataFrame:
    """Return every row that the protocol scores, whether or not the model predicted it."""
    rows, targets = run.partition.dataset.rows, run.partition.task.targets
    splits = run.partition.splits
    in_fold, places = np.nonzero([run.scored_rows(split) for split in splits])
    in_fold, repeated = np.repeat(in_fold, len(targets)), np.repeat(places, len(targets))
    expected = (
        rows[list(IDENTITY)]
        .take(repeated)
        .assign(
            fold=np.array([split.fold for split in splits])[in_fold],
            held_out=np.array([split.held_out for split in splits])[in_fold, repeated],
            target=np.tile(targets, len(places)),
            observed=rows[list(targets)].to_numpy()[places].ravel(),
        )
    )
    by_fold = {split.fold: fit.predictions for split, fit in zip(splits, outputs, strict=True)}
    made = pd.concat(by_fold, names=["fold"]).reset_index("fold")
    return expected.merge(made, "left", ["fold", "specimen_key", "target"])
