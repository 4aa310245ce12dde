"""What a curator or a manifest may say about a file that the file does not say itself."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self, TypeVar

from cfstdb.columns.fields import FIELDS
from cfstdb.errors import CfstError
from cfstdb.reading.vocabulary import plain

Value = TypeVar("Value")

IGNORE = "ignore"
"""In place of a field: the column does not change what a specimen is, and is kept as an extra."""
OTHER_COLUMNS = "*"
"""In place of a header, with `IGNORE`: every column that is neither known nor named."""

_CODES = re.compile(r"([^=]+):((?:[^=]*=[^,]*(?:,|$))+)")
_CODE = re.compile(r"([^=]*)=([^,]*)(?:,|$)")


@dataclass(frozen=True)
class ReadOptions:
    """What the options of the command line say, or the `read` table of a manifest."""

    sheets: tuple[str, ...] = ()
    """The sheets to read; by default all that have a table of specimens."""
    encoding: str | None = None
    """Of a text file; by default it is detected."""
    delimiter: str | None = None
    """Between the cells of a text file, or `tab` or `space`; by default it is detected."""
    decimal: Literal["point", "comma"] | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """Header -> the field it holds, or `ignore`."""
    units: Mapping[str, str] = field(default_factory=dict)
    """Header, field or quantity (`length`, `stress`, `force`) -> unit, where the file has none."""
    defaults: Mapping[str, str] = field(default_factory=dict)
    """Field -> its value in rows that leave it blank."""
    values: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Header -> a cell's text -> the text to read in its place. The empty text is a blank."""
    fill_down: tuple[str, ...] = ()
    """Headers of the columns in which a blank cell means the value above it."""
    from_paper: bool = False
    """The file transcribes a paper, so what it does not print is left blank and is no fault."""

    def with_defaults(self, defaults: Mapping[str, str]) -> Self:
        return replace(self, defaults={**self.defaults, **defaults})

    def with_option(self, flag: str, argument: str) -> Self:
        """Return these options and one more, as it is typed on the command line.

        Args:
            flag: Such as `--column`. That of a field, such as `--fc-type`, sets its default.
            argument: Such as `N1=load_kn`.
        """
        match flag:
            case "--sheet":
                return replace(self, sheets=(*self.sheets, argument))
            case "--fill-down":
                return replace(self, fill_down=(*self.fill_down, argument))
            case "--encoding":
                return replace(self, encoding=argument)
            case "--delimiter":
                return replace(self, delimiter=argument)
            case "--decimal":
                return replace(self, decimal="comma" if argument == "comma" else "point")
            case "--column":
                return replace(self, columns={**self.columns, **_parse_pair(flag, argument)})
            case "--unit":
                return replace(self, units={**self.units, **_parse_pair(flag, argument)})
            case "--set":
                ((name, value),) = _parse_pair(flag, argument).items()
                return self.with_defaults({_field_called(name): value})
            case "--map":
                header, codes = _parse_codes(argument)
                codes = {**self.values.get(header, {}), **codes}
                return replace(self, values={**self.values, header: codes})
        return self.with_defaults({flag.removeprefix("--").replace("-", "_"): argument})


def option_for(title: str, titles: list[str], by_header: Mapping[str, Value]) -> Value | None:
    """Return what an option says of a column. Case counts only where it tells D from d."""
    for name, value in by_header.items() if title else ():
        if name == title if name in titles else plain(name) == plain(title) != "":
            return value
    return None


def _field_called(name: str) -> str:
    """Return the field that a symbol such as `fy` stands for, or else the name as it is."""
    return next((each.name for each in FIELDS.values() if name and each.symbol == name), name)


def _parse_pair(flag: str, argument: str) -> dict[str, str]:
    name, equals, value = argument.rpartition("=")
    if not equals:
        raise CfstError(f"Write {flag} as NAME=VALUE, unlike {argument!r}.")
    return {name.strip(): value.strip()}


def _parse_codes(argument: str) -> tuple[str, dict[str, str]]:
    if not (parts := _CODES.fullmatch(argument)):
        raise CfstError(f"Write --map as 'HEADER:0=square,1=circular', unlike {argument!r}.")
    return parts[1].strip(), {code.strip(): text.strip() for code, text in _CODE.findall(parts[2])}
