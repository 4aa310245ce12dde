"""A 90% interval for any estimator, from its errors on programmes that it has not seen."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.model_selection import GroupKFold

from cfstdb.columns.sections import Floats
from cfstdb.errors import CfstError
from cfstdb.models.adapters import fit_with_groups, if_regressor_has
from cfstdb.models.estimator import Estimator

_COVERAGE = 0.9
_INNER_FOLDS = 5


class WithInterval(RegressorMixin, BaseEstimator):
    """Adds `predict_interval` to `regressor`, and leaves its predictions as they are.

    This is cross-conformal prediction, with whole programmes in each fold. Errors are taken as a
    share of the prediction, and each end has its own quantile, so a biased model's interval lies
    to one side.

    Args:
        regressor: Any estimator over a table of columns.
        refit: False for a design code, which is never fitted.

    Attributes:
        margins_: For the lower and the upper end, the error of each target as a share.
    """

    def __init__(self, regressor: Estimator, refit: bool = True) -> None:
        self.regressor = regressor
        self.refit = refit

    def fit(self, frame: pd.DataFrame, targets: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to all rows, and measure the errors on inner folds.

        Without `groups`, each row is a programme of its own.
        """
        observed = np.asarray(targets, dtype=float)
        programmes = np.arange(len(frame)) if groups is None else np.asarray(groups)
        if (count := len(set(programmes))) < 2:
            raise CfstError("An interval needs at least two programmes among the training rows.")
        self.regressor_ = self._fit_copy(frame, observed, programmes)

        predicted = np.empty_like(observed)
        for known, unseen in GroupKFold(min(_INNER_FOLDS, count)).split(frame, groups=programmes):
            training, held_out = (frame.iloc[at].reset_index(drop=True) for at in (known, unseen))
            inner = self._fit_copy(training, observed[known], programmes[known])
            predicted[unseen] = np.reshape(inner.predict(held_out), observed[unseen].shape)
        sizes = np.abs(observed)
        self.least_size_ = np.min(sizes, axis=0, where=sizes > 0, initial=sizes.max())
        errors = (observed - predicted) / self._size_of(predicted)
        # The next programme is one more sample, which may be the worst so far.
        tail = max(0, 1 - _COVERAGE * (count + 1) / count) / 2
        known_errors = np.where(np.isfinite(errors), errors, np.nan)
        self.margins_ = np.nanquantile(known_errors, [tail, 1 - tail], axis=0)
        return self

    def predict(self, frame: pd.DataFrame) -> Floats:
        return np.asarray(self.regressor_.predict(frame), dtype=float)

    def predict_interval(self, frame: pd.DataFrame) -> tuple[Floats, Floats]:
        """Return the values between which 90% of a new programme's tests should fall."""
        predicted = self.predict(frame).reshape(len(frame), *self.margins_.shape[1:])
        lower, upper = (predicted + margin * self._size_of(predicted) for margin in self.margins_)
        return lower, upper

    @if_regressor_has("assess")
    def assess(self, frame: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(self.regressor_.assess(frame))

    def _fit_copy(self, frame: pd.DataFrame, observed: Floats, programmes: ArrayLike) -> Any:
        fresh = clone(self.regressor, safe=False)
        return fit_with_groups(fresh, frame, observed, programmes) if self.refit else fresh

    def _size_of(self, predicted: Floats) -> Floats:
        """Return what an error is a share of. A linear model may predict a load of about zero."""
        return np.asarray(np.maximum(np.abs(predicted), self.least_size_))
