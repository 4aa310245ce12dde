"""Options that describe one column, or say how to read a file of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import Any

import click

from cfstdb.cli.options import Callback
from cfstdb.columns.fields import FIELDS, INPUTS


def column_options(
    names: Iterable[str] = INPUTS, helps: Mapping[str, str] | None = None
) -> Callable[[Callback], Callable[..., None]]:
    """Add an option per field, as `--diameter-mm` or `--diameter`.

    The command gets those that were given as `column`, a dict of text by field name. `helps`
    replaces the meaning of a field in the help.
    """
    fields = [FIELDS[name] for name in names]

    def decorate(callback: Callback) -> Callable[..., None]:
        @wraps(callback)
        def command(*args: object, **arguments: object) -> None:
            typed = {field.name: arguments.pop(field.name) for field in fields}
            column = {name: text for name, text in typed.items() if text is not None}
            callback(*args, column=column, **arguments)

        decorated: Callable[..., None] = command
        for field in reversed(fields):
            flag = "--" + field.name.replace("_", "-")
            flags = dict.fromkeys([flag, re.sub("-(mm|mpa|kn)$", "", flag)])
            metavar = {float: "NUMBER", bool: "yes|no", str: "TEXT"}[field.kind]
            choices = f": {', '.join(field.choices)}" if field.choices else ""
            text = (helps or {}).get(field.name, f"{field.meaning}{choices}.")
            decorated = click.option(*flags, field.name, metavar=metavar, help=text)(decorated)
        return decorated

    return decorate


# By flag: how its argument is written, and its help.
_READING_OPTIONS = {
    "--sheet": ("NAME", "Read only this sheet."),
    "--column": ("HEADER=FIELD", "The field that a column holds, or `ignore` if it is harmless."),
    "--unit": (
        "HEADER=UNIT",
        "The unit of a column that gives none. length, stress or force sets all of that kind.",
    ),
    "--map": (
        "HEADER:CODE=VALUE,…",
        "What a column's codes mean, as in 'Shape:0=square,1=circular'.",
    ),
    "--fill-down": ("HEADER", "A column in which a blank cell means the value above it."),
    "--set": ("FIELD=VALUE", "A value for rows that leave this field blank."),
    "--encoding": ("NAME", "The encoding of a text file, such as cp1250, if it is misjudged."),
    "--delimiter": ("SIGN", "What parts the cells of a text file: a sign, tab or space."),
}
_decimal_option = click.option(
    "--decimal",
    type=click.Choice(["point", "comma"]),
    help="The decimal mark, for numbers like 1,114 that could be read both ways.",
)


def reading_options(callback: Callback) -> Callable[..., None]:
    """Add the options that settle what a file leaves open, passed on as `reading`."""
    names = {flag: "reading" + flag.replace("-", "_") for flag in _READING_OPTIONS}

    @wraps(callback)
    def command(*args: object, **arguments: Any) -> None:
        from cfstdb.reading import ReadOptions

        reading = ReadOptions(decimal=arguments.pop("decimal"))
        for flag, name in names.items():
            for argument in arguments.pop(name):
                reading = reading.with_option(flag, argument)
        if reading != ReadOptions() and not any(map(arguments.get, ("file", "grid", "given"))):
            raise click.UsageError(f"{', '.join(_READING_OPTIONS)} and --decimal need a FILE.")
        callback(*args, reading=reading, **arguments)

    decorated: Callable[..., None] = _decimal_option(command)
    for flag, (metavar, text) in reversed(_READING_OPTIONS.items()):
        option = click.option(flag, names[flag], multiple=True, metavar=metavar, help=text)
        decorated = option(decorated)
    return decorated
