"""From the filters of the Tests page to one SQL query, which the page both runs and shows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from cfstdb.columns.derived import unit_of
from cfstdb.columns.fields import FIELDS, SIDES
from cfstdb.columns.units import Quantity, unit_factor
from cfstdb.curation.searching import Search
from cfstdb.db.database import Database
from cfstdb.errors import FieldError
from cfstdb.reading.number_parsing import parse_number
from cfstdb.web.forms import Form

RANGES = (
    *("size_mm", "length_ratio", "wall_slenderness", "eccentricity_ratio"),
    *("fy_mpa", "fc_cyl_mpa", "load_kn"),
)
CHOICES = {
    "section": FIELDS["section"].choices,
    "loading": ("concentric", "eccentric"),
    **{
        name: FIELDS[name].choices
        for name in ("tube_material", "concrete_kind", "end_condition", "evidence")
    },
}
SUBSETS = {
    "ordinary": "ordinary = 1",
    "all": "",
    "not_ordinary": "ordinary = 0",
    "quarantined": "quarantine IS NOT NULL",
}
LISTED = (
    *("source", "label", "section", "size_mm", "thickness_mm", "length_mm", "e_top_mm"),
    *("fy_mpa", "fc_cyl_mpa", "load_kn", "load_ratio"),
)
"""The columns of the list, by any of which it can be sorted."""
_SORTS = ("specimen_id", *LISTED, *(f"-{name}" for name in LISTED))
_COMPARISONS = {"from": ">=", "to": "<="}
DEFAULTS = {
    **dict.fromkeys(("search", "tests", "sort", *CHOICES), ""),
    **{f"{name}_{end}": "" for name in RANGES for end in _COMPARISONS},
}
_SIZE_MM = f"CASE WHEN depth_mm > width_mm THEN depth_mm ELSE COALESCE({', '.join(SIDES)}) END"


@dataclass(frozen=True)
class Subset:
    """Some rows of v_tests, in an order."""

    conditions: Mapping[str, str]
    """SQL, by the name of the control that asks for it."""
    order: str
    search: Search | None

    def sql(self, names: Iterable[str] = ()) -> str:
        """Return a query for these columns, or for all. SQLite and PostgreSQL both run it."""
        columns = ", ".join(f"{_sql_expression(name)} AS {name}" for name in dict.fromkeys(names))
        where = ["WHERE " + "\n  AND ".join(self.conditions.values())] if self.conditions else []
        return "\n".join(
            [f"SELECT {columns or '*'} FROM v_tests", *where, f"ORDER BY {self.order}"]
        )

    def count_with(self, database: Database, controls: Iterable[str]) -> int:
        """Return how many tests meet the conditions of these controls alone."""
        conditions = {name: self.conditions[name] for name in controls}
        return len(database.query(replace(self, conditions=conditions).sql(["specimen_id"])))


def subset_from_form(form: Form, database: Database) -> Subset:
    """Return the subset that the form asks for. A bound that will not do raises `FieldError`."""
    conditions = {"tests": SUBSETS[form.choice("tests", SUBSETS)]}
    conditions |= {
        name: f"{name} = {_quote_sql(chosen)}"
        for name, choices in CHOICES.items()
        if (chosen := form.choice(name, ("", *choices)))
    }
    sort = form.choice("sort", _SORTS)
    order = sort
    if sort != "specimen_id":
        direction = " DESC" if sort.startswith("-") else ""
        order = f"{_sql_expression(sort.removeprefix('-'))}{direction} NULLS LAST, specimen_id"
    conditions |= _range_conditions(form)
    search = Search(database, form.values["search"]) if form.values["search"] else None
    conditions["search"] = _search_condition(search.tests) if search else ""
    return Subset({name: sql for name, sql in conditions.items() if sql}, order, search)


def _range_conditions(form: Form) -> dict[str, str]:
    conditions, faults = {}, {}
    for name in RANGES:
        bounds = {}
        for end, comparison in _COMPARISONS.items():
            if typed := form.values[f"{name}_{end}"]:
                if (bound := _parse_bound(name, typed)) is None:
                    example = f"100 or 100 {unit_of(name)}" if unit_of(name) else "4.5"
                    faults[name] = f"{typed!r} is not a number like {example}"
                else:
                    bounds[end] = float(number := f"{bound:.12g}")
                    conditions[f"{name}_{end}"] = f"{_sql_expression(name)} {comparison} {number}"
        if bounds.keys() == _COMPARISONS.keys() and bounds["from"] > bounds["to"]:
            low, high = (f"{bounds[end]:g} {unit_of(name)}".strip() for end in _COMPARISONS)
            faults[name] = f"“from” ({low}) is above “to” ({high})"
    if faults:
        raise FieldError(faults)
    return conditions


def _parse_bound(name: str, typed: str) -> float | None:
    number = parse_number(typed)
    if number is None or (value := number.value("point")) is None or abs(value) > 1e12:
        return None
    if not number.unit:
        return value
    factor = unit_factor(Quantity(unit_of(name)), number.unit) if unit_of(name) else None
    return None if factor is None else value * factor


def _search_condition(listed: pd.DataFrame) -> str:
    """Return the SQL condition for the result of `Search.tests`.

    SQL has no portable way to ignore accents, so the condition names what was found.
    """
    tests = listed.drop_duplicates("specimen_id")
    is_found = tests["specimen_id"].isin(listed["specimen_id"][listed["is_found"]])
    is_whole_source = is_found.groupby(tests["source"]).transform("all")
    parts = [
        f"{name} IN ({', '.join(map(_quote_sql, sorted(set(tests.loc[keep, name]))))})"
        for name, keep in (
            ("source", is_whole_source),
            ("specimen_key", is_found & ~is_whole_source),
        )
        if keep.any()
    ]
    return f"({' OR '.join(parts)})" if parts else "1 = 0"


def _sql_expression(name: str) -> str:
    return _SIZE_MM if name == "size_mm" else name


def _quote_sql(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))
