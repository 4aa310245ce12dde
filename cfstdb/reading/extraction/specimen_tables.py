"""A grid as a table of specimens: one row each, with groups filled and doubtful cells marked."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from cfstdb.reading.extraction.grid import Grid, holds_numbers, mark_doubtful
from cfstdb.reading.extraction.group_values import split_replicates, spread_group_values
from cfstdb.reading.extraction.header_titles import (
    LABEL,
    NOTES,
    is_force,
    is_measured,
    printed_titles,
    roles_of,
)
from cfstdb.reading.extraction.printed_numbers import (
    Column,
    mark_misread_numbers,
    mark_shifted_rows,
    readable_columns,
)
from cfstdb.reading.header_lines import is_only_unit
from cfstdb.reading.sheets import DOUBT_MARK, Row, Sheet, as_text
from cfstdb.reading.table_columns import without_dittos, written_columns
from cfstdb.reading.tables import is_statistic, table_under

MISREAD_DIGITS = str.maketrans("lIO", "110")
"""What text recognition puts for 1 and 0."""

_LIKE_A_LABEL = re.compile(r"(?!.*[a-z]{3})[A-Z][^×]*\d[^×]*")
_LEADING_COLUMNS = 3
_LEAST_SYMBOLS = 3
_CONTINUED = re.compile(r"\W*(cont(inue)?d|续表?)\W*", re.IGNORECASE)
_REMARK = re.compile(r"\(.*[a-z]{3}.*\)")


@dataclass(frozen=True, eq=False)
class SpecimenTable:
    grid: Grid
    columns: dict[str, list[str]]
    """By header. That of the specimens' names is `LABEL`."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    @property
    def rows(self) -> list[dict[str, str]]:
        lines = zip(*self.columns.values(), strict=True)
        return [dict(zip(self.columns, line, strict=True)) for line in lines]

    @property
    def roles(self) -> set[str]:
        return roles_of(*self.columns)

    @property
    def has_loads(self) -> bool:
        return any(map(is_force, self.columns))


def specimen_tables(grids: list[Grid]) -> Iterator[SpecimenTable]:
    """Return the grids as tables of specimens.

    A grid with no header continues the one before it, if it has the same columns.
    """
    previous: Grid | None = None
    spellings: dict[str, str] = {}
    for grid in map(_transpose_if_needed, grids):
        titles = printed_titles(grid.header, len(grid.rows[0]))
        is_bare = not grid.name and len(roles_of(*titles)) < 2 and not any(map(is_force, titles))
        if previous and (is_bare or not grid.header) and _follows(previous, grid):
            grid = replace(previous, page=grid.page, rows=grid.rows, footnotes=grid.footnotes)
            titles = printed_titles(grid.header, len(titles))
        elif previous and _CONTINUED.fullmatch(grid.caption):
            grid = replace(grid, caption=previous.caption)
        previous = grid
        titles = [spellings.setdefault(title.replace(" ", ""), title) for title in titles]
        titles, rows = _stack_halves(titles, grid.rows)
        if table := _specimen_table(grid, titles, rows):
            yield table


def _follows(previous: Grid, grid: Grid) -> bool:
    pages_apart = (grid.page or 0) - (previous.page or 0)
    return pages_apart in (0, 1) and len(previous.rows[0]) == len(grid.rows[0])


def _transpose_if_needed(grid: Grid) -> Grid:
    """Turn a table that has a column for each specimen, tube or mix."""
    lines = [*grid.header[-1:], *grid.rows]
    header, *rows = map(list, zip(*lines, strict=True))
    across, down = printed_titles(grid.header, len(lines[0])), printed_titles([header], len(lines))
    # A bare letter may as well name a series of specimens.
    measures = [
        {t for t in titles[1:] if is_measured(t) and len(t) > 2} for titles in (down, across)
    ]
    has_symbols = len(roles_of(*filter(is_measured, down))) >= max(_LEAST_SYMBOLS, len(lines) / 2)
    is_turned = has_symbols or len(measures[0]) > len(measures[1])
    return replace(grid, header=[header], rows=rows) if is_turned else grid


