"""Telling the curator how a table was read: its columns, their units, and what was assumed."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import pandas as pd

from cfstdb.columns.fields import FIELDS, TWO_SIDED
from cfstdb.reading.column_mapping import ColumnMapping
from cfstdb.reading.column_meaning import MappedColumn
from cfstdb.reading.column_units import unit_of
from cfstdb.reading.headers import AXIS, EFFECTIVE_LENGTH, MOMENT, TEMPERATURE
from cfstdb.reading.issues import Issue, line_ranges, quote, quote_first
from cfstdb.reading.notation import is_eccentric
from cfstdb.reading.options import ReadOptions
from cfstdb.reading.sheets import as_text
from cfstdb.reading.tables import Table
from cfstdb.reading.values import Values

_COUNTED = ("section", "fc_type", "origin", "tube_material", "special_features")
_AMOUNTS = {
    MOMENT: "a result beside an eccentricity; else special_features, and e = M/N at both ends",
    TEMPERATURE: "special_features",
}
_MOST_SHOWN = 6
_TEXT_LINES_QUOTED = 10


def describe_columns(mapping: ColumnMapping, rows: pd.DataFrame, options: ReadOptions) -> str:
    """Return a line for each column that was read, then what the rows turned out to be."""
    meanings: dict[str, list[str]] = defaultdict(list)
    for mapped in (mapped for mapped in mapping.read_columns if mapped.title != mapped.role):
        meanings[mapped.title].append(_meaning(mapped, options))
    meanings |= {
        mapped.title: [_AMOUNTS.get(mapped.role, mapped.role)] for mapped in mapping.amounts
    }
    for name in _COUNTED:
        counts = Counter(rows[name].dropna()).most_common(_MOST_SHOWN)
        if counts and [value for value, _ in counts] != [FIELDS[name].default]:
            meanings[f"({name})"] = [f"{count:,} {value}" for value, count in counts]
    width = max(map(len, meanings), default=0)
    return "\n".join(
        f"  {' '.join(title.split()):<{width}}  {', '.join(parts)}"
        for title, parts in meanings.items()
    )


def describe_spare_columns(mapping: ColumnMapping, values: Values) -> Iterator[str]:
    """Yield the columns that were not used, had no unit, or lost their footnote marks."""
    unused = (*mapping.ignored, *mapping.harmless)
    for what, titles in (
        ("Columns not used", [c.title for c in unused if c.distinct and not c.is_context]),
        (
            "Read as mm, MPa and kN, having no unit",
            [measures.source.title for measures in values.measures if measures.unitless.any()],
        ),
        (
            "Footnote marks and ± were left off numbers in",
            [measures.source.title for measures in values.measures if measures.is_annotated],
        ),
    ):
        if titles:
            yield f"{what}: {', '.join(dict.fromkeys(titles))}"


def describe_blanks(
    mapping: ColumnMapping, grouped: list[str], sources: "pd.Series[str]", options: ReadOptions
) -> Iterator[str]:
    """Yield what was made of the blanks in the `grouped` roles, and of those below a source."""
    if titles := [mapping.read[role][0].title for role in grouped]:
        yield f"A blank was read as the value above it in: {', '.join(titles)}"
    if count := sources.ffill().count() - sources.count():
        instead = "--source, and not " if "source" in options.defaults else ""
        yield f"Rows that take {instead}the source above them: {count:,}"


def describe_notes(mapping: ColumnMapping) -> Iterator[str]:
    """Yield the first few of the notes that are stored with no question."""
    for mapped in (mapped for mapped in mapping.read.get("notes", ()) if mapped.is_stated):
        texts = [*dict.fromkeys(str(c) for c in mapped.column.cells if c in mapped.column.texts)]
        if texts:
            yield f"Kept as notes, which do not set a test apart: {quote_first(texts, _MOST_SHOWN)}"


def describe_assumptions(mapping: ColumnMapping, rows: pd.DataFrame) -> Iterator[str]:
    """Yield what was assumed about the concrete, the length and the load."""
    read = mapping.read
    if count := (rows["fc_mpa"].notna() & rows["fc_type"].fillna("unknown").eq("unknown")).sum():
        yield (
            f"No concrete specimen is stated for {count:,} of the rows, so a 150 × 300 mm cylinder "
            "is assumed. --fc-type states it."
        )
    if EFFECTIVE_LENGTH in read and "length_mm" not in read:
        title = read[EFFECTIVE_LENGTH][0].title
        yield f"{title} is taken as the length, with an effective length factor of 1."
    is_oblong = rows["section"].isin(TWO_SIDED) & (rows["width_mm"] != rows["depth_mm"])
    for mapped in read.get("depth_mm", ()):
        if not mapped.is_stated and AXIS not in read and (is_oblong & is_eccentric(rows)).any():
            yield f"No bending axis is stated, so eccentricities are taken along {mapped.title}."
    if not is_eccentric(rows).any() and "e_top_mm" not in read:
        yield "No column gives an eccentricity, so the load is taken as concentric."


def describe_lines(table: Table, file: str) -> Iterator[str]:
    """Yield the lines of a sheet that hold no specimen, are hidden or end early."""
    sheet, place = table.sheet, f"{table.sheet.name or file} line"
    if sheet.detected_encoding:
        yield f"Read as {sheet.detected_encoding}. If names look garbled, give --encoding."
    texts = sorted(table.text_lines.items())
    yield from (
        f"No specimen on {place} {n}: {quote(text)}" for n, text in texts[:_TEXT_LINES_QUOTED]
    )
    is_text = sheet.delimiter is not None
    for what, lines in (
        ("No specimen on", [line for line, _ in texts[_TEXT_LINES_QUOTED:]]),
        ("Set apart, and not read:", table.lines_set_apart),
        ("Hidden, but read like the other rows:", sorted(sheet.hidden_lines & table.rows.keys())),
        (
            "The last cells are absent, and read as blank, on",
            [line for line, row in table.rows.items() if is_text and any(table.titles[len(row) :])],
        ),
    ):
        if lines:
            yield f"{what} {place} {line_ranges(lines)}"


def describe_unexplained(issues: list[Issue], count: int) -> str:
    """Return one message for all that is unexplained, in `count` rows."""
    rows: Counter[str] = Counter()
    for issue in issues:
        rows[str(issue)] += len(issue.rows)
    lines = "".join(f"\n  {question} (rows: {number:,})" for question, number in rows.items())
    return (
        f"What follows might change what a specimen is. Until it is settled, {count:,} of the rows "
        f"are unexplained: they enter no benchmark, and no prediction for them is in scope.{lines}"
    )


def _meaning(mapped: MappedColumn, options: ReadOptions) -> str:
    if mapped.header.quantity is None:
        return mapped.role
    unit = unit_of(mapped, options)
    if mapped.units:
        unit = ", ".join(sorted(map(as_text, mapped.units.distinct)))
    is_stored_unit = unit.casefold() in ("", mapped.header.quantity.casefold())
    return mapped.role if is_stored_unit else f"{mapped.role}, from {unit}"
