"""A release as one archive that can be deposited and cited, and restored on another machine."""

import math
import platform
import re
import shlex
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader
from pydantic import BaseModel, ValidationError

from cfstdb.columns.fields import FIELDS
from cfstdb.common.markup import escape_markdown
from cfstdb.curation.bibtex import bibliography
from cfstdb.curation.exchange import redaction, releases, view_checks
from cfstdb.curation.exchange.datapackage import DataPackage, read_package, write_package
from cfstdb.curation.exchange.releases import Label, Provenance, Release, SourceFile
from cfstdb.db.database import Database
from cfstdb.db.frames import records
from cfstdb.db.views import ADDED_COLUMNS, VIEWS
from cfstdb.errors import CfstError
from cfstdb.workspace import Workspace

FORMAT = 1

_VIEWS_FOLDER = "data"
_MADE_FROM = {"cfstdb_version", "hashed_columns", "files", "has_stable_folds"}
_FOLDS, _SCORES, _CHANGES = "folds.csv", "scores.csv", "changes.json"
_SCORING_PACKAGES = ("cfstdb", "numpy", "pandas", "scipy", "scikit-learn", "xgboost", "xgboost-cpu")
_BOARD = ["task", "protocol", "origin", "target", "model"]
_SCORE_NAMES = ["n", "mape", "mean_ratio", "cov"]
_SCORE_TOLERANCE = 1e-3
"""Relative. Processors differ in the last digits of a fit."""
_FILE_MEANINGS = {
    "README": "The data statement",
    "changes": "The curators' own rows and decisions; `cfstdb changes apply` reads it",
    "sources": "The papers and collections, as BibTeX",
    "folds": "The tests that each fold holds out, for every task and protocol",
    "scores": "The scores of the models that had been run on this release",
    "log": "Every import, erratum and decision, with who, when and why",
    "collections": "The collections, and whom to credit",
}


@dataclass(frozen=True)
class Benchmarks:
    """What the benchmark makes of a release."""

    folds: pd.DataFrame
    """`task`, `protocol`, `fold` and `specimen_key`."""
    scores: pd.DataFrame
    """The leaderboard of the runs made on it."""


class Contents(BaseModel):
    """The descriptor's property `cfstdb`."""

    format: int
    release: Label
    cfstdb_version: str
    """That made the release."""
    hashed_columns: tuple[str, ...]
    files: tuple[SourceFile, ...]
    has_stable_folds: bool = False
    versions: dict[str, str]
    """Of what computed the folds and scores."""
    column_digests: dict[str, dict[str, str]] | None
    """Of the views before values were withheld; None if none were."""
    copied_rows: int = 0
    """Rows of curators' files that were left out of the changes, as copies of withheld rows."""


@dataclass(frozen=True)
class Archive:
    contents: Contents
    views: dict[str, pd.DataFrame]
    changes: str
    benchmarks: Benchmarks


def write_archive(
    workspace: Workspace, name: str, benchmarks: Benchmarks, path: Path, *, with_data: bool
) -> Contents:
    """Write a release to a zip file.

    Args:
        workspace: The workspace that holds the release.
        name: The release's name.
        benchmarks: Its folds and scores.
        path: The file to write.
        with_data: Whether to include the values of other people's files.
    """
    database = Database.open(workspace)
    with database.reading() as connection:
        release = releases.load(connection, name)
    views, changes, digests, copies = release.views, release.provenance.changes, None, 0
    if not with_data and (files := _third_party_files(release.provenance.files)):
        digests = redaction.column_digests(views)
        published = redaction.published_values(workspace, database, files)
        changes, copies = redaction.redact_changes(changes, views, published)
        views = redaction.redact(views, published)
    contents = Contents(
        format=FORMAT,
        release=release.label,
        versions=installed_versions(),
        column_digests=digests,
        copied_rows=copies,
        **release.provenance.model_dump(include=_MADE_FROM),
    )
    tables = {
        _FOLDS: benchmarks.folds,
        _SCORES: benchmarks.scores[[*_BOARD, *_SCORE_NAMES]],
        **{f"{_VIEWS_FOLDER}/{view}.csv": rows for view, rows in views.items()},
    }
    texts = {
        "README.md": data_statement(contents, release.views),
        "sources.bib": bibliography(Database.open(workspace, name), release.views["v_specimens"]),
        _CHANGES: changes,
    }
    meanings = {name: view.meaning for name, view in VIEWS.items()} | _FILE_MEANINGS
    package = DataPackage(_properties(contents), tables, texts)
    write_package(package, path, meanings, _column_meanings(tables))
    return contents


