"""The family `gaussian-process`: scikit-learn's, made quick enough for thousands of tests."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct, WhiteKernel

from cfstdb.columns.sections import Floats

_LONGEST_SCALE = 100.0
_VARIANCE_BOUNDS = (1e-4, 10.0)


class GaussianProcess(RegressorMixin, BaseEstimator):
    """A linear trend, a smooth departure from it and noise, for standardised inputs and targets.

    The work grows with the cube of the rows. So the kernel is chosen by its marginal likelihood on
    a sample of the training rows, and then held while the process learns from them all.

    Args:
        shortest_scale: The least length scale of an input, in its standard deviations. A shorter
            one would learn each programme's own bias.
        kernel_rows: The size of that sample.
        most_rows: Beyond this many training rows, it learns from a sample too.
        random_state: The seed of the samples.
    """

    def __init__(
        self,
        shortest_scale: float = 1.0,
        kernel_rows: int = 300,
        most_rows: int = 4000,
        random_state: int | None = None,
    ) -> None:
        self.shortest_scale = shortest_scale
        self.kernel_rows = kernel_rows
        self.most_rows = most_rows
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, targets = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        shuffled = np.random.default_rng(self.random_state).permutation(len(inputs))
        sample, learned = shuffled[: self.kernel_rows], shuffled[: self.most_rows]
        scales = np.full(inputs.shape[1], 3 * self.shortest_scale)
        kernel = (
            ConstantKernel(0.1, _VARIANCE_BOUNDS) * DotProduct(1.0, "fixed")
            + ConstantKernel(0.3, _VARIANCE_BOUNDS)
            * RBF(scales, (self.shortest_scale, _LONGEST_SCALE))
            + WhiteKernel(0.1, _VARIANCE_BOUNDS)
        )
        # It warns of each scale that ends at a bound, as that of an input with no effect should.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            chosen = GaussianProcessRegressor(kernel).fit(inputs[sample], targets[sample]).kernel_
        process = GaussianProcessRegressor(chosen, optimizer=None)
        process.fit(inputs[learned], targets[learned])
        # The process itself holds a square matrix of all rows, which would be saved with the model.
        self.kernel_, self.inputs_, self.weights_ = chosen, inputs[learned], process.alpha_
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return the posterior mean."""
        return np.asarray(self.kernel_(np.asarray(X, dtype=float), self.inputs_) @ self.weights_)
