"""Headers of columns that cannot change what a specimen is: records, ratios and predictions."""

import re
from collections.abc import Collection
from enum import Enum, auto

from cfstdb.reading.choices import specimen_shape
from cfstdb.reading.headers import MOMENT, name_and_unit, parse_header
from cfstdb.reading.telling_words import statements_in
from cfstdb.reading.vocabulary import VOCABULARY, is_made_of, phrases, plain, spellings

_HARMLESS, _HEADER_WORDS = VOCABULARY["harmless"], VOCABULARY["headers"]
_RECORDS, _RESULTS, _DERIVED = (
    phrases(_HARMLESS[kind]) for kind in ("records", "results", "derived")
)
_PREDICTIONS = phrases(_HARMLESS["predictions"], _HEADER_WORDS["simulated"])
_QUALIFIERS = phrases(_HARMLESS["qualifiers"], _HEADER_WORDS["padding"], _HEADER_WORDS["measured"])
_DIRECTIONS, _INNER = phrases(_HARMLESS["directions"]), phrases(_HEADER_WORDS["inner_tube"])
_IN_HARMLESS_HEADERS = ("origin", "fc_type", "section")
_SYMBOL = "|".join([*map(re.escape, spellings(_HARMLESS["symbols"])), r"\d+(?:\.\d+)?"])
_TERM = rf"(?:[(]*+(?>{_SYMBOL})[)]*+)"
# Symbols with an operator between them, or one product such as Asfy. Words may stand before them.
_FORMULA_AT_THE_END = re.compile(
    rf"(?<![A-Za-z/_+=])(?:{_TERM}++(?: ?[/+×*·=] ?|_over_|_(?=t))){{1,8}}{_TERM}++$"
    r"|^(?:A[sc]f\w\w?|0\.\d+[NP]u)$"
)
_LOAD_WORDS = phrases("capacity, strength, resistance, force, nr, pr, rd, f, 承载力")
_AUTHORS = re.compile(r"[A-Z]\w+ et al\W*(\d{4}\W*)?")
_LOAD_SYMBOL = re.compile(r"^[np]u?")
_RATIO_OF_LOADS = re.compile(r"\b(?:[NPF][A-Za-z\d]{0,4}|Test) ?/ ?(?:[NPF][A-Za-z\d]{0,4}\b)?")
_TELLING_TERMS = ("e_top_mm", "e_bottom_mm", "inner_diameter_mm", MOMENT)
_BARE_TERMS = phrases(_HEADER_WORDS["measured"], "i, r")
"""In a ratio these stand for the test's load, and for a radius of gyration."""


class Harmless(Enum):
    """The kinds of harmless column."""

    RECORD = auto()
    """About the paper, the laboratory or the mix."""
    RESULT = auto()
    PREDICTION = auto()
    DERIVED = auto()
    """A ratio, an area or a load that follows from the specimen, and so is never 0."""


def harmless_kind(title: str, roles: Collection[str] = ()) -> Harmless | None:
    """Return the kind of harmless column that a whole header names, if any.

    Args:
        title: The header.
        roles: Those of the other columns, beside which some headers are harmless.
    """
    name, unit = name_and_unit(title)
    is_stiffness = "/" in unit and plain(unit) in phrases(_HARMLESS["units"])
    if is_harmless_beside(title, roles) or is_stiffness or name in spellings(_HARMLESS["exact"]):
        return Harmless.RESULT
    if is_telling(name):
        return None
    words = _FORMULA_AT_THE_END.sub("", name)
    is_ratio = "/" in words and plain(words) not in _RECORDS
    if is_ratio and (kind := _ratio_kind(words, roles)):
        return kind
    if is_prediction(_RATIO_OF_LOADS.sub("", name)):  # such as DL/T 5085, or Nu/Nc by EC4
        return Harmless.PREDICTION
    if is_ratio:
        return None
    return _kind_by_words(words, unit, roles) if words.strip() else Harmless.DERIVED


def is_telling(name: str) -> bool:
    """Return True for a header with a word that may set a test apart, as `Bearing area`."""
    return any(statement.role not in _IN_HARMLESS_HEADERS for statement in statements_in(name))


def is_harmless_beside(title: str, roles: Collection[str]) -> bool:
    """Return True for a detail of something that was read, as a hollow ratio beside `Di`."""
    name = plain(name_and_unit(title)[0])
    return any(
        name in phrases(listed) for role, listed in _HARMLESS["beside"].items() if role in roles
    )


def _kind_by_words(name: str, unit: str, roles: Collection[str]) -> Harmless | None:
    symbols = _HARMLESS["dimensionless_patterns"] if unit in ("", "-", "%") else []
    others = _QUALIFIERS | _RECORDS | _RESULTS | _DERIVED
    others |= _INNER if "inner_diameter_mm" in roles else set()
    for kind, needed, allowed, patterns in (
        (Harmless.RESULT, _RESULTS, others | _DIRECTIONS, _HARMLESS["result_patterns"]),
        (Harmless.RECORD, _RECORDS, others, []),
        (Harmless.DERIVED, _DERIVED, others, symbols),
    ):
        is_symbol = any(re.fullmatch(pattern, plain(name)) for pattern in patterns)
        if is_symbol or is_made_of(without_symbol(name), needed, allowed):
            return kind
    return None


def is_prediction(name: str) -> bool:
    """Return True for the name of a code or a model, alone or with a load, as `Nu,EC4`."""
    bare = _LOAD_SYMBOL.sub("", plain(name)).rstrip("0123456789")
    return (
        bare in _PREDICTIONS
        or bool(_AUTHORS.fullmatch(name))
        or is_made_of(name, _PREDICTIONS, _QUALIFIERS | _LOAD_WORDS | _DERIVED)
    )


def without_symbol(name: str) -> str:
    """Drop the Greek symbol that follows a header's words, as in `Confinement factor ξ`."""
    return re.sub(r"[\s,]*[α-ωΔΦ]\w{0,5}\W*$", "", name)


def _ratio_kind(name: str, roles: Collection[str]) -> Harmless | None:
    terms = [re.sub(r"^\W+|\W+$| ratio$", "", term) for term in name.split("/")]
    headers = [parse_header(term) for term in terms]
    # e/r, M/N or Di/D may be all that a table says of an eccentricity or a hollow core.
    for header in filter(None, headers):
        if header.role in _TELLING_TERMS and header.role not in roles:
            return None
    is_choice = all(specimen_shape(plain(term)) for term in terms)  # as `Cube/Cyl` is
    if is_choice or all(header and header.role == "diameter_mm" for header in headers):
        return None
    if all(header and header.role in roles for header in headers):
        return Harmless.RESULT  # like r0/h, it is 0 where a column that was read is
    is_known = (
        (header and header.quantity) or plain(term) in _BARE_TERMS or harmless_kind(term)
        for term, header in zip(terms, headers, strict=True)
    )
    return Harmless.DERIVED if all(is_known) else None
