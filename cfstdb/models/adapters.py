"""What turns a plain regressor into an estimator over a table of columns."""

from collections.abc import Callable, Sequence
from functools import partial
from inspect import signature
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.multioutput import MultiOutputRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import has_fit_parameter

from cfstdb.columns.derived import DERIVED
from cfstdb.columns.fields import FIELDS
from cfstdb.columns.members import Members
from cfstdb.columns.sections import Floats
from cfstdb.errors import CfstError
from cfstdb.models.estimator import Estimator, Scaling, Settings

_SCALERS = {
    "standard": StandardScaler(),
    "unit": MinMaxScaler(),
    "ten": MinMaxScaler((-10, 10)),
    # arcsinh is the logarithm of a size or a load, and also takes a zero or negative eccentricity.
    "log": make_pipeline(
        FunctionTransformer(np.arcsinh, np.sinh, check_inverse=False), StandardScaler()
    ),
}


def if_regressor_has(method: str) -> Callable[[Callable[..., Any]], Any]:
    """Offer a method of the wrapper only if its regressor has it."""
    return available_if(lambda wrapper: hasattr(wrapper.regressor, method))  # type: ignore[no-any-return]


class OnInputs(RegressorMixin, BaseEstimator):
    """Shows `regressor` only the columns named in `inputs`.

    Numbers come as floats and text as pandas categories, with NaN for a gap. A category that is
    neither declared nor in the training rows is a gap too. A regressor that needs no fit may be
    used without one.
    """

    def __init__(self, regressor: Estimator, inputs: tuple[str, ...]) -> None:
        self.regressor = regressor
        self.inputs = inputs

    def fit(self, frame: pd.DataFrame, targets: ArrayLike, groups: ArrayLike | None = None) -> Self:
        self.categories_ = _find_categories(select_fields(frame, self.inputs))
        fresh = clone(self.regressor, safe=False)
        self.regressor_ = fit_with_groups(fresh, self._prepare_inputs(frame), targets, groups)
        return self

    def predict(self, frame: pd.DataFrame) -> Floats:
        return np.asarray(self._inner.predict(self._prepare_inputs(frame)), dtype=float)

    @if_regressor_has("predict_interval")
    def predict_interval(self, frame: pd.DataFrame) -> tuple[Floats, Floats]:
        lower, upper = self._inner.predict_interval(self._prepare_inputs(frame))
        return lower, upper

    @if_regressor_has("assess")
    def assess(self, frame: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(self._inner.assess(self._prepare_inputs(frame)))

    @property
    def _inner(self) -> Any:
        return getattr(self, "regressor_", self.regressor)

    def _prepare_inputs(self, frame: pd.DataFrame) -> pd.DataFrame:
        inputs = select_fields(frame, self.inputs)
        categories = self.categories_ if hasattr(self, "categories_") else _find_categories(inputs)
        for name, known in categories.items():
            inputs[name] = inputs[name].where(inputs[name].isin(known))
        dtypes = {name: pd.CategoricalDtype(known) for name, known in categories.items()}
        return inputs.astype(dict.fromkeys(self.inputs, float) | dtypes)


class PerTarget(MultiOutputRegressor):
    """One fit for each target, with the intervals of an estimator that has them."""

    @available_if(lambda wrapper: hasattr(wrapper.estimator, "predict_interval"))  # type: ignore[untyped-decorator]
    def predict_interval(self, frame: pd.DataFrame) -> tuple[Floats, Floats]:
        lower, upper = np.stack([one.predict_interval(frame) for one in self.estimators_], axis=-1)
        return lower, upper


class Scaled(TransformedTargetRegressor):
    """A pipeline on scaled targets, with the intervals of its last step if that has them."""

    @available_if(lambda wrapper: hasattr(wrapper.regressor[-1], "predict_interval"))  # type: ignore[untyped-decorator]
    def predict_interval(self, frame: pd.DataFrame) -> tuple[Floats, Floats]:
        ends = self.regressor_[-1].predict_interval(self.regressor_[:-1].transform(frame))
        unscale = self.transformer_.inverse_transform
        lower, upper = (
            unscale(np.reshape(end, (len(frame), -1))).reshape(np.shape(end)) for end in ends
        )
        return lower, upper


def select_fields(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Return these fields of `frame`.

    A derived one that the frame lacks is computed, and any other is left blank.
    """
    absent = [name for name in names if name not in frame]
    if unknown := [name for name in absent if name not in DERIVED and name not in FIELDS]:
        raise CfstError(
            f"This model reads {', '.join(unknown)}, which only the query of its task gives. "
            "Use standard or derived columns as its inputs."
        )
    if derived := [name for name in absent if name in DERIVED]:
        members = Members.from_frame(frame)
        frame = frame.assign(**{name: DERIVED[name].formula(members) for name in derived})
    return frame.reindex(columns=list(names))


def _find_categories(inputs: pd.DataFrame) -> dict[str, list[str]]:
    """Return the values that each text column can take."""
    declared = {name: FIELDS[name].choices for name in inputs.columns if name in FIELDS}
    return {
        name: sorted({*declared.get(name, ()), *inputs[name].dropna()})
        for name in inputs.columns
        if declared.get(name) or not pd.api.types.is_numeric_dtype(inputs[name])
    }


def construct_estimator(factory: Any, settings: Settings) -> Estimator:
    """Return a new estimator from a class, a function or an estimator to copy.

    A setting that is no argument of the factory goes to `set_params`, as `ridge__alpha` does for a
    pipeline. Every `random_state` that is left open becomes 0, so that a run can be repeated.
    """
    if not callable(factory):
        factory = partial(lambda original: clone(original, safe=False), factory)
    parameters = signature(factory).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    arguments = {
        name for name in settings if name in parameters or (takes_any and "__" not in name)
    }
    estimator = factory(**{name: settings[name] for name in arguments})
    if others := {name: value for name, value in settings.items() if name not in arguments}:
        if not hasattr(estimator, "set_params"):
            raise CfstError(f"{type(estimator).__name__} has no setting {', '.join(others)}.")
        estimator.set_params(**others)
    if isinstance(estimator, BaseEstimator):
        seeds = estimator.get_params().items()
        open_seeds = [
            name for name, seed in seeds if name.endswith("random_state") and seed is None
        ]
        estimator.set_params(**dict.fromkeys(open_seeds, 0))
    return cast(Estimator, estimator)


def fit_with_groups(
    estimator: Estimator, frame: pd.DataFrame, targets: ArrayLike, groups: ArrayLike | None
) -> Estimator:
    """Fit, passing each row's programme to an estimator that asks for `groups`."""
    if groups is not None and has_fit_parameter(estimator, "groups"):
        estimator.fit(frame, targets, groups=groups)
    else:
        estimator.fit(frame, targets)
    return estimator


def wrap_with_scaling(regressor: Estimator, scaling: Scaling) -> Estimator:
    """Scale inputs and targets by the training rows alone."""
    scaler = _SCALERS[scaling]
    steps = Pipeline([("scale", clone(scaler)), ("regressor", regressor)])
    return Scaled(steps, transformer=clone(scaler), check_inverse=False)


def unwrap_regressor(estimator: Estimator) -> Estimator:
    """Return the fitted regressor inside these wrappers, for its coefficients or importances."""
    while hasattr(estimator, "regressor_") or isinstance(estimator, Pipeline):
        estimator = estimator[-1] if isinstance(estimator, Pipeline) else estimator.regressor_
    return estimator
