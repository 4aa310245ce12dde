"""The append-only log of imports and decisions."""

import getpass
import os
import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta

from sqlalchemy import ColumnElement, Connection, func, select, true

from cfstdb.columns.fields import FIELDS, Field
from cfstdb.db import frames, tables
from cfstdb.errors import CfstError

Value = str | float | bool | None
"""What a correction sets, in the type and stored unit of its field. None blanks the field."""

Fingerprint = frozenset[tuple[str, str]]
"""Fields, each with a digest of a value. Digests let a judgement travel without published data."""

JUDGEMENTS = ("accept", "verify")
"""The decisions that hold only while the values that they judged do."""
VALUE_ACTIONS = ("correct", "exclude", *JUDGEMENTS)
"""The decisions that resolving carries out."""

_STAMP_TIME = "%Y%m%dT%H%M%S.%f"
_ERRATA_AUTHOR = "errata (model-labelled)"


@dataclass(frozen=True)
class Decision:
    """An entry of the log. `append` fills in the last four attributes where they are blank."""

    action: str
    reason: str
    listing_groups: tuple[tuple[str, ...], ...] = ()
    """Listing keys, in a group for each specimen or listing that the entry names."""
    field: str | None = None
    """The field corrected, or the kind of item accepted."""
    value: Value = None
    on_programmes: bool = False
    judged: tuple[tuple[int, str, str], ...] = ()
    """For a judgement, the `Fingerprint` of each group, as its number, a field and a digest."""
    undoes_id: int | None = None
    part_of_id: int | None = None
    """An earlier entry. This one stands only while that one does."""
    erratum: str | None = None
    """For a decision shipped with a collection, its collection and content hash."""
    decided_by: str = ""
    decided_at: datetime | None = None
    stamp: str = ""
    """Names the entry in every workspace. Stamps sort in the order in which entries were made."""
    id: int = 0

    @property
    def regroups(self) -> bool:
        """Whether it bears on which readable listings are one test, source or programme."""
        if self.action == "correct":
            return bool(self.erratum) or FIELDS[self.field or ""].table == "sources"
        return self.action not in VALUE_ACTIONS

    @property
    def value_text(self) -> str:
        """The value as it is shown; empty for a blank."""
        return "" if self.value is None else str(self.value)


def curator_name() -> str:
    """Return the name under which this user's entries are logged."""
    return os.environ.get("CFSTDB_USER") or getpass.getuser()


def now() -> datetime:
    """Return the time in UTC without a zone, which SQLite and PostgreSQL store alike."""
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


def append(connection: Connection, decision: Decision) -> int:
    """Add an entry and return its number."""
    if not decision.reason.strip():
        raise CfstError("A decision needs a reason. Give one with --reason.")
    entry = replace(
        decision,
        id=frames.next_id(connection, tables.decisions),
        stamp=decision.stamp or _next_stamp(connection),
        decided_by=decision.decided_by or (_ERRATA_AUTHOR if decision.erratum else curator_name()),
        decided_at=decision.decided_at or now(),
    )
    row = asdict(replace(entry, listing_groups=(), judged=()))
    if entry.value is not None:
        row[tables.VALUE_COLUMNS[require_field_value(entry.field, entry.value).kind]] = entry.value
    connection.execute(tables.decisions.insert(), row)
    # A listing that is named twice stays in its last group. Groups are numbered without gaps.
    group_of = {key: group for group, keys in enumerate(entry.listing_groups) for key in keys}
    side_of = {group: side for side, group in enumerate(sorted(set(group_of.values())))}
    if group_of:
        connection.execute(
            tables.decision_listings.insert(),
            [
                {"decision_id": entry.id, "listing_key": k, "side": side_of[n]}
                for k, n in group_of.items()
            ],
        )
    store_judged_values(connection, [(entry.id, *judged) for judged in entry.judged])
    return entry.id


def store_judged_values(connection: Connection, rows: Sequence[tuple[int, int, str, str]]) -> None:
    """Record what judgements are about, given as rows of the table `judged_values`."""
    if rows:
        names = tables.judged_values.c.keys()
        values = [dict(zip(names, row, strict=True)) for row in rows]
        connection.execute(tables.judged_values.insert(), values)


