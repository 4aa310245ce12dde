"""Models that are corrected by pilots: the first few tests of the programme that they predict.

Each has a method `given`, which takes the pilots and returns the corrected model.
"""

from copy import copy
from statistics import NormalDist
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from cfstdb.columns.members import Members
from cfstdb.columns.sections import Floats
from cfstdb.errors import CfstError
from cfstdb.models.adapters import fit_with_groups
from cfstdb.models.design_codes import DesignCode
from cfstdb.models.estimator import Estimator
from cfstdb.models.programme_errors import fit_error_kernel, predict_errors
from cfstdb.models.registry import MODELS

_HALF_WIDTH_IN_SD = NormalDist().inv_cdf(0.95)


class PilotCorrected(RegressorMixin, BaseEstimator):
    """A model times the error that the pilots lead one to expect, with a 90% interval.

    Args:
        regressor: A code, or a model whose `held_out_kn_` predicts each of its training rows
            without that row's programme. One that is fitted already goes in a `FrozenEstimator`.
    """

    def __init__(self, regressor: Estimator) -> None:
        self.regressor = regressor

    def fit(self, frame: pd.DataFrame, load_kn: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the regressor, and learn from other programmes how its errors are related.

        Without `groups`, each test is a programme of its own.
        """
        self.regressor_: Any = fit_with_groups(clone(self.regressor), frame, load_kn, groups)
        if hasattr(self.regressor_, "held_out_kn_"):
            held_out_kn = self.regressor_.held_out_kn_
        elif get_tags(self.regressor_).requires_fit:
            raise CfstError("Pilots can correct only hybrid, formula and the codes.")
        else:
            held_out_kn = self.regressor_.predict(frame)
        members, errors = Members.from_frame(frame), np.log(np.asarray(load_kn) / held_out_kn)
        programmes = np.arange(len(frame)) if groups is None else groups
        self.kernel_ = fit_error_kernel(members, errors, programmes)
        self.pilots_, self.pilot_errors_ = members[:0], errors[:0]
        return self

    def given(self, pilots: pd.DataFrame, load_kn: ArrayLike) -> Self:
        """Return a copy that is corrected by these tests, which it must not have been fitted to."""
        check_is_fitted(self)
        corrected = copy(self)
        corrected.pilots_ = Members.from_frame(pilots)
        corrected.pilot_errors_ = np.log(np.asarray(load_kn) / self.regressor_.predict(pilots))
        return corrected

    def predict(self, frame: pd.DataFrame) -> Floats:
        """Return the corrected load in kN; NaN where the regressor gives none."""
        error, _ = self._predict_errors(frame)
        return np.asarray(self.regressor_.predict(frame) * np.exp(error))

    def predict_interval(self, frame: pd.DataFrame) -> tuple[Floats, Floats]:
        """Return the loads in kN between which 90% of the programme's other tests should fall.

        Knowing more cannot widen an interval, so it is at most as wide as the regressor's own.
        """
        error, sd = self._predict_errors(frame)
        plain_kn, spread = self.regressor_.predict(frame), np.exp(_HALF_WIDTH_IN_SD * sd)
        lower_kn, upper_kn = plain_kn / spread, plain_kn * spread
        if hasattr(self.regressor_, "predict_interval"):
            own_interval_kn = self.regressor_.predict_interval(frame)
            lower_kn, upper_kn = np.clip([lower_kn, upper_kn], *own_interval_kn)
        return lower_kn * np.exp(error), upper_kn * np.exp(error)

    def _predict_errors(self, frame: pd.DataFrame) -> tuple[Floats, Floats]:
        check_is_fitted(self)
        members = Members.from_frame(frame)
        return predict_errors(self.kernel_, self.pilots_, self.pilot_errors_, members)


class PilotScaledCode(DesignCode):
    """A code times the pilots' mean ratio of test to code, as one would correct it by hand."""

    mean_ratio = 1.0

    def given(self, pilots: pd.DataFrame, load_kn: ArrayLike) -> Self:
        """Return a copy that is scaled by those of these tests that the code can predict."""
        ratios = np.asarray(load_kn) / super().predict(pilots)
        scaled = copy(self)
        scaled.mean_ratio = float(np.nanmean(ratios)) if np.isfinite(ratios).any() else 1.0
        return scaled

    def predict(self, frame: pd.DataFrame) -> Floats:
        return self.mean_ratio * super().predict(frame)

    def assess(self, frame: pd.DataFrame) -> pd.DataFrame:
        return super().assess(frame).assign(predicted_kn=self.predict(frame))


def pilot_corrected(key: str) -> PilotCorrected:
    """Return the estimator of `KEY+pilot`."""
    return PilotCorrected(MODELS[key].build())