def read_archive(path: Path) -> Archive:
    """Read an archive. Refuse one that is damaged, or that `write_archive` did not write."""
    package = read_package(path)
    try:
        if package.properties["cfstdb"]["format"] != FORMAT:
            raise CfstError(f"{path.name} was written by a newer cfstdb. Upgrade to read it.")
        contents = Contents.model_validate(package.properties["cfstdb"])
        places = {PurePosixPath(name): rows for name, rows in package.tables.items()}
        views = {p.stem: rows for p, rows in places.items() if p.parent.name == _VIEWS_FOLDER}
        for needed in ("v_specimens", "v_listings", *(contents.column_digests or ())):
            if needed not in views:
                raise KeyError(needed)
        benchmarks = Benchmarks(package.tables[_FOLDS], package.tables[_SCORES])
        return Archive(contents, views, package.texts[_CHANGES], benchmarks)
    except (KeyError, TypeError, ValidationError) as error:
        raise CfstError(
            f"{path.name} is a data package, but not one that `cfstdb release export` wrote."
        ) from error


def restore(
    workspace: Workspace, database: Database, archive: Archive, name: str
) -> tuple[bool, list[tuple[str, str]]]:
    """Store the archive's release as `name`, if its hash and views agree. Today's data stay as is.

    Returns:
        Whether the database now holds the release, and the differences from the original.
    """
    contents, views = archive.contents, archive.views
    expected = contents.release.content_hash
    differences: list[tuple[str, str]] = []
    if contents.column_digests is not None:
        files = _third_party_files(contents.files)
        views = redaction.restore(views, redaction.published_values(workspace, database, files))
        differences += redaction.differences(archive.views, contents.column_digests, views)
    found = releases.content_hash(views["v_specimens"], contents.hashed_columns)
    if found != expected:
        return False, [("content hash", f"is {found}, not {expected}"), *differences]
    if contradicted := list(view_checks.contradictions(views)):
        return False, [*contradicted, *differences]
    # The first version's views had other rules.
    if contents.cfstdb_version != releases.FIRST_VERSION:
        with database.reading() as connection:
            differences += view_checks.differences_from_rules(connection, views)

    label = contents.release.model_copy(update={"name": name})
    if differences:
        label = label.model_copy(update={"note": f"Restored with differences. {label.note or ''}"})
    made_from = contents.model_dump(include=_MADE_FROM)
    provenance = Provenance(**made_from, changes=archive.changes, is_restored=True)
    with database.writing() as connection:
        held = releases.label_of(connection, name)
        if held is None:
            releases.store(connection, Release(label, provenance, views))
        elif held.content_hash != expected:
            raise CfstError(f"Another release is called {name!r} here. Choose one with --name.")
    return True, differences


def benchmark_differences(archived: Benchmarks, today: Benchmarks) -> Iterator[tuple[str, str]]:
    """Yield each test that is held out in other folds, and each model that scores differently.

    Tasks and protocols that came later do not count, and nor do models that only one side has run.
    """
    folds_today = _folds_by_test(today.folds)
    for partition, was in _folds_by_test(archived.folds).items():
        place = " ".join(partition)
        if (now := folds_today.get(partition)) is None:
            yield place, "is not a task and protocol of this version"
            continue
        for key in sorted(was.keys() | now.keys()):
            if was.get(key) != now.get(key):
                before, after = (_named(folds.get(key)) for folds in (was, now))
                yield f"{place} {key}", f"is held out in {after}, not in {before}"
    for board, (old, new) in paired_scores(archived, today).items():
        for name in _SCORE_NAMES:
            if not math.isclose(old[name] or 0, new[name] or 0, rel_tol=_SCORE_TOLERANCE):
                yield board, f"has {name} {new[name]}, not {old[name]}"


