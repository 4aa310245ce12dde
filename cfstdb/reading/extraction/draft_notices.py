"""Telling the curator what a draft took and left, what to check, and what `import` will ask."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import pandas as pd

from cfstdb.reading.extraction.grid import Grid, Paper
from cfstdb.reading.extraction.header_titles import roles_of
from cfstdb.reading.extraction.rival_columns import may_be_test_load
from cfstdb.reading.formats.files import frame_sheet
from cfstdb.reading.headers import EFFECTIVE_LENGTH, SIZE
from cfstdb.reading.issues import (
    Answer,
    Effect,
    QuestionError,
    line_ranges,
    read_as,
    stopping_question,
)
from cfstdb.reading.number_parsing import FOOTNOTE_MARKS
from cfstdb.reading.options import OTHER_COLUMNS, ReadOptions
from cfstdb.reading.readings import read_tests
from cfstdb.reading.sheets import DOUBT_MARK
from cfstdb.reading.tables import SET_APART

_NEEDED = {
    "diameter_mm or width_mm": {"diameter_mm", "width_mm", SIZE},
    "thickness_mm": {"thickness_mm"},
    "length_mm": {"length_mm", EFFECTIVE_LENGTH},
    "fy_mpa": {"fy_mpa"},
    "fc_mpa": {"fc_mpa"},
    "load_kn": {"load_kn"},
}
_FOOTNOTE_MARK = re.compile(rf"(?<!×10)[{FOOTNOTE_MARKS}]$")
_MOST_LISTED = 8
_FIRST_LINE = 2


def describe_tables(used: Iterable[Grid], unused: Iterable[Grid], paper: Paper) -> Iterator[str]:
    """Yield the tables that gave values and those that did not, and the pages with no text."""
    yield from (f"Took {_name(grid)}." for grid in used)
    # Without a caption, such numbers are mostly the axes of a figure.
    yield from (f"Left out {_name(grid)}." for grid in unused if grid.name)
    if paper.scanned_pages:
        yield f"These pages have no text to read: {', '.join(map(str, paper.scanned_pages))}."


def describe_rows(rows: pd.DataFrame) -> Iterator[str]:
    """Yield what is set apart, lacking or to be checked in a draft, and its open questions."""
    if counts := Counter(filter(None, rows[SET_APART])):
        listed = "; ".join(f"{reason} ({count})" for reason, count in counts.items())
        yield f"Set apart at the end, for `import` to skip: {listed}."
    tests = rows[rows[SET_APART] == ""].loc[:, lambda frame: (frame != "").any()]
    yield from _lacking_values(tests)
    yield from _cells_to_check(tests)
    if questions := [*_questions(tests)]:
        yield "\n  ".join(["`import` will ask:", *questions])


def _name(grid: Grid) -> str:
    page = f" on page {grid.page}" if grid.page else ""
    caption = f" ({grid.caption.rstrip('. ')})" if grid.caption else ""
    return f"{grid.name or 'a table'}{page}{caption}"


def _lacking_values(tests: pd.DataFrame) -> Iterator[str]:
    roles = roles_of(*tests.columns)
    if "depth_mm" in roles and "width_mm" not in roles:
        roles.add("length_mm")  # beside a diameter, H is the height
    if lacking := [name for name, any_of in _NEEDED.items() if roles.isdisjoint(any_of)]:
        yield f"No header names {', '.join(lacking)}. The notes quote what the paper's text says."


def _cells_to_check(tests: pd.DataFrame) -> Iterator[str]:
    lines = dict(enumerate(tests.to_dict("records"), _FIRST_LINE))
    if noted := [n for n, row in lines.items() if any(map(_FOOTNOTE_MARK.search, row.values()))]:
        yield (
            f"There are footnote marks on line {line_ranges(noted)}. Read the notes: "
            "they may say that a tube was empty or failed early."
        )
    doubts = [
        f"line {line}, {title}"
        for line, row in lines.items()
        for title, text in row.items()
        if DOUBT_MARK in text
    ]
    if doubts:
        more = f"; and {len(doubts) - _MOST_LISTED} more" if len(doubts) > _MOST_LISTED else ""
        yield f"Marked {DOUBT_MARK} for you to check: {'; '.join(doubts[:_MOST_LISTED])}{more}."


def _questions(tests: pd.DataFrame) -> Iterator[str]:
    """Yield what `import` will ask, so that its first run can have the answers."""
    loads = tuple(filter(may_be_test_load, tests.columns))
    if loads and "load_kn" not in roles_of(*loads):
        answer = Answer("--column", ("",), "HEADER", loads, "=load_kn")
        yield str(stopping_question("No load is headed as the measured one.", answer))
    try:
        sheet = frame_sheet(tests.assign(**{SET_APART: ""}))
        questions = read_tests("draft", [sheet], ReadOptions()).questions
    except QuestionError as error:
        questions = error.questions
    unknown = []
    for question in questions:
        is_stopping = question.effect is Effect.STOPS_FILE
        if not is_stopping and read_as(question.column) in question.answers:
            unknown.append(repr(question.column))
        elif not (is_stopping and question.field):  # what no header names has its own notice
            yield str(question)
    if unknown:
        yield (
            f"These columns are not known: {', '.join(unknown)}. Name any that matters with "
            "--column 'HEADER=FIELD' or 'HEADER=special_features', and give "
            f"--column '{OTHER_COLUMNS}=ignore' for the rest."
        )
