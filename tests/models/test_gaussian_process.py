import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor

from cfstdb.models.gaussian_process import GaussianProcess


def test_a_kernel_from_a_sample_gives_the_posterior_of_all_rows():
    rng = np.random.default_rng(0)
    inputs, unseen = rng.normal(size=(300, 2)), rng.uniform(-1.5, 1.5, (50, 2))
    targets = np.sin(inputs[:, 0]) + rng.normal(0, 0.1, len(inputs))
    model = GaussianProcess(kernel_rows=60, random_state=0).fit(inputs, targets)
    exact = GaussianProcessRegressor(model.kernel_, optimizer=None).fit(inputs, targets)
    assert model.predict(unseen) == pytest.approx(exact.predict(unseen), abs=1e-6)
    assert model.predict(unseen) == pytest.approx(np.sin(unseen[:, 0]), abs=0.08)
