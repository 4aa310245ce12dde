import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from synthetic import many_columns

from cfstdb.columns.members import Members
from cfstdb.models.design_codes import DesignCode
from cfstdb.models.programme_errors import negative_log_likelihood, predict_errors
from cfstdb.models.registry import MODELS


def test_the_loss_is_that_of_a_normal_distribution_and_the_gradient_is_its_slope():
    random = np.random.default_rng(0)
    series = [(random.normal(size=(n, 2)), random.normal(size=n)) for n in (1, 4, 6)]
    kernel = ConstantKernel(0.3) + ConstantKernel(0.5) * Matern([1, 2], nu=0.5) + WhiteKernel(0.2)

    def expected(theta):
        moved = kernel.clone_with_theta(theta)
        return -sum(multivariate_normal(cov=moved(x)).logpdf(y) for x, y in series)

    loss, gradient = negative_log_likelihood(kernel, series)
    assert loss + 11 / 2 * np.log(2 * np.pi) == pytest.approx(expected(kernel.theta))
    moved = [expected(kernel.theta + step) for step in 1e-6 * np.eye(5)]
    assert gradient == pytest.approx((moved - expected(kernel.theta)) / 1e-6, abs=1e-4)


def test_a_shared_bias_is_the_shrunken_mean_of_the_pilots():
    members = Members.from_frame(many_columns(5).assign(section="circular"))
    kernel, errors = ConstantKernel(0.01) + WhiteKernel(0.01), np.array([0.1, 0.2, 0.3, np.nan])
    (mean,), (sd,) = predict_errors(kernel, members[:4], errors, members[4:])
    # With equal variances, n pilots count for n / (n + 1), and leave 1 / (n + 1) of the bias's.
    assert (mean, sd**2) == pytest.approx((0.2 * 3 / 4, 0.01 / 4 + 0.01))


@pytest.mark.parametrize(("bias_sd", "scatter_sd", "share"), [(0.15, 0.03, 0.99), (0, 0.15, 0)])
def test_other_programmes_teach_how_far_to_trust_pilots(bias_sd, scatter_sd, share):
    tests, random = many_columns(620).assign(section="circular"), np.random.default_rng(0)
    errors = random.normal(0, bias_sd, 31).repeat(20) + random.normal(0, scatter_sd, 620)
    code_kn = DesignCode("ec4").predict(tests)
    fitted = MODELS["ec4+pilot"].build()
    fitted.fit(tests[:600], (code_kn * np.exp(errors))[:600], tests["source"][:600])
    corrected = fitted.given(tests[600:603], code_kn[600:603] * np.exp(0.1))
    followed = np.log(corrected.predict(tests[603:]) / code_kn[603:]) / 0.1
    assert followed.mean() == pytest.approx(share, abs=0.2)
    assert fitted.predict(tests) == pytest.approx(code_kn)
