"""Detecting a misread file, by comparing its rows with the tests that are already held.

A row that equals a held test except in shape, unit or concrete specimen was misread, or the held
test was. If many rows of a sheet are so, its new rows are probably wrong in the same way.

A sheet is judged by the held values as they were corrected when it was imported. So a later
correction of one test cannot put the tests of other programmes into quarantine.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from cfstdb.columns import concrete
from cfstdb.columns.fields import FIELDS
from cfstdb.columns.unit_mistakes import SLIPS, mistaken_unit
from cfstdb.curation.deriving.decision_effects import group_by_earlier_corrections
from cfstdb.curation.deriving.quarantine import MISREAD
from cfstdb.curation.deriving.specimen_values import choose_values
from cfstdb.curation.deriving.value_selection import agree
from cfstdb.curation.placed_decisions import PlacedDecision

LEAST_WITNESSES, LEAST_SHARE = 3, 0.25
"""Of a sheet's rows that are held tests, how many show that its other rows are misread too."""
_SHEET = ["import_id", "sheet"]


def find_misreadings(listings: pd.DataFrame, decisions: Sequence[PlacedDecision]) -> pd.DataFrame:
    """Return `import_id`, `sheet`, `message`, and whether it `spreads` to the sheet's new rows.

    Args:
        listings: All of them as published, with their `primary`.
        decisions: Those in force, weakest first.
    """
    is_later = listings["primary"].map(listings["layer"]) < listings["layer"]
    witnesses = listings[is_later & ~listings["is_published"]]
    found = [
        misreading
        for rows, conflicts in _conflicts_at_import(listings, witnesses, decisions)
        for misreading in _count_causes(rows, conflicts)
    ]
    return pd.DataFrame(found, columns=[*_SHEET, "message", "spreads"]).astype({"spreads": bool})


def misread_findings(listings: pd.DataFrame, misreadings: pd.DataFrame) -> pd.DataFrame:
    """Return a finding for each specimen that came new from a sheet that was probably misread."""
    causes = misreadings[misreadings["spreads"]].groupby(_SHEET)["message"].first()
    sheets = listings.loc[listings["primary"] == listings.index, _SHEET]
    messages = causes.reindex(pd.MultiIndex.from_frame(sheets)).set_axis(sheets.index).dropna()
    messages = messages.map("in its sheet, {}".format)
    return pd.DataFrame({"primary": messages.index, "kind": MISREAD, "message": messages})


def _conflicts_at_import(
    listings: pd.DataFrame, witnesses: pd.DataFrame, decisions: Sequence[PlacedDecision]
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Yield witnesses that came after the same corrections, with the conflicts that those leave."""
    positions = set(listings.index[listings["primary"].isin(witnesses["primary"])])
    corrections = [
        placed
        for placed in decisions
        if placed.decision.action == "correct" and not positions.isdisjoint(placed.positions)
    ]
    for rows, earlier in group_by_earlier_corrections(witnesses, corrections):
        held = listings[listings["primary"].isin(rows["primary"])]
        placed = [each.restricted_to(held.index) for each in earlier]
        yield rows, choose_values(held, placed).conflicts


def _count_causes(witnesses: pd.DataFrame, conflicts: pd.DataFrame) -> Iterator[tuple[object, ...]]:
    """Yield a misreading for each sheet and cause."""
    rows = conflicts.join(witnesses[_SHEET], on="other", how="inner")
    if rows.empty:
        return
    causes = rows.assign(cause=_causes(rows))
    counts = causes[causes["cause"] != ""].groupby([*_SHEET, "cause"])["other"].nunique()
    sizes = witnesses.groupby(_SHEET).size()
    for import_id, sheet, cause, count in counts.reset_index().itertuples(index=False):
        size = sizes[import_id, sheet]
        message = f"{count:,} of the {size:,} rows that are held tests differ from them in {cause}"
        yield (
            import_id,
            sheet,
            message,
            count >= max(min(LEAST_WITNESSES, size), LEAST_SHARE * size),
        )


def _causes(conflicts: pd.DataFrame) -> "pd.Series[str]":
    """Return each conflict's cause and cure in words; empty for an ordinary disagreement."""
    field, ours, theirs = (conflicts[name] for name in ("field", "chosen_text", "other_text"))
    # Sizes of cube are not told apart, so that their witnesses count together.
    listed, held = (
        texts.astype("str").str.replace(r"_.*", "", regex=True) for texts in (theirs, ours)
    )
    as_held = listed + " here, but held as " + held
    ratio = conflicts["other_value"] / conflicts["chosen_value"]
    quantity = field.map({name: each.quantity for name, each in FIELDS.items()})
    unit = pd.Series("", conflicts.index, "str")
    for kind, slips in SLIPS.items():
        unit = unit.mask(quantity == kind, pd.Series(mistaken_unit(ratio, slips), unit.index))
    tells_cubes = ours.isin(concrete.CUBES) != theirs.isin(concrete.CUBES)
    same_number = agree(conflicts["chosen_value"], conflicts["other_value"])
    causes = np.select(
        [
            field == "section",
            (field == "fc_mpa") & same_number & tells_cubes & (ours != "unknown"),
            unit != "",
        ],
        [
            "shape: " + as_held + " (see --section and --column)",
            "concrete specimen: " + as_held + " (see --fc-type)",
            "unit: "
            + field.astype("str")
            + " is off as if one of the two were in "
            + unit
            + " (see --unit)",
        ],
        "",
    )
    return pd.Series(causes, conflicts.index)
