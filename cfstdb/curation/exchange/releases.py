"""Named snapshots of the curated data, and the differences between them."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from typing import Any

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, NaiveDatetime
from sqlalchemy import Connection, select, text

from cfstdb.columns.fields import FIELDS
from cfstdb.curation import log
from cfstdb.curation.exchange.changes import own_changes
from cfstdb.curation.history import read_history
from cfstdb.curation.manifests import load_manifests
from cfstdb.db import frames, snapshots, tables
from cfstdb.db.database import Database
from cfstdb.db.views import FROZEN_VIEWS
from cfstdb.errors import CfstError

_HASHED = ("programme", "problem", "quarantine", *FIELDS)
# fmt: off
_HASHED_BY_FIRST_VERSION = (
    "programme", "problem", "source", "label", "section", "diameter_mm", "width_mm", "depth_mm",
    "thickness_mm", "length_mm", "fy_mpa", "fc_mpa", "fc_type", "e_top_mm", "e_bottom_mm",
    "inner_diameter_mm", "inner_thickness_mm", "inner_fy_mpa", "stirrup_ratio", "load_kn", "fu_mpa",
    "es_mpa", "ec_mpa", "stirrup_volume_ratio", "stirrup_fy_mpa", "tube_material", "tube_forming",
    "concrete_kind", "load_path", "preloaded", "premature_failure", "doi", "notes", "origin",
    "solver", "solver_version",
)
# fmt: on
FIRST_VERSION = "0.1.0"
_PROVENANCE = "provenance"
"""The name under which a `Provenance` is frozen beside the views."""
_PUBLISHED_IMPORTS = """
SELECT i.id, i.collection, i.file, i.sha256, c.credit FROM imports i
JOIN collections c ON c.name = i.collection WHERE c.credit IS NOT NULL ORDER BY 2, 3
"""
_CHANGE = ["specimen_id", "source", "label", "change", "field", "before", "after"]


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True)


class Label(_Model):
    """A row of the table `releases`."""

    name: str = Field(min_length=1)
    content_hash: str
    tests: int
    created_by: str
    created_at: NaiveDatetime
    note: str | None = None


class SourceFile(_Model):
    """A published file whose rows are in a release."""

    collection: str
    name: str
    sha256: str
    credit: str
    licence: str
    urls: tuple[str, ...]
    is_withheld: bool
    """It is other people's, and each user fetches it. The others are or were part of cfstdb."""


class Provenance(_Model):
    """What a release was made from."""

    cfstdb_version: str
    hashed_columns: tuple[str, ...]
    files: tuple[SourceFile, ...]
    changes: str
    """The curators' imports and decisions, as a file of changes."""
    has_stable_folds: bool = False
    """Up to 0.2.0 the folds were dealt anew from the data, and such a release keeps those."""
    is_restored: bool = False
    """It came from an archive, so its ids are those of another database."""


@dataclass(frozen=True)
class Release:
    label: Label
    provenance: Provenance
    views: dict[str, pd.DataFrame]
    """Every frozen view, with `collections` and the `log`."""


def create(database: Database, name: str, note: str | None = None) -> str:
    """Freeze the views under `name` and return the content hash."""
    if not name.strip():
        raise CfstError("A release needs a name, such as v1.")
    with database.writing() as connection:
        if label_of(connection, name):
            raise CfstError(f"Release {name!r} exists and never changes. Choose another name.")
        views = {
            view: frames.read(connection, text(f"SELECT * FROM {view}")) for view in FROZEN_VIEWS
        }
        views["collections"] = frames.read(connection, select(tables.collections))
        views["log"] = read_history(connection)
        label = Label(
            name=name,
            content_hash=content_hash(views["v_specimens"], _HASHED),
            tests=len(views["v_tests"]),
            created_by=log.curator_name(),
            created_at=log.now(),
            note=note,
        )
        provenance = Provenance(
            cfstdb_version=version("cfstdb"),
            hashed_columns=_HASHED,
            files=_source_files(connection, views["v_listings"]),
            changes=own_changes(connection).text(),
            has_stable_folds=True,
        )
        store(connection, Release(label, provenance, views))
    return label.content_hash


def store(connection: Connection, release: Release) -> None:
    """Enter a release whose name is free."""
    connection.execute(tables.releases.insert(), release.label.model_dump())
    provenance = pd.DataFrame({"json": [release.provenance.model_dump_json()]})
    snapshots.store_snapshot(
        connection, release.label.name, release.views | {_PROVENANCE: provenance}
    )


def label_of(connection: Connection, name: str) -> Label | None:
    """Return the label of a release, or None if there is no such release."""
    found = connection.execute(select(tables.releases).where(tables.releases.c.name == name))
    return next((Label(**row) for row in found.mappings()), None)


