"""The solid solver as a predictor."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin

from cfstdb.columns.members import Members
from cfstdb.columns.sections import Floats
from cfstdb.fem.solid.solver import SolidSolver

_NOT_CONVERGED = "no prediction: the analysis did not converge"
_STIRRUPS = "no test supports a column with stirrups"


class Solid(RegressorMixin, BaseEstimator):
    """A solid finite-element analysis of each concentric stub. It learns nothing from the tests.

    Like a design code, it answers for a column that is not ordinary, and `cfstdb predict` and the
    benchmark mark that answer as out of scope.

    Args:
        extent: `slice`, or `eighth` for the slower model with contact and a wall that can buckle.
        elements: Bricks across half the short side, or along the radius, if not the default.
    """

    def __init__(self, extent: str = "slice", elements: int | None = None) -> None:
        self.extent = extent
        self.elements = elements

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> Self:
        """Do nothing: it reads neither `X` nor `y`, and predicts the same before and after."""
        return self

    def predict(self, X: pd.DataFrame) -> Floats:
        """Return peak loads in kN; NaN for all but concentric stubs, or if not converged."""
        return self._solver().peak_loads_kn(Members.from_frame(X).as_ordinary())

    def assess(self, X: pd.DataFrame) -> pd.DataFrame:
        """Return `predicted_kn`, `in_scope` and, for a column out of scope, `scope_note`."""
        members, predicted_kn = Members.from_frame(X).as_ordinary(), self.predict(X)
        notes = np.select(
            [np.isnan(predicted_kn), members.stirrup_ratio > 0], [_NOT_CONVERGED, _STIRRUPS], ""
        ).astype(object)
        for place, refusal in enumerate(self._solver().refusals(members)):
            if refusal:
                notes[place] = f"no prediction: {refusal.value}"
        columns = {"predicted_kn": predicted_kn, "in_scope": notes == "", "scope_note": notes}
        return pd.DataFrame(columns, X.index)

    def _solver(self) -> SolidSolver:
        return SolidSolver(self.extent, self.elements)
