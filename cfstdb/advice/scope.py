"""Reasons to doubt a prediction, and how they reach its `in_scope` and `scope_note`."""

from collections.abc import Iterable, Iterator
from enum import StrEnum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cfstdb.columns.fields import FIELDS
from cfstdb.columns.members import ORDINARY_BY_DEFAULT

SEPARATOR = "; "
"""Between the reasons in one `scope_note`."""


class ScopeReason(StrEnum):
    OTHER_SHAPE = "no prediction: the model has no formula or tests for this section"
    ECCENTRIC = "no prediction: the model does not read the eccentricity of such columns"
    NO_LOAD = "no prediction: the model finds no positive load"
    NO_TESTS = "outside the tested range: the model learned from no test of this kind"
    STIRRUPS = "no test supports a column with stirrups"
    STIRRUPS_IGNORED = "no test supports a column with stirrups, and they are ignored"
    ODD_GIVEN_TEST = "corrected by a test that is not ordinary, or has an unexplained column"

    def where(self, applies: ArrayLike) -> np.ndarray:
        """Return a note per column, which is empty where the reason does not apply."""
        return np.where(applies, self.value, "")


def with_notes(rows: pd.DataFrame, notes: Iterable[Iterable[str]]) -> pd.DataFrame:
    """Return `rows` with more reasons in `scope_note`. A row that has one is not `in_scope`.

    Each item of `notes` has a text per row, which is empty where it does not apply.
    """
    earlier = rows.get("scope_note", [""] * len(rows))
    joined = [SEPARATOR.join(filter(None, found)) for found in zip(earlier, *notes, strict=True)]
    scope_note = pd.Series(joined, rows.index, dtype="str")
    return rows.assign(in_scope=scope_note == "", scope_note=scope_note)


def unmodelled_notes(
    columns: pd.DataFrame, tests: pd.DataFrame | None = None
) -> Iterator[np.ndarray]:
    """Yield what makes columns not ordinary, and what their file left unexplained.

    The notes are for `with_notes`.

    Args:
        columns: Rows with the standard column names.
        tests: What a model learned from, if anything. Their attributes take the place of the
            ordinary ones, so a model of stainless tubes covers those and no others.
    """
    for name in ORDINARY_BY_DEFAULT:
        covered = {FIELDS[name].default} if tests is None else set(_field_values(tests, name))
        yield np.array(
            [
                "" if value in covered else _ignored_features_note(name, value)
                for value in _field_values(columns, name)
            ]
        )
    if "unexplained" in columns:
        yield np.array(
            [
                headers and f"unexplained in the file: {headers.replace(SEPARATOR, ', ')}"
                for headers in columns["unexplained"].astype(object).fillna("")
            ]
        )


def _ignored_features_note(name: str, value: object) -> str:
    """Return the note about features that the model ignores.

    The reader may have found the special features itself, so the note says which they are.
    """
    features = f" ({str(value).replace(SEPARATOR, ', ')})" if name == "special_features" else ""
    return f"{name} is ignored{features if value else ''}"


def _field_values(rows: pd.DataFrame, name: str) -> list[object]:
    """Return a field's value in each row. A blank is the field's default."""
    default = FIELDS[name].default
    if name not in rows:
        return [default] * len(rows)
    return list(np.where(rows[name].isna(), np.array(default, object), rows[name].astype(object)))
