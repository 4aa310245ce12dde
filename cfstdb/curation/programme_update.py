"""Carrying out decisions about values on their own programmes, from the stored grouping.

The work grows with those programmes, and hardly with the database.
"""

from collections.abc import Collection, Sequence

import pandas as pd
from sqlalchemy import ColumnElement, Connection, Table, and_, select, text

from cfstdb.curation import log
from cfstdb.curation.code_predictions import update_code_predictions
from cfstdb.curation.consequences import Snapshot
from cfstdb.curation.deriving.doubtful_matches import COMPARED, CORRECTED_TWIN, equal_tests
from cfstdb.curation.deriving.plausibility_checks import GROUPING_KINDS
from cfstdb.curation.deriving.resolving import resolve_specimens
from cfstdb.curation.log import VALUE_ACTIONS, Decision
from cfstdb.curation.placed_decisions import read_placed_decisions
from cfstdb.curation.record import Record
from cfstdb.curation.resolved_tables import resolved_rows
from cfstdb.curation.same_loads import load_margin_kn
from cfstdb.curation.selection import rows_with_ids
from cfstdb.db import frames, tables
from cfstdb.db.rule_versions import require_installed_rules
from cfstdb.db.syncing import sync_tables

_named, _listings, _members = tables.decision_listings, tables.listings, tables.memberships
_NAMED_LISTINGS = _named.join(_listings, _listings.c.listing_key == _named.c.listing_key).join(
    _members
)
_TESTS = f"SELECT specimen_id, {', '.join(COMPARED)} FROM v_specimens WHERE origin = 'test'"
_WITH_LOADS = "SELECT specimen_id FROM test_results WHERE load_kn BETWEEN :least_kn AND :most_kn"


def needs_regrouping(connection: Connection, entries: Sequence[Decision]) -> bool:
    """Return True if the grouping reads any of these entries, which have just been logged."""
    if any(entry.regroups for entry in entries):
        return True
    corrections = [entry.id for entry in entries if entry.action == "correct"]
    unreadable = (
        select(_listings.c.id)
        .select_from(_NAMED_LISTINGS)
        .where(frames.is_among(_named.c.decision_id, corrections), _listings.c.problem.is_not(None))
    )
    return connection.scalar(unreadable.limit(1)) is not None


def update_programmes(connection: Connection, entries: Sequence[Decision]) -> list[str]:
    """Place new entries that need no regrouping, and resolve the programmes that they name.

    Returns:
        What to tell the curator of the tasks and judgements that this changed.

    Raises:
        CfstError: Other rules derived the database.
    """
    require_installed_rules(connection)
    is_new = frames.is_among(_named.c.decision_id, [entry.id for entry in entries])
    named = select(_members.c.specimen_id).select_from(_NAMED_LISTINGS).where(is_new)
    named_ids = set(connection.scalars(named)) - {None}
    specimen_ids = specimens_resolved_with(connection, named_ids)
    before = Snapshot.take(connection, specimen_ids)

    targets = select(_named.c.decision_id, _named.c.side, _listings.c.id)
    targets = targets.select_from(_NAMED_LISTINGS).where(is_new)
    columns = ["decision_id", "side", "listing_id"]
    connection.execute(tables.decision_targets.insert().from_select(columns, targets))
    resolve_again(connection, specimen_ids)
    is_correction = any(entry.action == "correct" for entry in entries)
    if is_correction and (twins := _tests_equal_to(connection, named_ids) - specimen_ids):
        resolve_again(connection, specimens_resolved_with(connection, specimen_ids | twins))
    return Snapshot.take(connection, specimen_ids).describe_changes(before)


def specimens_resolved_with(connection: Connection, specimen_ids: Collection[int]) -> set[int]:
    """Return the whole programmes of these specimens, and all that doubtful matches lead to."""
    specimens, matches = tables.specimens.c, tables.matches.c
    programmes = select(specimens.programme_id).where(frames.is_among(specimens.id, specimen_ids))
    whole = set(
        connection.scalars(select(specimens.id).where(specimens.programme_id.in_(programmes)))
    )
    one, other = _members.alias(), _members.alias()
    ends = (matches.listing_id, matches.other_listing_id)
    doubted = {
        specimen_id
        for near, far in (ends, ends[::-1])
        for specimen_id in connection.scalars(
            select(other.c.specimen_id)
            .join_from(one, tables.matches, near == one.c.listing_id)
            .join(other, other.c.listing_id == far)
            .where(matches.doubtful, frames.is_among(one.c.specimen_id, whole))
        )
    }
    return whole if doubted <= whole else specimens_resolved_with(connection, whole | doubted)


