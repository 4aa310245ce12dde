"""The fibre solver as a predictor."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin

from cfstdb.columns.members import Members
from cfstdb.columns.sections import Floats
from cfstdb.fem.fibre.laws import PUBLISHED_HOOP_RATIO
from cfstdb.fem.fibre.solver import FibreSolver

_SOLVED_HOOP_RATIOS = (0.1, 0.3, 0.5)
_CANDIDATE_HOOP_RATIOS = np.arange(10, 51) / 100

# Training columns come back in every fold, and their solutions do not depend on the tests' loads.
_solved_kn: dict[bytes, Floats] = {}


class Fibre(RegressorMixin, BaseEstimator):
    """A nonlinear analysis of each column.

    The solver's one calibrated constant, the hoop stress in round tubes, is fitted afresh to the
    training rows, so that the value it ships with never reaches a score. With no round tube to
    learn from, or before `fit`, it takes the published value. Like a design code, it answers for a
    column that is not ordinary, and `cfstdb predict` marks that answer as out of scope.
    """

    hoop_ratio_ = PUBLISHED_HOOP_RATIO

    @classmethod
    def as_shipped(cls) -> Self:
        """Return the solver as `simulate` runs it.

        It was calibrated on all the tests: never score it.
        """
        shipped = cls()
        shipped.hoop_ratio_ = FibreSolver().laws.round_hoop_ratio
        return shipped

    def fit(self, X: pd.DataFrame, y: ArrayLike, groups: Sequence[str] | None = None) -> Self:
        """Choose the hoop ratio by least squares on the log of the round tubes' loads `y` (kN).

        Each log is taken as a parabola in the ratio, through three analyses. `groups` is not used.
        """
        members = Members.from_frame(X).as_ordinary()
        load_kn = np.asarray(y, dtype=float)[members.is_circular]
        misses = np.log(_loads_by_hoop_ratio_kn(members[members.is_circular]) / load_kn[:, None])
        misses = misses[np.isfinite(misses).all(axis=1)]
        self.hoop_ratio_ = PUBLISHED_HOOP_RATIO
        if len(misses):
            parabolas = np.polyfit(_SOLVED_HOOP_RATIOS, misses.T, 2)
            errors = np.square(np.vander(_CANDIDATE_HOOP_RATIOS, 3) @ parabolas).sum(axis=1)
            self.hoop_ratio_ = float(_CANDIDATE_HOOP_RATIOS[errors.argmin()])
        return self

    def predict(self, X: pd.DataFrame) -> Floats:
        """Return peak loads in kN; NaN for an unmodelled section, or if it did not converge."""
        return _solver(self.hoop_ratio_).peak_loads_kn(Members.from_frame(X).as_ordinary())


def _solver(hoop_ratio: float) -> FibreSolver:
    return FibreSolver(replace(FibreSolver().laws, round_hoop_ratio=hoop_ratio))


def _loads_by_hoop_ratio_kn(members: Members) -> Floats:
    table = np.column_stack([getattr(members, item.name) for item in fields(members)])
    keys = [row.tobytes() for row in table]
    unsolved = {key: place for place, key in enumerate(keys) if key not in _solved_kn}
    batch = members[np.fromiter(unsolved.values(), np.intp)]
    loads_kn = [_solver(ratio).peak_loads_kn(batch) for ratio in _SOLVED_HOOP_RATIOS]
    _solved_kn.update(zip(unsolved, np.column_stack(loads_kn), strict=True))
    return np.reshape([_solved_kn[key] for key in keys], (-1, len(_SOLVED_HOOP_RATIOS)))
