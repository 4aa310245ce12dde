"""From a paper's file to the draft sheet, and to what its curator should know."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cfstdb.errors import CfstError
from cfstdb.reading.extraction.documents import read_document, read_html, read_text
from cfstdb.reading.extraction.grid import Grid, Paper, mark_doubtful
from cfstdb.reading.extraction.header_titles import LABEL, NOTES, is_force, is_measured, roles_of
from cfstdb.reading.extraction.joining import Specimen, join_tables
from cfstdb.reading.extraction.markdown import read_markdown
from cfstdb.reading.extraction.materials import STRENGTHS, add_materials
from cfstdb.reading.extraction.offered_columns import offered_columns
from cfstdb.reading.extraction.pdf import CONVERT_IT, read_pdf
from cfstdb.reading.extraction.quotations import write_notes
from cfstdb.reading.extraction.rival_columns import (
    is_calculated,
    merge_repeated_columns,
    unsure_titles,
)
from cfstdb.reading.extraction.sentences import sentences_of
from cfstdb.reading.extraction.set_apart import is_cited, is_own_work, reasons_to_set_apart
from cfstdb.reading.extraction.specimen_tables import SpecimenTable, specimen_tables
from cfstdb.reading.formats.files import MAX_BYTES, decode, frame_sheet, read_sheets
from cfstdb.reading.formats.html import is_html
from cfstdb.reading.header_lines import is_known_header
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
from cfstdb.reading.sheets import DOUBT_MARK, TooLargeError
from cfstdb.reading.tables import SET_APART
from cfstdb.reading.telling_words import statements_in

_TEXT_SUFFIXES = (".html", ".htm", ".xhtml", ".txt", ".tsv", ".md")
_NEEDED = {
    "diameter_mm or width_mm": {"diameter_mm", "width_mm", SIZE},
    "thickness_mm": {"thickness_mm"},
    "length_mm": {"length_mm", EFFECTIVE_LENGTH},
    "fy_mpa": {"fy_mpa"},
    "fc_mpa": {"fc_mpa"},
    "load_kn": {"load_kn"},
}
_USUAL_CHOICES = ("circular", "test")
_FOOTNOTE_MARK = re.compile(rf"(?<!×10)[{FOOTNOTE_MARKS}]$")
_MOST_LISTED = 8
_LONGEST_SOURCE = 20
_FIRST_LINE = 2


@dataclass(frozen=True)
class Draft:
    rows: pd.DataFrame
    """Text as it is printed. The rows that are `SET_APART` come last."""
    notes: str
    """The paper's footnotes, notation and sentences on its tests, as Markdown."""
    notices: list[str]


def extract(path: Path, pages: Collection[int] = ()) -> Draft:
    """Return the specimens of a paper, one per row.

    Args:
        path: A PDF, a converter's Markdown, a saved web page, a Word file or text.
        pages: Of a PDF, counted from 1. None means all.
    """
    paper = _read(path, pages)
    tables = list(specimen_tables(paper.grids))
    specimens = join_tables(tables)
    if not specimens:
        raise CfstError(" ".join([_nothing_found(path, tables), *_scanned_page_notices(paper)]))
    merge_repeated_columns(specimens)
    own = [each for each in specimens if not is_cited(each)] or specimens
    for table in [t for t in tables if all(t not in each.tables for each in specimens)]:
        add_materials(table, own)
    sentences = sentences_of(paper)
    reasons = reasons_to_set_apart(specimens, sentences)
    tests = [each for each in specimens if each not in reasons]
    offered = [*offered_columns(tests, sentences)]
    for column in offered:
        for each, cell in zip(tests, column.cells, strict=True):
            each.cells[column.title] = cell

    rows = _draft_rows(paper, tests, reasons)
    kept = rows[: len(tests)].loc[:, lambda frame: (frame != "").any()]
    used = [table for table in tables if any(table in each.tables for each in tests)]
    unused = [t for t in tables if all(t not in each.tables for each in specimens)]
    unclear = [title for title in kept if _needs_explaining(str(title))]
    return Draft(
        rows,
        write_notes(
            paper,
            used,
            (t for t in unused if t.roles & STRENGTHS and t.grid.name),
            unclear,
            offered,
        ),
        [
            *_table_notices(used, unused, tests),
            *_set_apart_notices(reasons),
            *_scanned_page_notices(paper),
            *_lacking_notices(path, kept),
            *_footnote_notices(kept),
            *_doubtful_cell_notices(kept),
            *_question_notices(kept.assign(**{SET_APART: ""})),
        ],
    )