def resolve_again(connection: Connection, specimen_ids: Collection[int]) -> None:
    """Resolve what `specimens_resolved_with` gave, and store the rows that differ."""
    is_member = frames.is_among(_members.c.specimen_id, specimen_ids)
    listings = _read_grouped_listings(connection, is_member)
    is_read = tables.decisions.c.action.in_((*VALUE_ACTIONS, "split"))
    decisions = read_placed_decisions(connection, is_member, is_read)
    about_values = [d.decision.id for d in decisions if d.decision.action in VALUE_ACTIONS]
    scope = _owned_rows(specimen_ids, listings["id"].tolist(), about_values)

    grouped = select(tables.matches).where(tables.matches.c.rule != CORRECTED_TWIN)
    doubts = frames.read(connection, grouped.where(scope[tables.matches]))
    position = pd.Series(listings.index, listings["id"])
    doubts = doubts.astype({"doubtful": bool}).assign(
        first=doubts["listing_id"].map(position), second=doubts["other_listing_id"].map(position)
    )
    kept = select(tables.findings).where(tables.findings.c.kind.in_(GROUPING_KINDS))
    findings = frames.read(connection, kept.where(scope[tables.findings]))
    primary = listings.groupby("specimen_id")["primary"].first()
    findings["primary"] = findings["specimen_id"].map(primary)

    resolution = resolve_specimens(listings, decisions, doubts, findings)
    sync_tables(connection, resolved_rows(listings, resolution), scope)
    update_code_predictions(connection, specimen_ids)
    log.store_judged_values(connection, resolution.unrecorded_judgements)


def _tests_equal_to(connection: Connection, specimen_ids: Collection[int]) -> set[int]:
    """Return the tests, of any programme, that have the values of one of these."""

    def read(ids: Collection[int]) -> pd.DataFrame:
        rows = rows_with_ids(connection, f"{_TESTS} AND specimen_id IN :ids", ids)
        return rows.set_index("specimen_id").dropna(subset="load_kn")

    named = read(specimen_ids)
    if named.empty:
        return set()
    load_kn = named["load_kn"].to_numpy(float)
    margin_kn = float(load_margin_kn(load_kn).max())
    limits = {"least_kn": load_kn.min() - margin_kn, "most_kn": load_kn.max() + margin_kn}
    near = read(connection.scalars(text(_WITH_LOADS), limits).all())
    return set(equal_tests(named, near)["first"])


def _owned_rows(
    specimen_ids: Collection[int], listing_ids: Sequence[int], decision_ids: Sequence[int]
) -> dict[Table, ColumnElement[bool]]:
    """Return, for each table, the condition on the rows that resolving these specimens gives."""
    matches, effects = tables.matches.c, tables.decision_effects.c
    # Adding 0 keeps a column off the index, or SQLite would look up every pair from the two lists.
    return {
        **{
            table: frames.is_among(table.c.specimen_id, specimen_ids)
            for table in tables.DERIVED
            if "specimen_id" in table.c
        },
        tables.specimens: frames.is_among(tables.specimens.c.id, specimen_ids),
        tables.matches: and_(
            matches.doubtful,
            frames.is_among(matches.listing_id, listing_ids),
            frames.is_among(matches.other_listing_id + 0, listing_ids),
        ),
        tables.decision_effects: and_(
            frames.is_among(effects.listing_id, listing_ids),
            frames.is_among(effects.decision_id + 0, decision_ids),
        ),
    }


def _read_grouped_listings(connection: Connection, is_member: ColumnElement[bool]) -> pd.DataFrame:
    """Return listings by position, with the columns that the grouping gave them."""
    specimens, runs = tables.specimens, tables.fem_runs
    groups = frames.read(
        connection,
        select(_members, specimens.c.programme_id, runs.c.modelled_specimen_id)
        .select_from(_members.join(specimens))
        .outerjoin(runs, runs.c.specimen_id == specimens.c.id)
        .where(is_member),
    )
    groups["primary"] = groups.groupby("specimen_id")["position"].transform("min")
    groups["modelled_specimen_id"] = groups["modelled_specimen_id"].astype("Int64")
    rows = Record(connection).read_listings(frames.is_among(_listings.c.id, groups["listing_id"]))
    rows = rows.join(groups.set_index("listing_id"), on="id")
    return rows.set_index("position").rename_axis(None).sort_index()