def require_field_value(name: str | None, value: Value) -> Field:
    """Return the field called `name`, having checked that it can hold `value`.

    Raises:
        CfstError: There is no such field, or the value is of another type or is not a choice.
    """
    if (field := FIELDS.get(name or "")) is None:
        raise CfstError(f"There is no field {name!r}. Choose from {', '.join(FIELDS)}.")
    fits = value in field.choices if field.choices else isinstance(value, field.kind)
    if value == "" or not (fits or value is None):
        raise CfstError(f"{name} cannot be {value!r}.")
    return field


def _next_stamp(connection: Connection) -> str:
    """Return a stamp later than every one in the log, even if a clock has gone back."""
    moment = datetime.now(UTC).replace(tzinfo=None)
    if latest := connection.scalar(select(func.max(tables.decisions.c.stamp))):
        latest_moment = datetime.strptime(latest.partition("-")[0], _STAMP_TIME)
        moment = max(moment, latest_moment + timedelta(microseconds=1))
    return f"{moment:{_STAMP_TIME}}-{secrets.token_hex(4)}"


def read_all(connection: Connection) -> list[Decision]:
    """Return the log by number, so that an entry follows any that it undoes or is part of."""
    groups: dict[int, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for number, key, side in sorted(connection.execute(select(tables.decision_listings))):
        groups[number][side].append(key)
    return [
        replace(entry, listing_groups=tuple(tuple(k) for _, k in sorted(groups[entry.id].items())))
        for entry in read_entries(connection, true())
    ]


def read_entries(connection: Connection, wanted: ColumnElement[bool]) -> list[Decision]:
    """Return the entries that meet a condition on `decisions` by number, without their listings."""
    decisions = tables.decisions
    judged: dict[int, list[tuple[int, str, str]]] = defaultdict(list)
    for number, side, name, digest in sorted(
        connection.execute(select(tables.judged_values).join(decisions).where(wanted))
    ):
        judged[number].append((side, name, digest))
    entries = []
    for row in connection.execute(select(decisions).where(wanted).order_by("id")).mappings():
        columns = dict(row)
        values = [columns.pop(name) for name in tables.VALUE_COLUMNS.values()]
        value = next((each for each in values if each is not None), None)
        entries.append(Decision(**columns, value=value, judged=tuple(judged[row["id"]])))
    return entries


def taken_back(logged: Sequence[Decision]) -> dict[int, int]:
    """Return the undo that stands against each entry, or against what it is part of.

    An undo may itself be undone. Being replaced by another import does not count.
    """
    whole_of = {entry.id: entry.part_of_id for entry in logged}
    replacing = {entry.id for entry in _replacing_undos(logged)}
    undone: dict[int, int] = {}
    for entry in reversed(logged):
        number: int | None = entry.id
        while number is not None and number not in undone:
            number = whole_of[number]
        if number is not None:
            undone[entry.id] = undone[number]
        elif entry.undoes_id is not None and entry.id not in replacing:
            undone[entry.undoes_id] = entry.id
    return undone


def undone_by(logged: Sequence[Decision]) -> dict[int, int]:
    """Return the undo that stands against each entry that was taken back or replaced.

    A replaced import keeps the undo that is part of it, or the file that it had replaced in its
    turn would come back.
    """
    undone = taken_back(logged)
    replaced = {e.undoes_id or 0: e.id for e in _replacing_undos(logged) if e.id not in undone}
    parts = (entry for entry in logged if entry.part_of_id in replaced and entry.action != "undo")
    return {part.id: replaced[part.part_of_id or 0] for part in parts} | replaced | undone


def _replacing_undos(logged: Sequence[Decision]) -> list[Decision]:
    """Return the undos by which one import withdraws the one that it replaces."""
    imports = {entry.id for entry in logged if entry.action == "import"}
    return [entry for entry in logged if {entry.undoes_id, entry.part_of_id} <= imports]


def published_imports(connection: Connection) -> set[int]:
    """Return the numbers of the imports that `seed` made."""
    imports = select(tables.imports.c.id).join(tables.collections)
    return set(connection.scalars(imports.where(tables.collections.c.credit.is_not(None))))


def in_force(connection: Connection) -> list[Decision]:
    """Return the entries that have not been undone, weakest first."""
    logged = read_all(connection)
    undone = undone_by(logged)
    return weakest_first(e for e in logged if e.id not in undone and e.action != "undo")


def weakest_first(entries: Iterable[Decision]) -> list[Decision]:
    """Sort entries so that each overrules those before it. Errata yield to any curator's entry."""
    return sorted(entries, key=lambda each: (each.erratum is None, each.erratum or "", each.stamp))
