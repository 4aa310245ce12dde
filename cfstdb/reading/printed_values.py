"""Reading a paper's own figures: what it does not print is neither assumed nor a fault."""

from functools import reduce
from operator import or_

from cfstdb.columns import concrete
from cfstdb.columns.rules import Flaw
from cfstdb.reading.choices import specimen_shape, states_specimen_size
from cfstdb.reading.column_mapping import ColumnMapping
from cfstdb.reading.headers import CROSS_ECCENTRICITY
from cfstdb.reading.options import ReadOptions
from cfstdb.reading.specimens import Specimens
from cfstdb.reading.values import Values
from cfstdb.reading.vocabulary import words_of

ROUGH_LENGTH = "has_rough_length"
"""Marks the rows whose length follows from a rounded ratio, such as an L/D of 2.62."""

_LENGTH = "length_mm"
_ENDS = ["e_top_mm", "e_bottom_mm"]


def as_printed(
    specimens: Specimens, values: Values, mapping: ColumnMapping, options: ReadOptions
) -> Specimens:
    """Take back the usual eccentricity and specimen size, and let all but the load be missing."""
    rows = specimens.rows.copy()
    rows.loc[values.rows[[*_ENDS, CROSS_ECCENTRICITY]].isna().all(axis="columns"), _ENDS] = None
    about_concrete = [
        options.defaults.get("fc_type", ""),
        *(told for told in options.columns.values() if any(map(specimen_shape, words_of(told)))),
        *(mapped.title for mapped in mapping.read.get("fc_mpa", ())),
        *(text for mapped in mapping.read.get("fc_type", ()) for text in mapped.column.texts),
    ]
    if not any(map(states_specimen_size, about_concrete)):
        unsized = {usual: concrete.WITHOUT_SIZE[usual] for usual in concrete.USUAL_SIZES}
        rows["fc_type"] = rows["fc_type"].replace(unsized)
    # A ratio with decimals has been rounded, so the length that it gives is not the paper's.
    is_ratio = reduce(
        or_, (w for (role, _), w in values.multiples.items() if role == _LENGTH), False
    )
    rows[ROUGH_LENGTH] = is_ratio & (2 * values.rows[_LENGTH] % 1 > 0)
    issues = [
        issue
        for issue in specimens.issues
        if issue.flaw is not Flaw.MISSING or issue.field == "load_kn"
    ]
    return Specimens(rows, issues)
