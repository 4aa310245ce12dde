"""Decisions, with the listings that they name today."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from typing import Self

from sqlalchemy import ColumnElement, Connection, select

from cfstdb.curation import log
from cfstdb.curation.log import Decision
from cfstdb.db import tables


@dataclass(frozen=True)
class PlacedDecision:
    decision: Decision
    listing_groups: list[list[int]]
    """The decision's groups, as positions among the listings in force."""

    @property
    def positions(self) -> list[int]:
        return [position for group in self.listing_groups for position in group]

    def restricted_to(self, positions: Container[int]) -> Self:
        """Return the decision without its listings at other positions."""
        groups = [[each for each in group if each in positions] for group in self.listing_groups]
        return type(self)(self.decision, groups)


def read_placed_decisions(
    connection: Connection, *conditions: ColumnElement[bool]
) -> list[PlacedDecision]:
    """Return decisions in force as the grouping placed them, weakest first.

    Args:
        connection: An open connection.
        *conditions: On `decisions` and `memberships`. A decision keeps the listings that meet them.
    """
    decisions, targets, members = tables.decisions, tables.decision_targets, tables.memberships
    placed = targets.join(decisions).join(members, members.c.listing_id == targets.c.listing_id)
    found = select(decisions.c.id).select_from(placed).where(*conditions)
    groups: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, side, position in sorted(
        connection.execute(found.add_columns(targets.c.side, members.c.position))
    ):
        groups[number][side].append(position)
    entries = log.read_entries(connection, decisions.c.id.in_(found.correlate(None)))
    return [
        PlacedDecision(entry, [groups[entry.id][side] for side in range(max(groups[entry.id]) + 1)])
        for entry in log.weakest_first(entries)
    ]
