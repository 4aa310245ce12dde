"""What every predictor must offer, whether it is a code, a solver or a learned model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, Protocol, Self, TypeAlias

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

Settings: TypeAlias = Mapping[str, object]
Scaling: TypeAlias = Literal["standard", "unit", "ten", "log"]


class Estimator(Protocol):
    """A scikit-learn regressor over a frame with the standard column names.

    It may also take `groups` in `fit`, and have `predict_interval` or `assess`.
    """

    def fit(self, frame: pd.DataFrame, targets: ArrayLike, /, **extras: ArrayLike) -> Self: ...

    def predict(self, frame: pd.DataFrame, /) -> ArrayLike: ...
