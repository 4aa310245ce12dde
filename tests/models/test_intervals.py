"""Intervals from inner folds, on synthetic programmes whose errors have a known distribution."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

from cfstdb.errors import CfstError
from cfstdb.models.intervals import WithInterval

Z_95 = 1.645


def programmes(count, seed):
    """Six near replicates each. A programme has a bias of 10%, and a test a scatter of 1%."""
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(count), 6)
    size = rng.uniform(100, 1000, count)[groups] + rng.uniform(0, 0.01, len(groups))
    error = rng.normal(0, 0.1, count)[groups] + rng.normal(0, 0.01, len(groups))
    return pd.DataFrame({"size": size}), 3 * size * (1 + error), groups


class TwoThirds:
    """A code with no `fit`, which gives two thirds of the true load."""

    def predict(self, frame):
        return 2 * frame["size"]


def test_a_model_that_memorises_programmes_still_covers_new_ones():
    (frame, load, groups), (new, new_load, _) = programmes(400, 0), programmes(2000, 1)

    def coverage(groups):
        model = WithInterval(KNeighborsRegressor(1)).fit(frame, load, groups)
        return pd.Series(new_load).between(*model.predict_interval(new)).mean()

    assert coverage(groups) == pytest.approx(0.9, abs=0.03)
    assert coverage(None) < 0.3


def test_the_interval_of_a_biased_code_lies_about_the_truth():
    model = WithInterval(TwoThirds(), refit=False).fit(*programmes(2000, 0))
    column = pd.DataFrame({"size": [500.0]})
    assert model.predict(column) == [1000]
    expected = [1500 * (1 - 0.1 * Z_95), 1500 * (1 + 0.1 * Z_95)]
    assert np.ravel(model.predict_interval(column)) == pytest.approx(expected, rel=0.02)


def test_each_target_has_ordered_ends_even_below_zero():
    frame, load, groups = programmes(200, 0)
    targets = np.column_stack([load, 1500 - load])
    model = WithInterval(LinearRegression()).fit(frame, targets, groups)
    lower, upper = model.predict_interval(frame)
    assert (lower < upper).all()
    inside = (lower <= targets) & (targets <= upper)
    assert inside.mean(axis=0) == pytest.approx([0.9, 0.9], abs=0.03)


def test_one_programme_is_too_few():
    with pytest.raises(CfstError, match="two programmes"):
        WithInterval(LinearRegression()).fit(*programmes(1, 0))
