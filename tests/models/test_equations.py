import numpy as np
import pandas as pd
import pytest

from cfstdb.errors import CfstError
from cfstdb.models.equations import Equation
from cfstdb.models.expressions import Expression


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 * x^2 + 1", 19),
        ("-x ** 2", -9),
        ("min(x, 5, 2) +\n max(x, 4)", 6),
        ("where(x > 2, sqrt(x + 1), 0) * pi", 2 * np.pi),
        ("log(exp(x)) + log10(100)", 5),
    ],
)
def test_an_expression_reads_as_on_paper(text, value):
    assert Expression(text).names == ("x",)
    assert Expression(text).evaluate({"x": np.array([3.0])}) == pytest.approx([value])


@pytest.mark.parametrize(
    "text",
    ["N = a * x", "2 x", "", "x.real", "open(x)", "x[0]", "'x'", "1 < x < 2", "x if x else 1"],
)
def test_anything_but_arithmetic_is_refused(text):
    with pytest.raises(CfstError, match="equation"):
        Expression(text)


@pytest.mark.parametrize(
    "text", ["log(x, 10)", "sqrt(x, x)", "where(x > 1, 2)", "min()", "2 * exp"]
)
def test_a_function_with_the_wrong_arguments_is_explained(text):
    with pytest.raises(CfstError, match="in brackets"):
        Expression(text)


def test_a_power_law_gets_the_coefficients_of_a_regression_on_logarithms():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.uniform(100, 500, 50)})
    observed = 0.04 * frame["x"] ** 1.9 * rng.lognormal(0, 0.1, 50)
    slope, intercept = np.polyfit(np.log(frame["x"]), np.log(observed), 1)
    with_gap = pd.concat([frame, pd.DataFrame({"x": [np.nan]})])
    fitted = Equation("a * x^b", {"a": 1, "b": 1}).fit(with_gap, [*observed, 1e6])
    assert fitted.coefficients_ == pytest.approx({"a": np.exp(intercept), "b": slope}, rel=1e-5)
    assert np.isnan(fitted.predict(with_gap)).tolist() == [False] * 50 + [True]


def test_a_start_that_gives_no_positive_load_is_explained():
    with pytest.raises(CfstError, match="not positive for 2 rows"):
        Equation("a * x", {"a": 0}).fit(pd.DataFrame({"x": [1.0, 2.0]}), [1, 2])
