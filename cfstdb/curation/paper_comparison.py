"""What the import of a paper does to the tests that were held, value by value."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, Self

import pandas as pd
from sqlalchemy import Connection, text

from cfstdb.columns.fields import FIELDS
from cfstdb.curation.matching.paper_matching import sources_named_alike
from cfstdb.db import frames

_LISTINGS = """
SELECT v.*, CASE WHEN c.credit IS NULL THEN c.name || '/' || v.file ELSE c.name END AS held_from
FROM v_listings v JOIN memberships m ON m.listing_id = v.listing_id
JOIN collections c ON c.name = v.collection
WHERE v.origin = 'test' AND v.specimen_id IS NOT NULL ORDER BY m.position
"""
_SPECIMENS = """
SELECT v.*, s.source_id FROM v_specimens v JOIN specimens s ON s.id = v.specimen_id
WHERE v.origin = 'test'
"""
_CORRECTIONS = """
SELECT m.specimen_id, d.field, d.decided_by, d.erratum FROM decision_effects e
JOIN decisions d ON d.id = e.decision_id AND d.action = 'correct'
JOIN memberships m ON m.listing_id = e.listing_id
ORDER BY CASE WHEN d.erratum IS NULL THEN 1 ELSE 0 END, d.stamp
"""
_COMPARED = [*(name for name in FIELDS if name != "evidence"), "programme", "quarantine"]
_COLUMNS = ["status", "specimen_id", "label", "field", "held_value", "held_from", "paper_value"]
_Row = dict[str, Any]


class Status(StrEnum):
    """What a row of the comparison says."""

    DIFFERS = auto()
    """The paper's value replaces the held one."""
    FILLED = auto()
    """The paper fills a blank."""
    UNCHECKED = auto()
    """The paper does not print this value, so it stays as held."""
    TWIN = auto()
    """This held test is the same as another, and is merged into it."""
    KNOWN = auto()
    """A test of the paper is held, whether or not its values differ."""
    NEW = auto()
    """A test of the paper was not held."""
    NOT_IN_PAPER = auto()
    """A test is held as one of this paper's, but no row reports it. It stays as it is."""


@dataclass(frozen=True)
class HeldTests:
    """The tests of a database at one moment."""

    listings: pd.DataFrame
    """In order of precedence."""
    specimens: pd.DataFrame
    """By id."""
    correctors: dict[tuple[int, str], str]
    """Who set each corrected field of each specimen."""

    @classmethod
    def read(cls, connection: Connection) -> Self:
        specimens = frames.read(connection, text(_SPECIMENS))
        correctors = {
            (specimen_id, name): "an erratum" if erratum else f"a correction by {curator}"
            for specimen_id, name, curator, erratum in connection.execute(text(_CORRECTIONS))
        }
        listings = frames.read(connection, text(_LISTINGS))
        return cls(listings, specimens.set_index("specimen_id", drop=False), correctors)

    def copies(self, without_import: int | None) -> pd.DataFrame:
        """Return every listing, and then each test's values in use with a blank `listing_key`."""
        is_left_out = self.listings["import_id"].isin([without_import])
        untouched = self.specimens.drop(self.listings["specimen_id"][is_left_out])
        names = ["specimen_id", "source_id", "listing_key", *FIELDS]
        both = [self.listings[~is_left_out], untouched.assign(listing_key=None)]
        return pd.concat([rows[names] for rows in both], ignore_index=True)

    def origin_of(self, specimen_id: int, name: str) -> str | None:
        """Return whose a value in use is: a collection, a curator's file or a correction."""
        if corrector := self.correctors.get((specimen_id, name)):
            return corrector
        listings = self.listings[self.listings["specimen_id"] == specimen_id]
        if name in FIELDS and FIELDS[name].table != "sources":
            listings = listings[listings[name] == self.specimens[name][specimen_id]]
        return next(iter(listings["held_from"]), None) if name in FIELDS else None


