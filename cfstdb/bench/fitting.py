"""One fit and its predictions: the unit of work that a worker process is sent."""

import sys
import time
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cfstdb.bench.protocols import grouped_folds, random_folds
from cfstdb.bench.tasks import Dataset, Task
from cfstdb.columns.sections import Flags
from cfstdb.errors import CfstError
from cfstdb.models.model import Estimator, Model, Settings
from cfstdb.models.provenance import code_hash, import_current

_FOR_PROGRAMMERS = (
    DeprecationWarning,
    PendingDeprecationWarning,
    FutureWarning,
    ImportWarning,
    ResourceWarning,
)
_NO_PREDICTIONS = pd.DataFrame({"specimen_key": [], "target": [], "predicted": []})


class Given(NamedTuple):
    """The pilots of one split, and the rows that they correct, each those of its own programme."""

    pilots: Flags
    wanted: Flags


@dataclass(frozen=True, eq=False)
class Fit:
    """Learn from the `training` rows of a dataset, then predict the `wanted` ones."""

    model: Model
    code_hash: str
    dataset: Dataset
    training: Flags
    wanted: Flags
    tune_by_programme: bool
    given: tuple[Given, ...] = ()
    """For a model that needs pilots, those of each split that shares this fit."""


@dataclass(frozen=True)
class FitOutput:
    predictions: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row per specimen and target."""
    chosen: Settings = field(default_factory=dict)
    """The point of the grid that tuning chose."""
    coefficients: Mapping[str, float] = field(default_factory=dict)
    seconds: float = 0.0
    warning: str = ""
    """The first warning that the model gave, in one line."""
    failure: str | None = None
    """The traceback, if the model raised an error."""
    error: str = ""
    """That error in one line."""


def execute_fit(fit: Fit) -> FitOutput:
    """Make a fit, and raise if its code is not, or does not stay, what was planned."""
    _check_code_unchanged(fit)
    output = _try_fit(fit)
    _check_code_unchanged(fit)
    return output


def _try_fit(fit: Fit) -> FitOutput:
    started = time.process_time()
    task, rows = fit.dataset.task, fit.dataset.rows
    try:
        with (
            warnings.catch_warnings(record=True, action="default") as given,
            _hide_routine_output(),
        ):
            training = rows[fit.training]
            chosen = tune(fit.model, task, training, by_programme=fit.tune_by_programme)
            estimator = fit_model(fit.model.with_settings(chosen), task, training)
            predictions = _predict_wanted(estimator, fit)
    except (Exception, SystemExit) as error:
        return FitOutput(failure=traceback.format_exc(), error=_one_line(error))
    fitted = vars(estimator)["regressor_"] if fit.model.interval else estimator
    coefficients = vars(fitted)["coefficients_"] if fit.model.has_coefficients else {}
    warning = _one_line(given[0].message) if given else ""
    return FitOutput(predictions, chosen, coefficients, time.process_time() - started, warning)


def _predict_wanted(estimator: Any, fit: Fit) -> pd.DataFrame:
    task, rows = fit.dataset.task, fit.dataset.rows
    if not fit.given:
        wanted = rows[fit.wanted]
        return predict_rows(estimator, task, wanted) if len(wanted) else _NO_PREDICTIONS
    parts = []
    for given in fit.given:
        for programme, wanted in rows[given.wanted].groupby("programme"):
            pilots = rows[given.pilots & (rows["programme"] == programme)]
            corrected = estimator.given(_readable_fields(task, pilots), pilots["load_kn"])
            parts.append(predict_rows(corrected, task, wanted))
    return pd.concat(parts, ignore_index=True)


def _one_line(problem: BaseException | str) -> str:
    kind = "" if isinstance(problem, CfstError) else f"{type(problem).__name__}: "
    return kind + " ".join(str(problem).split())


def fit_on_all(model: Model, dataset: Dataset) -> Estimator:
    """Return `model` fitted to all of `dataset`, with any grid tuned on unseen programmes."""
    with _hide_routine_output():
        chosen = tune(model, dataset.task, dataset.rows, by_programme=True)
        return fit_model(model.with_settings(chosen), dataset.task, dataset.rows)


def fit_model(model: Model, task: Task, rows: pd.DataFrame) -> Estimator:
    """Build the estimator of `model`, and fit it to these rows if it is one that learns."""
    from cfstdb.models.adapters import fit_with_groups  # Planning needs no scikit-learn.

    import_current(model)
    estimator = model.build(task.inputs, len(task.targets))
    if model.kind == "code":
        return estimator
    observed = rows[list(task.targets)].to_numpy(copy=True)
    targets = observed if len(task.targets) > 1 else observed[:, 0]
    return fit_with_groups(
        estimator, _readable_fields(task, rows), targets, rows["programme"].to_numpy()
    )


def predict_rows(estimator: Estimator, task: Task, rows: pd.DataFrame) -> pd.DataFrame:
    """Return a row per specimen and target. A prediction that is not finite counts as none."""
    frame = _readable_fields(task, rows)
    extras = {}
    if hasattr(estimator, "assess"):
        assessed = estimator.assess(frame)
        predicted = assessed["predicted_kn"]
        # A code judges only sizes and strengths. None covers a stainless or a heated tube.
        extras["in_scope"] = assessed["in_scope"].to_numpy() & (rows.get("ordinary", 1) != 0)
    else:
        predicted = estimator.predict(frame)
    if hasattr(estimator, "predict_interval"):
        extras["lower"], extras["upper"] = estimator.predict_interval(frame)
    predicted = np.asarray(predicted, dtype=float).reshape(len(rows) * len(task.targets))
    return pd.DataFrame(
        {
            "specimen_key": np.repeat(rows["specimen_key"].to_numpy(), len(task.targets)),
            "target": np.tile(task.targets, len(rows)),
            "predicted": np.where(np.isfinite(predicted), predicted, np.nan),
            **{name: np.ravel(values) for name, values in extras.items()},
        }
    )


def tune(model: Model, task: Task, rows: pd.DataFrame, *, by_programme: bool) -> Settings:
    """Return the grid point with the least MAPE, cross-validated within `rows` alone."""
    points = [dict(zip(model.grid, point, strict=True)) for point in product(*model.grid.values())]
    if len(points) == 1:
        return points[0]
    count = model.tuning_folds
    folds = (grouped_folds if by_programme else random_folds)(rows, count, {})
    if len(set(folds)) < 2:
        raise CfstError("Tuning needs at least two programmes among the training rows.")
    observed = rows[list(task.targets)].to_numpy()[np.argsort(folds, kind="stable")].ravel()

    def error(point: Settings) -> float:
        candidate = replace(model.with_settings(point), interval=None)
        made = pd.concat(
            predict_rows(fit_model(candidate, task, rows[folds != fold]), task, rows[folds == fold])
            for fold in np.unique(folds)
        )
        # No prediction counts as a prediction of nothing.
        return float(np.abs(made["predicted"].fillna(0) / observed - 1).mean())

    # A warning may be of a point that is not chosen. The chosen one is fitted again.
    with warnings.catch_warnings(action="ignore"):
        return min(points, key=error)


def _readable_fields(task: Task, rows: pd.DataFrame) -> pd.DataFrame:
    return rows[task.readable].reset_index(drop=True)


@contextmanager
def _hide_routine_output() -> Iterator[None]:
    """Hide warnings that say nothing of the fit, and keep prints out of standard output."""
    with warnings.catch_warnings(), redirect_stdout(sys.stderr):
        for category in _FOR_PROGRAMMERS:
            warnings.simplefilter("ignore", category)
        yield


def _check_code_unchanged(fit: Fit) -> None:
    """Raise if the model's code is not what was planned.

    Runs must not be filed under code that did not make them.
    """
    import_current(fit.model)
    if code_hash(fit.model) != fit.code_hash:
        raise CfstError(
            f"The code of {fit.model.key} changed during the benchmark, or a Dask worker has "
            "other code or library versions. Make them the same everywhere, and run again."
        )
