"""How a model is described. A description is cheap: no estimator is imported until `build`."""

from __future__ import annotations

import json
import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Final, Literal, Self, TypeAlias

from cfstdb.columns.fields import CIRCLES, RECTANGLES
from cfstdb.errors import CfstError
from cfstdb.models.estimator import Estimator, Scaling, Settings

__all__ = ["EQUATION", "SUBMITTED", "Estimator", "Kind", "Model", "Reads", "Scaling", "Settings"]

Kind: TypeAlias = Literal["code", "learned", "simulation", "fitted elsewhere"]
Reads: TypeAlias = Literal["inputs", "mechanics", "columns"]

EQUATION = "cfstdb.models.equations:Equation"
SUBMITTED: Final = "fitted elsewhere"
"""The kind of a model that is known only by the predictions that somebody submitted."""


@dataclass(frozen=True)
class Model:
    key: str
    factory: str
    """`module:name` of a class or function that takes `settings` and gives an estimator."""
    settings: Settings = field(default_factory=dict)
    kind: Kind = "learned"
    """What sort of predictor it is. A code is never fitted."""
    reads: Reads = "columns"
    """The task's own inputs, the dimensionless features, or all that describes a column."""
    scaling: Scaling | None = None
    """The scaling of inputs and targets alike: to unit variance, to [0, 1], to [-10, 10], or of
    their logarithms to unit variance."""
    grid: Mapping[str, Sequence[object]] = field(default_factory=dict)
    """Settings to choose among, inside each training set."""
    tuning_folds: int = 5
    interval: Literal["refitted", "fixed"] | None = None
    """Whether it gets a 90% interval from inner folds. A code stays fixed in each of them."""
    pool: tuple[str, ...] = ()
    """Tasks that it learns from all at once, whenever it is scored on one of them."""
    multi_output: bool = False
    """Whether it learns several targets together, and needs several."""
    sections: tuple[str, ...] = CIRCLES + RECTANGLES
    eccentric: bool = True
    takes_gaps: bool = True
    takes_categories: bool = True
    """Whether inputs may be blank, and whether they may be text. Others are not given the task."""
    variables: tuple[str, ...] = ()
    """The columns that an equation names."""
    solver: str | None = None
    """How the solver names of its own FEM runs begin. It is never scored on those."""
    folder: Path | None = None
    """Where to look for a user's module first."""

    @property
    def module(self) -> str:
        return self.factory.partition(":")[0]

    @property
    def has_coefficients(self) -> bool:
        """Whether it is an equation with coefficients to fit."""
        return self.factory == EQUATION and "coefficients" in self.settings

    @property
    def needs_pilots(self) -> bool:
        """Whether it is corrected by a few tests of the programme that it predicts."""
        return self.module == "cfstdb.models.pilot"

    @property
    def needs_training_rows(self) -> bool:
        is_fixed_equation = self.factory == EQUATION and not self.has_coefficients
        return self.kind == "learned" and (not is_fixed_equation or self.interval is not None)

    @property
    def definition(self) -> str:
        """All of the description but the folder, as JSON. It is the same on every machine."""
        return json.dumps(asdict(self) | {"folder": None}, sort_keys=True, default=repr)

    @classmethod
    def from_definition(cls, definition: str, folder: Path | None) -> Self:
        described: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in json.loads(definition).items()
            if name in cls.__dataclass_fields__
        }
        return replace(cls(**described), folder=folder)

    def with_settings(self, settings: Settings) -> Self:
        return replace(self, settings={**self.settings, **settings})

    def with_interval(self) -> Self:
        """Return it with a 90% interval. That is learned, so even a code then counts as learned."""
        return replace(
            self, kind="learned", interval="fixed" if self.kind == "code" else "refitted"
        )

    def build(self, inputs: Sequence[str] = (), target_count: int = 1) -> Estimator:
        """Return a new, unfitted estimator.

        Args:
            inputs: The task's inputs. They matter only to a model that reads them.
            target_count: How many targets it is to predict.
        """
        from cfstdb.models import adapters

        estimator = adapters.construct_estimator(pkgutil.resolve_name(self.factory), self.settings)
        # XGBoost takes any keyword, so a misspelt setting would silently do nothing.
        if self.module == "xgboost" and (unknown := getattr(estimator, "kwargs", None)):
            raise CfstError(f"XGBoost has no setting {', '.join(unknown)}.")
        if target_count > 1 and not self.multi_output:
            estimator = adapters.PerTarget(estimator)
        if self.scaling:
            estimator = adapters.wrap_with_scaling(estimator, self.scaling)
        if self.reads == "inputs":
            estimator = adapters.OnInputs(estimator, tuple(inputs))
        elif self.reads == "mechanics":
            from cfstdb.models.mechanics import OnMechanics

            estimator = OnMechanics(estimator)
        if self.interval:
            from cfstdb.models.intervals import WithInterval

            estimator = WithInterval(estimator, refit=self.interval == "refitted")
        return estimator
