"""A laboratory's series: each specimen's predictions, and its ratio to them if it was tested."""

from dataclasses import dataclass

import pandas as pd

from cfstdb.advice.advisor import DEFAULT_MODEL, PILOT_SUFFIX, Advisor
from cfstdb.advice.corrections import specimen_names
from cfstdb.reading.specimen_files import SpecimenFile

_NEAREST_IN_A_ROW = 3
_NAMES = ["source", "label", "section"]


@dataclass(frozen=True)
class SeriesPrediction:
    model: str
    """Its key, which ends in `+pilot` if tests have corrected it."""
    rows: pd.DataFrame
    """A row for each column. docs/predict.md lists the fields."""
    caveats: list[str]
    """What a reader must know about the tests that the models were fitted to or given."""
    advisor: Advisor
    """The one that made the predictions."""

    def beside_names(self, columns: pd.DataFrame, file: SpecimenFile | None) -> pd.DataFrame:
        """Return the rows after the specimens' names and their file's own columns.

        A header that a result has too is marked, unless it is the very field that was read.
        """
        names = columns[_NAMES].dropna(axis=1, how="all")
        results = self.rows.copy()
        results.insert(0, "model", self.model)
        own = file.cells if file else names[[]]
        repeated = own.columns.intersection([*names, *results]).intersection(columns.columns)
        own = own.drop(columns=repeated)
        own = own.rename(columns=lambda name: f"{name} (file)" if name in results else name)
        return pd.concat([names, own, results], axis=1)


def predict_series(
    advisor: Advisor,
    columns: pd.DataFrame,
    key: str | None = None,
    task: str | None = None,
    given: pd.DataFrame | None = None,
) -> SeriesPrediction:
    """Predict some columns. Their own loads change no prediction, and are only compared.

    Args:
        columns: Those with a `load_kn` also get a `ratio`.
        key: The model. None is the default one, with the codes and the nearest tests beside it.
        task: As for `Advisor.predict`.
        given: Tests of the same series, which correct the model.
    """
    model = key or DEFAULT_MODEL
    if given is not None:
        model = model.removesuffix(PILOT_SUFFIX)
    tests = pd.concat([columns, given]).dropna(subset="load_kn")
    caveats: list[str] = []
    if len(tests) and (given is not None or advisor.learns(model)):
        advisor, caveats = _heed_held_tests(advisor, tests, leave_out=given is not None)
    rows = advisor.predict(columns, model, task, given)
    if given is not None:
        is_unused = advisor.predict(given, model, task)["predicted_kn"].isna()
        if unused := ", ".join(specimen_names(given)[is_unused]):
            caveats.append(f"Given tests that {model} cannot predict are not used: {unused}.")
    is_tested = columns["load_kn"].notna().any()
    others = {}
    if not key:
        others = {"formula": advisor.predict(columns, "formula")} if is_tested else {}
        others |= advisor.codes(columns)
    if is_tested:
        rows.insert(0, "load_kn", columns["load_kn"])
        rows.insert(2, "ratio", columns["load_kn"] / rows["predicted_kn"])
    for other, made in others.items():
        rows[f"{other}_kn"] = made["predicted_kn"]
        if is_tested:
            rows[f"{other}_ratio"] = columns["load_kn"] / made["predicted_kn"]
        rows = rows.join(made[["in_scope", "scope_note"]].add_prefix(f"{other}_"))
    if not key:
        rows["nearest_tests"] = _describe_nearest_tests(advisor, columns)
    return SeriesPrediction(model + PILOT_SUFFIX * (given is not None), rows, caveats, advisor)


def _heed_held_tests(
    advisor: Advisor, tests: pd.DataFrame, *, leave_out: bool
) -> tuple[Advisor, list[str]]:
    """Return the advisor to use if the database holds some of these tests, and what to say.

    A model that was fitted to a series has taken in part of its bias, and would leave too little
    for given tests to correct. So with `leave_out` the advisor lacks their programmes.
    """
    held = advisor.find_held(tests)
    if held.empty:
        return advisor, []
    first, *others = held["source"].value_counts().index
    where = f"The database appears to hold tests of this series ({first}{', …' * bool(others)})"
    if leave_out and (unseen := advisor.without(held["programme"])):
        return unseen, [f"{where}, so their programme is left out of every fit."]
    return advisor, [f"{where}, so the ratios flatter a learned model, which was fitted to them."]


def _describe_nearest_tests(advisor: Advisor, columns: pd.DataFrame) -> "pd.Series[str]":
    tests = advisor.nearest_tests(columns, _NEAREST_IN_A_ROW)
    described = [
        f"{test['source']}, specimen {test['specimen_id']}: {test['load_kn']:g} kN"
        for test in tests.to_dict("records")
    ]
    return pd.Series(described, tests.index, dtype="str").groupby(level=0).agg("; ".join)