def _draft_rows(paper: Paper, tests: list[Specimen], reasons: dict[Specimen, str]) -> pd.DataFrame:
    """Return the rows, with the measures first and the columns that no test has last."""
    specimens = [*tests, *reasons]
    about = {"source": paper.source, "title": paper.citation, "doi": paper.doi}
    rows = pd.DataFrame([_cells(each) | ({} if each in reasons else about) for each in specimens])
    rows = rows.fillna("").loc[:, lambda frame: (frame != "").any()]
    rows = _with_shape_codes(rows, len(tests))
    is_spare = (rows[: len(tests)] == "").all()
    rows = rows[
        sorted(
            map(str, rows),
            key=lambda t: (t != LABEL, is_spare[t], not (is_measured(t) or DOUBT_MARK in t)),
        )
    ]
    rows.insert(int(LABEL in rows), SET_APART, [reasons.get(each, "") for each in specimens])
    return rows.rename(columns={t: mark_doubtful(t) for t in unsure_titles(tests, paper)})


def _with_shape_codes(rows: pd.DataFrame, tests: int) -> pd.DataFrame:
    """Add the first letters of the labels for `--map` to explain, if no column gives the shapes."""
    roles = roles_of(*(title for title in rows if any(rows[title][:tests])))
    if SIZE not in roles or "section" in roles or LABEL not in rows:
        return rows
    codes = rows[LABEL].str.extract(r"^([A-Za-z]*)")[0]
    return rows.assign(**{"shape code": codes}) if codes[:tests].nunique() > 1 else rows


def _cells(specimen: Specimen) -> dict[str, str]:
    cells = {
        title: text
        for title, text in specimen.cells.items()
        if not (
            roles_of(title) & {"source", NOTES}
            and is_own_work(text)
            and len(text) < _LONGEST_SOURCE
        )
    }
    return cells | {
        "page": _listed(str(table.grid.page or "") for table in specimen.tables),
        "table": _listed(table.grid.name for table in specimen.tables),
        "caption": _descriptive_caption(specimen.tables[0].grid),
    }


def _needs_explaining(title: str) -> bool:
    is_load = is_force(title) and not is_calculated(title)
    is_open = roles_of(title) & {"fc_mpa", "length_mm", EFFECTIVE_LENGTH}
    return is_load or bool(is_open) or not (is_known_header(title) or title == "caption")


def _read(path: Path, pages: Collection[int]) -> Paper:
    suffix = path.suffix.lower()
    if path.stat().st_size > MAX_BYTES:
        raise TooLargeError(f"{MAX_BYTES // 10**6} MB")
    if suffix == ".pdf":
        return read_pdf(path, pages)
    if pages:
        raise CfstError(f"--pages is for a PDF, and {path.name} is not one.")
    if suffix not in _TEXT_SUFFIXES:
        return read_document(read_sheets(path))
    text, _ = decode(path)
    if suffix == ".md":
        return read_markdown(text)
    return read_html(text) if is_html(text) else read_text(text)


def _listed(texts: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, texts)))


def _descriptive_caption(grid: Grid) -> str:
    """Return the caption if it says what the specimens are, for `import` to check them against."""
    is_telling = any(value not in _USUAL_CHOICES for _, value in statements_in(grid.caption))
    return grid.caption if is_telling else ""


def _name(grid: Grid) -> str:
    page = f" on page {grid.page}" if grid.page else ""
    caption = f" ({grid.caption.rstrip('.')})" if grid.caption else ""
    return f"{grid.name or 'a table'}{page}{caption}"


def _nothing_found(path: Path, unused: list[SpecimenTable]) -> str:
    captioned = "; ".join(_name(table.grid) for table in unused if table.grid.name)
    others = f" These have neither: {captioned}." if captioned else ""
    cure = (
        CONVERT_IT
        if path.suffix.lower() == ".pdf"
        else "Type it into a sheet from `cfstdb template`."
    )
    return f"No table in {path.name} gives specimens' sizes or loads.{others} Is the table a picture? {cure}"


