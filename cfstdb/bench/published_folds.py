"""The folds of the published tests. They ship with the package, so no change of data moves them.

They are kept by listing key, which is the same in every workspace. `benchmarks/extend_folds.py`
adds those of a new collection.
"""

import json
from functools import cache
from pathlib import Path

import pandas as pd
from sqlalchemy import inspect

from cfstdb.db.database import Database

FOLDS_FILE = Path(__file__).with_suffix(".csv")
"""A row per protocol, fold and sheet. `sheet`, a slash and one of `lines` make a listing key."""


@cache
def read_published_folds() -> pd.DataFrame:
    """Return the `protocol`, `listing_key` and `fold` of every listing in the file."""
    rows = pd.read_csv(FOLDS_FILE, dtype={"lines": str})
    rows = rows.assign(line=rows["lines"].str.split()).explode("line")
    keys = rows["sheet"] + "/" + rows["line"]
    return rows.assign(listing_key=keys)[["protocol", "listing_key", "fold"]]


def write_published_folds(folds: pd.DataFrame) -> None:
    """Replace the file by these rows, which are like those of `read_published_folds`."""
    sheet, _, line = folds["listing_key"].str.rpartition("/").T.to_numpy()
    rows = folds.assign(sheet=sheet, lines=line.astype(int)).sort_values("lines")
    lines = rows.astype({"lines": str}).groupby(["protocol", "fold", "sheet"])["lines"]
    lines.agg(" ".join).to_csv(FOLDS_FILE, lineterminator="\n")
    read_published_folds.cache_clear()


def find_published_folds(database: Database) -> dict[str, dict[str, int]]:
    """Return the published folds of a database's programmes and tests, by protocol.

    Under `programme` they are by the programme's name, and under `random` by the key of any
    listing of the test. Each takes the fold of most of its listings. So both parts of a split keep
    their fold, and a merge moves only the smaller part.
    """
    listings = database.query("SELECT listing_key, specimen_id, programme FROM v_listings")
    published = read_published_folds().merge(listings)
    by_programme = _commonest_fold(published[published["protocol"] == "programme"], "programme")
    by_specimen = _commonest_fold(published[published["protocol"] == "random"], "specimen_id")
    by_key = listings.merge(by_specimen).set_index("listing_key")
    return {
        "programme": dict(zip(by_programme["programme"], by_programme["fold"], strict=True)),
        "random": dict(zip(by_key.index, by_key["fold"], strict=True)),
    }


def has_stable_folds(database: Database) -> bool:
    """Return False for a release from before folds were shipped, whose scores rest on others."""
    if database.release is None:
        return True
    with database.reading() as connection:
        if not inspect(connection).has_table("provenance"):
            return False
    provenance = json.loads(database.query("SELECT json FROM provenance")["json"].item())
    return bool(provenance.get("has_stable_folds"))


def _commonest_fold(listings: pd.DataFrame, group: str) -> pd.DataFrame:
    """Return the fold of most listings in each group, and the lowest if there is a tie."""
    counts = listings.groupby([group, "fold"]).size().sort_values(ascending=False, kind="stable")
    return counts.reset_index().drop_duplicates(group)[[group, "fold"]]
