"""Values that were typed as options or into a form, one for each field."""

import math
from collections.abc import Mapping
from dataclasses import replace

from cfstdb.columns.fields import FIELDS, MEASURES
from cfstdb.columns.rules import Flaw
from cfstdb.columns.sections import Flags
from cfstdb.columns.units import Quantity
from cfstdb.errors import CfstError
from cfstdb.reading.choices import CHOICE_ROLES, choice_of, choices_of
from cfstdb.reading.issues import Issue, bad_cell, quote
from cfstdb.reading.number_parsing import is_blank
from cfstdb.reading.unit_conversion import TYPED, read_measure
from cfstdb.reading.values import Values, blank_rows, not_a_choice, tidy


def typed_measure(text: str, quantity: Quantity, name: str = "") -> float | Issue:
    """Return a typed number in the stored unit of `quantity`, or why it cannot be read.

    Args:
        text: Such as `3500`, `3,5 m`, `3/8 in` or `13 ft 6 in`.
        quantity: What it measures.
        name: The field that it is for, which an issue carries.
    """
    measure = read_measure(text.strip(), name, quantity, quantity.value, TYPED)
    if measure.fault is None and (math.isnan(measure.value) or measure.side):
        if not text.strip():
            return bad_cell(name, [True], "missing", Flaw.MISSING)
        return bad_cell(name, [True], f"{quote(text)} is not a number", Flaw.NOT_A_NUMBER)
    return measure.fault or measure.value


def typed_value(name: str, text: str) -> str | float | bool:
    """Return the value of the field `name`, in its stored unit, from text typed as an option.

    Raises:
        CfstError: There is no such field, or the text is no value of it.
    """
    if name not in FIELDS:
        raise CfstError(f"There is no field {name!r}. Choose from {', '.join(FIELDS)}.")
    if name in CHOICE_ROLES:
        if (choice := choice_of(name, text)) is None:
            raise CfstError(
                f"{name} cannot be {text!r}. Choose from {', '.join(choices_of(name))}."
            )
        return choice
    if (quantity := FIELDS[name].quantity) is None:
        return text
    if isinstance(value := typed_measure(text, quantity, name), Issue):
        raise CfstError(f"{name}: {value.reason}. Type a plain number, like 1114.5.")
    return value


def typed_values(texts: Mapping[str, str]) -> Values:
    """Return the one row that text by field name gives. A length may be a multiple, as `3D`."""
    given = {name: text.strip() for name, text in texts.items() if name in FIELDS and text.strip()}
    rows, issues, multiples = blank_rows(1), [], dict[tuple[str, str], Flags]()
    if {"diameter_mm", "width_mm"} <= given.keys():
        issues.append(bad_cell("diameter_mm", [True], "give a diameter, or a width and a depth"))
    for name, text in given.items():
        if quantity := FIELDS[name].quantity:
            measure = read_measure(text, name, quantity, quantity.value, TYPED)
            rows[name] = measure.value
            issues += [measure.fault.in_rows([True])] if measure.fault else []
            multiples |= (
                {(name, measure.side): rows[name].notna().to_numpy()} if measure.side else {}
            )
        elif name == "label" or not is_blank(text):
            value = choice_of(name, text) if name in CHOICE_ROLES else tidy(text)
            rows.loc[0, name] = value
            issues += [not_a_choice(name, text)] if value is None else []
    return Values(rows, frozenset(given), issues, multiples)


def with_defaults(values: Values, defaults: Mapping[str, str]) -> Values:
    """Fill what rows leave blank from `--set` and the like, and then from what headers suggest."""
    rows, multiples = values.rows.copy(), dict(values.multiples)
    for name, text in defaults.items():
        typed = typed_values({name: text}) if name in MEASURES else None
        if typed and typed.multiples:
            value = typed.rows[name][0]
            for key in typed.multiples:
                multiples[key] = multiples.get(key, False) | rows[name].isna().to_numpy()
        else:
            value = typed_value(name, text)
        rows[name] = rows[name].mask(rows[name].isna(), value)
    for measures in values.measures:
        for name, value in measures.source.header.suggests.items():
            if name not in values.given:
                is_open = rows[name].isna() & (abs(measures.values) > 0)
                rows[name] = rows[name].mask(is_open, value)
    return replace(values, rows=rows, multiples=multiples)
