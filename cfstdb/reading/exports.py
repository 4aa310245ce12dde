"""Reading back what cfstdb exported, whose cells need no interpreting."""

from dataclasses import replace

import pandas as pd

from cfstdb.columns.derived import DERIVED
from cfstdb.reading.sheets import as_text
from cfstdb.reading.table_columns import TableColumn
from cfstdb.reading.tables import Table
from cfstdb.reading.values import tidy

VIEW_COLUMNS = {
    *DERIVED, "specimen_id", "specimen_key", "collection", "programme", "loading", "load_ratio",
    "fc_assumed", "ordinary", "source_inferred", "modelled_specimen_id", "modelled_specimen_key",
    "quarantine", "problem", "unexplained", "run_hash", "settings", "curve", "listing_id",
    "listing_key", "import_id", "file", "sheet", "line", "source_id", "unchecked",
    "possible_repeat",
}  # fmt: skip
"""What cfstdb's own views hold besides fields."""

_TRUE = ("1", "1.0", "True")
_KEYS = ("specimen_key", "listing_key")


def is_export(titles: list[str]) -> bool:
    """Return True for the header of a view of specimens or listings."""
    return any(key in titles for key in _KEYS)


def usable_rows(table: Table) -> Table:
    """Return an export without the listings that it marks as having a problem."""
    place = table.titles.index("problem") if "problem" in table.titles else len(table.titles)
    rows = {line: row for line, row in table.rows.items() if not any(row[place : place + 1])}
    return replace(table, rows=rows)


def with_exported_details(listings: pd.DataFrame, columns: list[TableColumn]) -> pd.DataFrame:
    """Return listings with the keys, programmes and doubts that their export gives them.

    A test that was checked only in part arrives as compiled.
    """
    texts = pd.DataFrame(
        {
            c.title: [tidy(as_text(cell)) or None for cell in c.cells]
            for c in columns
            if c.title in VIEW_COLUMNS
        },
        dtype=object,
    )
    key = next(key for key in _KEYS if key in texts)
    texts = texts.reindex(columns=sorted(VIEW_COLUMNS)).astype(object)
    # The other test of its doubtful match may not be in the file, so a possible repeat still waits.
    repeats = texts["possible_repeat"].isin(_TRUE).map({True: "possible_repeat", False: ""})
    reasons = zip(
        texts["unexplained"].fillna(""), repeats, listings["unexplained"].fillna(""), strict=True
    )
    return listings.assign(
        source=listings["source"].mask(texts["source_inferred"].isin(_TRUE)),
        evidence=listings["evidence"].mask(texts["unchecked"].notna(), "compiled"),
        exported_key=texts[key],
        # The rows of an export of listings must be matched again, so they keep no programme.
        exported_programme=texts["programme"] if key == "specimen_key" else None,
        unexplained=pd.Series(
            ["; ".join(filter(None, each)) or None for each in reasons], dtype=object
        ),
    )
