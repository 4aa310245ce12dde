"""Writing tables to files so that a user's text stays text."""

import re
from io import BytesIO
from pathlib import Path

import pandas as pd

from cfstdb.common.files import replacing_file
from cfstdb.errors import CfstError

# What a spreadsheet would run, after any apostrophes, so that adding one can always be undone.
_FORMULA_START = r"'*\s*[=+\-@]|'*[\t\r]"
_GUARD = re.compile(f"^(?={_FORMULA_START})")
_GUARDED = re.compile(f"^'(?={_FORMULA_START})")
# Text stays text, and no part of the workbook goes through a temporary file.
_XLSX = {"options": {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}}


def without_formulas(rows: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    guarded = rows.rename(columns=_escape_formula)
    for place, dtype in enumerate(rows.dtypes):
        if dtype.kind == "O":
            guarded.isetitem(place, rows.iloc[:, place].map(_escape_formula).array)
    return guarded


def unguarded(text: str) -> str:
    """Return the text as it was before `without_formulas`."""
    return _GUARDED.sub("", text)


def write_table(rows: pd.DataFrame, path: Path) -> None:
    """Write CSV, xlsx or Parquet by the file's ending. A failure leaves the old file whole."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".xlsx", ".parquet"):
        raise CfstError(f"Cannot write {path.name}: end the name in .csv, .xlsx or .parquet.")
    with replacing_file(path) as draft:
        if suffix == ".csv":
            # The byte-order mark makes Excel read UTF-8.
            without_formulas(rows).to_csv(draft, index=False, encoding="utf-8-sig")
        elif suffix == ".xlsx":
            workbook = BytesIO()  # XlsxWriter would hide a full disk in an error of its own
            rows.to_excel(workbook, index=False, engine="xlsxwriter", engine_kwargs=_XLSX)
            draft.write_bytes(workbook.getvalue())
        else:
            rows.to_parquet(draft, index=False)


def _escape_formula(cell: object) -> object:
    return _GUARD.sub("'", cell) if isinstance(cell, str) else cell
