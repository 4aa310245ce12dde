"""The `+mechanics` variants: a regressor learns only what EN 1994 gets wrong."""

from typing import Any, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone

from cfstdb.columns.members import Members
from cfstdb.columns.sections import Floats
from cfstdb.models.adapters import fit_with_groups, if_regressor_has
from cfstdb.models.design_codes import DesignCode
from cfstdb.models.estimator import Estimator
from cfstdb.models.features import mechanics_features


class OnMechanics(RegressorMixin, BaseEstimator):
    """Fits `regressor` to log(load / EN 1994 resistance) on dimensionless features.

    Where the code gives no resistance there is nothing to correct, and so no prediction. The
    features describe circles and rectangles, so other shapes get none either.
    """

    def __init__(self, regressor: Estimator) -> None:
        self.regressor = regressor

    def fit(self, frame: pd.DataFrame, load_kn: ArrayLike, groups: ArrayLike | None = None) -> Self:
        features, reference_kn = _features_and_reference(frame)
        known = np.isfinite(reference_kn)
        self.regressor_ = fit_with_groups(
            clone(self.regressor, safe=False),
            features[known],
            np.log(np.asarray(load_kn, dtype=float) / reference_kn)[known],
            None if groups is None else np.asarray(groups)[known],
        )
        return self

    def predict(self, frame: pd.DataFrame) -> Floats:
        features, reference_kn = _features_and_reference(frame)
        return np.asarray(reference_kn * np.exp(self.regressor_.predict(features.fillna(0))))

    @if_regressor_has("predict_interval")
    def predict_interval(self, frame: pd.DataFrame) -> tuple[Floats, Floats]:
        features, reference_kn = _features_and_reference(frame)
        ends = cast(Any, self.regressor_).predict_interval(features.fillna(0))
        lower, upper = reference_kn * np.exp(ends)
        return lower, upper


def _features_and_reference(frame: pd.DataFrame) -> tuple[pd.DataFrame, Floats]:
    members = Members.from_frame(frame)
    is_described = members.is_circular | members.is_rectangular
    reference_kn = np.where(is_described, DesignCode("ec4").predict(frame), np.nan)
    return mechanics_features(members, reference_kn), reference_kn
