"""The compilations and the rules for conflicts against the papers: the tables of docs/data.md.

cfstdb seed
python benchmarks/validate_compilations.py

The truth is the bundled collection `originals`. Its tests are compared with each compilation's
rows as published, and with the tests that the compilations and their errata give without it. A
value is wrong if it is over 2% from the paper's. A concrete strength is right as the paper's number
or as its cylinder strength. The workspace needs every collection, and is left as it was.
"""

import pandas as pd
from match_originals import COLLECTION, take_back_papers
from sqlalchemy import text

from cfstdb.columns.concrete import cylinder_strength_mpa
from cfstdb.columns.fields import SIDES
from cfstdb.curation.deriving.value_selection import agree
from cfstdb.curation.paper_comparison import HeldTests
from cfstdb.db import frames
from cfstdb.db.database import Database
from cfstdb.workspace import Workspace

COMPARED = ["size_mm", "thickness_mm", "length_mm", "fy_mpa", "fc_mpa", "e_mm", "load_kn"]


def comparable(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the values that are compared, whichever side or end a file lists first."""
    return rows.assign(
        size_mm=rows[list(SIDES)].max(axis="columns"),
        e_mm=rows[["e_top_mm", "e_bottom_mm"]].abs().max(axis="columns"),
        fc_cyl_mpa=cylinder_strength_mpa(rows["fc_mpa"], rows["fc_type"]),
    ).reset_index(drop=True)


def wrong_values(rows: pd.DataFrame, papers: pd.DataFrame) -> pd.DataFrame:
    """Return, for rows beside their papers' rows, whether each value is wrong."""
    ours, truth = comparable(rows), comparable(papers)
    wrong = pd.DataFrame({name: ~agree(ours[name], truth[name]) for name in COMPARED})
    wrong["fc_mpa"] &= ~agree(ours["fc_cyl_mpa"], truth["fc_cyl_mpa"])
    return (wrong & truth[COMPARED].notna() & ours[COMPARED].notna()).set_axis(rows.index)


def error_rates(wrong: pd.DataFrame, groups: "pd.Series[str]") -> pd.DataFrame:
    by_group = wrong.assign(any=wrong[COMPARED].any(axis="columns")).groupby(groups)
    return (100 * by_group.mean()).round(1).assign(rows=by_group.size())


def score_rules(conflicts: pd.DataFrame, papers: pd.DataFrame) -> pd.DataFrame:
    """Count, for each rule and pair of collections, whose value the paper has."""
    conflicts = conflicts[conflicts["field"].isin(papers.columns)].dropna(subset="chosen_value")
    rows = papers.loc[conflicts["paper"]]
    printed = pd.Series(
        [row[name] for row, name in zip(frames.records(rows), conflicts["field"], strict=True)],
        conflicts.index,
        float,
    )
    is_cube = pd.Series(rows["fc_type"].str.startswith("cube").to_numpy(), conflicts.index)
    # Where both list one number, the dispute is about the concrete specimen.
    about_type = agree(conflicts["chosen_value"], conflicts["other_value"])
    right = {
        side: agree(conflicts[f"{side}_value"], printed)
        & (~about_type | (conflicts[f"{side}_text"].str.startswith("cube") == is_cube))
        for side in ("chosen", "other")
    }
    verdict = pd.Series("neither", conflicts.index).mask(right["other"], "other")
    verdict = verdict.mask(right["chosen"], "chosen")
    sides = [conflicts[f"{side}_listing"].str.partition("/")[0] for side in ("chosen", "other")]
    counted = conflicts.assign(verdict=verdict, chosen=sides[0], other=sides[1])[printed.notna()]
    distinct = counted.drop_duplicates(["specimen_id", "field", "rule", "other", "verdict"])
    return pd.crosstab(
        [distinct[name] for name in ("rule", "chosen", "other")], distinct["verdict"]
    )


def main() -> None:
    with Database.open(Workspace.locate()).writing() as connection:
        checked = HeldTests.read(connection)
        take_back_papers(connection, set())
        compiled = HeldTests.read(connection)
        conflicts = frames.read(connection, text("SELECT * FROM v_conflicts"))
        connection.rollback()

    is_paper = checked.listings["collection"] == COLLECTION
    papers = checked.listings[is_paper].drop_duplicates("specimen_id").set_index("specimen_id")
    copies = checked.listings[~is_paper & checked.listings["specimen_id"].isin(papers.index)]
    wrong = wrong_values(copies, papers.loc[copies["specimen_id"]])
    print("Rows as published, % wrong:", error_rates(wrong, copies["collection"]), sep="\n")

    paper_of = copies.set_index("listing_key")["specimen_id"]
    tests = compiled.specimens[compiled.specimens["problem"].isna()]
    tests = tests.assign(paper=tests["specimen_key"].map(paper_of)).dropna(subset="paper")
    wrong = wrong_values(tests, papers.loc[tests["paper"]])
    is_special = tests["paper"].map(checked.specimens["ordinary"]) == 0
    wrong["wrongly ordinary"] = is_special & (tests["ordinary"] == 1)
    print("\nTests without their papers, % wrong:", error_rates(wrong, tests["evidence"]), sep="\n")

    conflicts = conflicts.join(tests["paper"], on="specimen_id", how="inner")
    print("\nConflicts, by whose value the paper has:", score_rules(conflicts, papers), sep="\n")


if __name__ == "__main__":
    pd.set_option("display.width", 200, "display.max_columns", None, "display.max_colwidth", 40)
    main()