def _stack_halves(titles: list[str], rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """Put the right parts of a table under its left one.

    A long, narrow table may be printed in two or three parts side by side.
    """
    for count in (2, 3):
        width = len(titles) // count
        if titles == titles[:width] * count and all(titles):
            parts = [row[n * width : (n + 1) * width] for n in range(count) for row in rows]
            return titles[:width], [*filter(any, parts)]
    return titles, rows


def _specimen_table(grid: Grid, titles: list[str], rows: list[list[str]]) -> SpecimenTable | None:
    lines: dict[int, Row] = {
        n: [*row] for n, row in enumerate(rows) if _is_specimen(row) or not any(row[1:])
    }
    table = table_under(titles, Sheet(grid.name, lines), lambda row: any(row[1:]))
    if not table.rows:
        return None
    printed = [(c.name, [*map(as_text, without_dittos(c).cells)]) for c in written_columns(table)]
    label, notes = _label_column(printed), [*table.subheadings.values()]
    columns: dict[str, list[str]] = {}
    for place, column in enumerate(printed, 1):
        if column is label:
            columns[LABEL] = _mark_misread_labels(column[1])
            continue
        for title, cells in readable_columns(*column):
            if not any(cells):
                continue
            # Words in brackets under the value of a group are a remark.
            for row in range(len(cells)) if is_measured(title) else ():
                if _REMARK.fullmatch(cells[row]):
                    notes[row], cells[row] = f"{notes[row]} {cells[row]}".strip(), ""
            is_unclear = title in (*columns, LABEL, "") or is_only_unit(title)
            columns[f"column {place} {title}".strip() if is_unclear else title] = cells
    columns[f"{NOTES} (subheading)" if NOTES in columns else NOTES] = notes
    columns = {
        title: cells if title == LABEL else mark_misread_numbers(title, cells)
        for title, cells in split_replicates(spread_group_values(columns)).items()
    }
    columns = mark_shifted_rows(columns)
    return SpecimenTable(grid, {title: cells for title, cells in columns.items() if any(cells)})


def _is_specimen(row: list[str]) -> bool:
    has_numbers = any(holds_numbers(cell.removesuffix(f" {DOUBT_MARK}")) for cell in row)
    return has_numbers and not (is_statistic(row) or is_statistic(row[1:]))


def _label_column(columns: list[Column]) -> Column | None:
    """Return the column that names the rows: headed as a label, or else early and of text."""

    def merit(column: Column) -> tuple[int, bool]:
        cells = column[1]
        return len(set(cells) - {""}), 2 * sum(map(holds_numbers, cells)) < len(cells)

    def is_rival(place: int, column: Column) -> bool:
        roles, cells = roles_of(column[0]), column[1]
        if roles & {"section", "source"}:  # as `Shape` or `Ref.` over C1, C2
            is_unique = len(set(cells)) == len(cells)
            return is_unique and all(map(_LIKE_A_LABEL.fullmatch, cells))
        return LABEL in roles or (place < _LEADING_COLUMNS and not roles and merit(column)[1])

    rivals = [column for place, column in enumerate(columns) if is_rival(place, column)]
    best = max(rivals, key=lambda each: (*merit(each), LABEL in roles_of(each[0])), default=None)
    return best if best and 2 * merit(best)[0] >= len(best[1]) else None


def _mark_misread_labels(labels: list[str]) -> list[str]:
    """Mark `Sl` among `S2` and `S3`, but not `CI-1` among `CII-1` and `CIII-1`."""

    def pattern(label: str) -> str:
        return re.sub(r"\d+", "9", label)

    patterns = Counter(map(pattern, labels))
    return [
        mark_doubtful(label)
        if patterns[pattern(label.translate(MISREAD_DIGITS))] > patterns[pattern(label)]
        else label
        for label in labels
    ]