def _scanned_page_notices(paper: Paper) -> Iterator[str]:
    if paper.scanned_pages:
        yield f"These pages have no text to read: {', '.join(map(str, paper.scanned_pages))}."


def _table_notices(
    used: list[SpecimenTable], unused: list[SpecimenTable], tests: list[Specimen]
) -> Iterator[str]:
    for table in used:
        count = sum(table in each.tables for each in tests)
        yield f"Took values for {count} tests from {_name(table.grid)}."
    # Without a caption, such numbers are mostly the axes of a figure.
    for table in (each for each in unused if each.grid.name):
        yield f"Left out {_name(table.grid)}, which does not name the specimens."


def _set_apart_notices(reasons: dict[Specimen, str]) -> Iterator[str]:
    if counts := Counter(reasons.values()):
        listed = "; ".join(f"{reason} ({count})" for reason, count in counts.items())
        yield (
            f"Set apart at the end: {listed}. `import` skips a row while its cell under "
            f"{SET_APART} has text."
        )


def _lacking_notices(path: Path, rows: pd.DataFrame) -> Iterator[str]:
    roles = roles_of(*map(str, rows))
    if "depth_mm" in roles and "width_mm" not in roles:
        roles.add("length_mm")  # beside a diameter, H is the height
    if lacking := [name for name, any_of in _NEEDED.items() if roles.isdisjoint(any_of)]:
        yield f"No header names {', '.join(lacking)}. The notes quote what the paper's text says."
    if path.suffix.lower() == ".pdf" and not any(is_force(str(title)) for title in rows):
        yield f"Does the paper have a table of loads that was not found? {CONVERT_IT}"


def _footnote_notices(rows: pd.DataFrame) -> Iterator[str]:
    lines = [
        line
        for line, row in enumerate(rows.to_numpy().tolist(), _FIRST_LINE)
        if any(map(_FOOTNOTE_MARK.search, row))
    ]
    if lines:
        yield (
            f"There are footnote marks on line {line_ranges(lines)}. Read the notes: "
            "they may say that a tube was empty or failed early."
        )


def _doubtful_cell_notices(rows: pd.DataFrame) -> Iterator[str]:
    doubts = [
        f"line {line}, {title}"
        for line, row in enumerate(rows.to_dict("records"), _FIRST_LINE)
        for title, text in row.items()
        if DOUBT_MARK in text
    ]
    if doubts:
        more = f"; and {len(doubts) - _MOST_LISTED} more" if len(doubts) > _MOST_LISTED else ""
        yield f"Marked {DOUBT_MARK} for you to check: {'; '.join(doubts[:_MOST_LISTED])}{more}."


def _question_notices(rows: pd.DataFrame) -> Iterator[str]:
    """Yield what `import` will ask, so that its first run can have the answers."""
    try:
        questions = read_tests("draft", [frame_sheet(rows)], ReadOptions()).questions
    except QuestionError as error:
        questions = error.questions
    unknown = [
        question
        for question in questions
        if question.effect is Effect.QUARANTINES_ROW
        and read_as(question.column) in question.answers
    ]
    # What no header names has a notice of its own.
    asked = [
        str(q)
        for q in questions
        if q not in unknown and not (q.field and q.effect is Effect.STOPS_FILE)
    ]
    loads = [str(title) for title in rows if is_force(str(title)) and not is_calculated(str(title))]
    if loads and "load_kn" not in roles_of(*loads):
        answer = Answer("--column", ("",), "HEADER", tuple(loads), "=load_kn")
        asked.insert(0, str(stopping_question("No load is headed as the measured one.", answer)))
    if unknown:
        asked.append(
            f"These columns are not known: {', '.join(repr(each.column) for each in unknown)}. "
            "Name any that matters with --column 'HEADER=FIELD' or 'HEADER=special_features', "
            f"and give --column '{OTHER_COLUMNS}=ignore' for the rest."
        )
    if asked:
        yield "\n  ".join(["`import` will ask:", *asked])