def compare_with_paper(
    before: HeldTests, after: HeldTests, import_id: int, sources: pd.DataFrame
) -> pd.DataFrame:
    """Return a row for each test of a paper, each value that changed, and each test that it lacks.

    Args:
        before: The tests without the paper.
        after: The tests with it.
        import_id: The paper's import.
        sources: Those held before, with their `source` and `doi`, by id.
    """
    paper = after.listings[after.listings["import_id"] == import_id]
    now_id = before.listings["listing_id"].map(
        after.listings.set_index("listing_id")["specimen_id"]
    )
    # A test that only a replaced draft listed keeps its id.
    now_id = now_id.fillna(before.listings["specimen_id"])
    is_reported = now_id.isin(paper["specimen_id"])
    was = before.listings["specimen_id"][is_reported].groupby(now_id).unique()
    rows = [
        {"specimen_id": specimen_id, "label": after.specimens["label"][specimen_id], **row}
        for specimen_id in paper["specimen_id"].unique()
        for row in _compare_test(before, after, specimen_id, sorted(was.get(specimen_id, ())))
    ]
    # A source that shares a test or two with the paper is another paper, which may cite it.
    share = is_reported.groupby(before.listings["source_id"]).mean()
    named_alike = sources_named_alike(paper, sources) & set(share.index[share > 0])
    same_paper = {*share.index[share >= 0.5], *named_alike, *paper["source_id"]}
    lacking = before.specimens[before.specimens["source_id"].isin(same_paper)]
    lacking = lacking.drop(before.listings["specimen_id"][is_reported], errors="ignore")
    rows += [
        {"status": Status.NOT_IN_PAPER, **_outline(before, specimen_id)}
        for specimen_id in sorted(lacking.index.intersection(after.specimens.index))
    ]
    frame = pd.DataFrame(rows, columns=_COLUMNS, dtype=object)
    return frame.astype({"status": str, "specimen_id": "Int64"})


def _compare_test(
    before: HeldTests, after: HeldTests, specimen_id: int, held_ids: list[int]
) -> Iterator[_Row]:
    (now,) = frames.records(after.specimens.loc[[specimen_id]])
    if not held_ids:
        trouble = now["problem"] or now["quarantine"]
        yield {"status": Status.NEW, "field": trouble, "paper_value": _show(now["load_kn"])}
        return
    for held_id, held in zip(held_ids, frames.records(before.specimens.loc[held_ids]), strict=True):
        if held_id == specimen_id:
            yield {"status": Status.KNOWN, "field": now["problem"]}
        else:
            same = f"the same test as {specimen_id}"
            yield {"status": Status.TWIN, **_outline(before, held_id), "paper_value": same}
        # The sides of a concentric column may come in either order.
        if now["loading"] == "concentric" and _is_wide(held) != _is_wide(now):
            held["width_mm"], held["depth_mm"] = held["depth_mm"], held["width_mm"]
        for name in _COMPARED:
            if not _are_equal(held[name], now[name]):
                yield {
                    "status": Status.FILLED if held[name] is None else Status.DIFFERS,
                    "specimen_id": held_id,
                    "field": name,
                    "held_value": _show(held[name]),
                    "held_from": None if held[name] is None else before.origin_of(held_id, name),
                    "paper_value": _show(now[name]),
                }
    for name in filter(None, (now["unchecked"] or "").split(", ")):
        held_from = after.origin_of(specimen_id, name)
        value = _show(now[name])
        yield {
            "status": Status.UNCHECKED,
            "field": name,
            "held_value": value,
            "held_from": held_from,
        }


def _outline(tests: HeldTests, specimen_id: int) -> _Row:
    (test,) = frames.records(tests.specimens.loc[[specimen_id]])
    return {
        "specimen_id": specimen_id,
        "label": test["label"],
        "field": "load_kn",
        "held_value": _show(test["load_kn"]),
        "held_from": test["source"],
    }


def _is_wide(test: _Row) -> bool:
    return bool((test["width_mm"] or 0) > (test["depth_mm"] or 0))


def _are_equal(one: object, other: object) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other)
    return one == other


def _show(value: object) -> str | None:
    if value is None:
        return None
    return f"{value:.10g}" if isinstance(value, float) else str(value)