def paired_scores(
    archived: Benchmarks, today: Benchmarks
) -> dict[str, tuple[dict[str, Any], dict[str, Any]]]:
    """Return both rows of scores of each model that both sides have run, by board and name."""
    old, new = (
        {" ".join(row[name] for name in _BOARD): row for row in records(side.scores)}
        for side in (archived, today)
    )
    return {board: (row, new[board]) for board, row in old.items() if board in new}


def installed_versions() -> dict[str, str]:
    """Return the versions of the software on which folds and scores depend."""
    versions = {"python": platform.python_version()}
    for package in _SCORING_PACKAGES:
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    return versions


def data_statement(contents: Contents, views: Mapping[str, pd.DataFrame]) -> str:
    """Return the archive's README: what the release holds, its origin and how to restore it."""
    tests, listings = views["v_tests"], views["v_listings"]
    is_published = listings["collection"].isin([file.collection for file in contents.files])
    pages = Environment(loader=PackageLoader("cfstdb.curation.exchange", ""), trim_blocks=True)
    pages.filters |= {
        "thousands": "{:,}".format,
        "text": escape_markdown,
        "shell_word": lambda name: shlex.quote(" ".join(name.split())),
    }
    return pages.get_template("data_statement.md").render(
        contents=contents,
        release=contents.release,
        programmes=tests["programme"].nunique(),
        evidence=tests["evidence"].value_counts().to_dict() if "evidence" in tests else {},
        quarantined=tests["quarantine"].count() if "quarantine" in tests else 0,
        runs=len(views["v_fem_runs"]),
        published_rows=is_published.sum(),
        own_rows=(~is_published).sum(),
        meanings=_FILE_MEANINGS,
    )


def _third_party_files(files: tuple[SourceFile, ...]) -> list[SourceFile]:
    return [file for file in files if file.is_withheld]


def _column_meanings(tables: Mapping[str, pd.DataFrame]) -> dict[str, dict[str, str]]:
    """Return the meaning of each column, by the stem of its file."""
    listed = tomllib.loads(Path(__file__).with_name("column_meanings.toml").read_text("utf-8"))
    shared = {name: field.meaning for name, field in FIELDS.items()} | ADDED_COLUMNS | listed["all"]
    return {
        (stem := PurePosixPath(path).stem): shared
        | listed.get(stem, {})
        | {
            name + redaction.POINTER: f"listing_id of the published row that holds {name}"
            for name in rows.columns
        }
        for path, rows in tables.items()
    }


def _licences(contents: Contents) -> list[dict[str, str]]:
    """Return the terms of each part of the archive. No one licence covers them all."""
    held = [f for f in contents.files if not f.is_withheld or contents.column_digests is None]
    terms = {f"The rows of {file.collection}": file.licence for file in held}
    terms["The curators' rows and decisions"] = f"As {contents.release.created_by} grants"
    return [
        {"name": "MIT", "title": "What cfstdb supplies, such as its errata and folds: MIT"},
        *({"path": "README.md", "title": f"{part}: {text}"} for part, text in terms.items()),
    ]


def _properties(contents: Contents) -> dict[str, object]:
    release = contents.release
    return {
        "name": re.sub(r"[^a-z0-9._]+", "-", f"cfstdb-{release.name.lower()}").strip("-"),
        "title": f"Tests of concrete-filled steel tube columns: cfstdb release {release.name}",
        "description": release.note or f"{release.tests:,} tests. See README.md.",
        "created": f"{release.created_at.isoformat()}Z",
        "contributors": [{"title": release.created_by, "role": "author"}],
        "licenses": _licences(contents),
        "sources": [
            {"title": f"{file.name}: {file.credit}", "sha256": file.sha256}
            | ({"path": file.urls[0]} if file.urls else {})
            for file in contents.files
        ],
        "cfstdb": contents.model_dump(mode="json"),
    }


def _folds_by_test(folds: pd.DataFrame) -> dict[tuple[str, str], dict[str, set[int]]]:
    """Return the folds that hold each test out, by task and protocol.

    Repeated splits give a test several.
    """
    found: dict[tuple[str, str], dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for row in records(folds):
        found[row["task"], row["protocol"]][row["specimen_key"]].add(row["fold"])
    return found


def _named(folds: set[int] | None) -> str:
    return f"fold {' and '.join(map(str, sorted(folds)))}" if folds else "no fold"