def load(connection: Connection, name: str) -> Release:
    """Return a release as it was frozen."""
    views = snapshots.read_snapshot(connection, name)
    label = label_of(connection, name)
    assert label is not None
    if _PROVENANCE in views:
        provenance = Provenance.model_validate_json(views.pop(_PROVENANCE)["json"].item())
        return Release(label, provenance, views)
    # The first version froze only the views. The log of that day is the start of today's.
    views["collections"] = frames.read(connection, select(tables.collections))
    views["log"] = _log_until(connection, label.created_at)
    provenance = Provenance(
        cfstdb_version=FIRST_VERSION,
        hashed_columns=_HASHED_BY_FIRST_VERSION,
        files=_source_files(connection, views["v_listings"]),
        changes=own_changes(connection, until=label.created_at).text(),
    )
    return Release(label, provenance, views)


def list_releases(database: Database) -> pd.DataFrame:
    """Return the releases, oldest first."""
    with database.reading() as connection:
        releases = tables.releases.c
        return frames.read(
            connection, select(*releases).order_by(releases.created_at, releases.name)
        )


def content_hash(specimens: pd.DataFrame, columns: Sequence[str]) -> str:
    """Hash the declared values only, so that ids, row order and the engine do not count."""
    rows = sorted(json.dumps(row) for row in frames.records(specimens.filter(items=list(columns))))
    return hashlib.sha256("\n".join(rows).encode()).hexdigest()


def diff(database: Database, old: str, new: str | None) -> pd.DataFrame:
    """Return usable specimens added or removed, and each field that changed in the others.

    Args:
        database: The database that holds the releases.
        old: The name of a release.
        new: The name of another, or None for today's data.
    """
    with database.reading() as connection:
        (before, is_old_restored), (after, is_new_restored) = (
            _load_views(connection, name) for name in (old, new)
        )
    was, now = (_usable(views["v_specimens"]) for views in (before, after))
    same = {number: number for number in was}
    if is_old_restored or is_new_restored:
        same = _match_specimens(before["v_listings"], after["v_listings"])
    return pd.DataFrame(_changes(was, now, same), columns=_CHANGE)


def _load_views(connection: Connection, name: str | None) -> tuple[dict[str, pd.DataFrame], bool]:
    """Return the views of a release or of today, and whether their ids are another database's."""
    if name is not None:
        release = load(connection, name)
        return release.views, release.provenance.is_restored
    needed = ("v_specimens", "v_listings")
    return {view: frames.read(connection, text(f"SELECT * FROM {view}")) for view in needed}, False


def _usable(specimens: pd.DataFrame) -> dict[int, dict[str, Any]]:
    rows = frames.records(specimens[specimens["problem"].isna()].sort_values("specimen_id"))
    return {row["specimen_id"]: row for row in rows}


def _match_specimens(before: pd.DataFrame, after: pd.DataFrame) -> dict[int, int]:
    """Return the id in `after` of each specimen that shares a listing with those `before`."""
    old, new = (rows[["listing_key", "specimen_id"]].dropna() for rows in (before, after))
    pairs = old.merge(new, on="listing_key", suffixes=("", "_new")).sort_values("listing_key")
    pairs = pairs.drop_duplicates("specimen_id").drop_duplicates("specimen_id_new")
    return dict(zip(pairs["specimen_id"], pairs["specimen_id_new"], strict=True))


def _changes(
    before: Mapping[int, dict[str, Any]],
    after: Mapping[int, dict[str, Any]],
    same: Mapping[int, int],
) -> Iterator[tuple[object, ...]]:
    def who(row: dict[str, Any]) -> tuple[object, ...]:
        return row["specimen_id"], row["source"], row["label"]

    added = dict(after)
    for number, was in before.items():
        now = added.pop(same.get(number, 0), None)
        if now is None:
            yield *who(was), "removed", None, None, None
            continue
        for name in _HASHED:
            # A column that one release is too old to have has not changed.
            if name in was and name in now and was[name] != now[name]:
                yield *who(now), "changed", name, was[name], now[name]
    yield from ((*who(row), "added", None, None, None) for row in added.values())


def _source_files(connection: Connection, listings: pd.DataFrame) -> tuple[SourceFile, ...]:
    manifests, used = load_manifests(), set(listings["import_id"])
    with_tests = set(listings["import_id"][listings["origin"] != "fem"])
    files = []
    for number, collection, name, sha256, credit in connection.execute(text(_PUBLISHED_IMPORTS)):
        if number in used:
            manifest = manifests.get(collection)
            urls = {file.name: file.urls for file in manifest.files} if manifest else {}
            file = SourceFile(
                collection=collection,
                name=name,
                sha256=sha256,
                credit=credit,
                licence=manifest.licence if manifest else "Not known",
                urls=urls.get(name, ()),
                # An earlier version may have shipped simulations that this one does not know.
                is_withheld=bool(urls[name]) if name in urls else number in with_tests,
            )
            files.append(file)
    return tuple(files)


def _log_until(connection: Connection, moment: datetime) -> pd.DataFrame:
    """Return the log up to a release, without the columns that describe today."""
    entries = read_history(connection).drop(columns=["specimens", "state", "undone_by"])
    return entries[(pd.to_datetime(entries["at_utc"]) <= moment).cummin()]
