"""Loading the published collections and their errata. Doing it twice changes nothing."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from io import StringIO
from pathlib import Path

import pandas as pd
import pooch
from sqlalchemy import Connection, select

from cfstdb import columns, reading
from cfstdb.columns.fields import FIELDS
from cfstdb.curation import log
from cfstdb.curation.downloads import NotAtHandError, fetch_file
from cfstdb.curation.errata import apply_errata
from cfstdb.curation.log import Decision
from cfstdb.curation.manifests import (
    SEEDS_DIR,
    Bibliography,
    Manifest,
    PublishedFile,
    load_manifests,
)
from cfstdb.curation.paper_import import paper_batch
from cfstdb.curation.rebuild import rebuild
from cfstdb.curation.store import Batch, store_batch, store_extras
from cfstdb.curation.upgrading import ready_database, upgrade_if_outdated
from cfstdb.db import frames, tables
from cfstdb.errors import CfstError
from cfstdb.reading.citations import normalise_doi
from cfstdb.reading.formats.files import frame_sheet, read_sheets
from cfstdb.reading.readings import read_tests
from cfstdb.reading.sheets import Sheet
from cfstdb.workspace import Workspace

_READING = [*FIELDS, "problem", "ignored_cells", "unexplained"]
"""The columns of a listing that depend on how its cells are read."""
_WITHDRAWN = "no longer in the collection's manifest"


@dataclass
class SeedResult:
    """What `seed` did, by collection."""

    added: dict[str, int] = field(default_factory=dict)
    """The number of new rows."""
    unreachable: dict[str, str] = field(default_factory=dict)
    """Why a collection could not be loaded or read again, and the cure."""
    not_downloaded: dict[str, str] = field(default_factory=dict)
    """For those of them that only a download was lacking for, why it failed."""
    notices: list[str] = field(default_factory=list)
    """The files that stay undone, and what changed for the tests that were held."""

    def note_undone(self, collection: str, imports: pd.DataFrame) -> None:
        self.notices += [
            f"{collection}: {file} stays undone. `cfstdb undo {undo:.0f}` brings it back."
            for file, undo in imports[["file", "undo"]].itertuples(index=False)
        ]

    def note_failure(self, collection: str, error: CfstError, *, is_held: bool) -> None:
        kept = "It stays as it was read before, since it cannot be read again. " if is_held else ""
        self.unreachable[collection] = f"{kept}{error}"
        if isinstance(error, NotAtHandError):
            self.not_downloaded[collection] = error.cause


def seed(workspace: Workspace, names: Sequence[str] = ()) -> SeedResult:
    """Load published collections. One that cannot be had does not stop the others.

    A file that is held is read again only if its manifest or the reader has changed. A collection
    that no longer ships with cfstdb stays as it is, and a file that a curator undid stays undone.

    Args:
        workspace: Its database is made or upgraded if need be.
        names: The collections to load; by default all.
    """
    manifests = load_manifests()
    if unknown := set(names) - set(manifests):
        raise CfstError(f"No collection {unknown.pop()!r}. Choose from {', '.join(manifests)}.")
    upgrade_if_outdated(workspace)
    database = ready_database(workspace)
    with database.reading() as connection:
        seeded = _seeded_imports(connection)
    outcome, batches, dead_hosts = SeedResult(), {}, set[str]()
    for manifest in (each for each in manifests.values() if each.name in names or not names):
        imports = seeded[seeded["collection"] == manifest.name]
        held, undone = imports[imports["undo"].isna()], imports.dropna(subset="undo")
        outcome.note_undone(manifest.name, undone)
        wanted = [file for file in manifest.files if file.name not in set(undone["file"])]
        try:
            if len(held) < len(wanted) or set(held["reader_hash"]) - {_reader_hash(manifest)}:
                batches[manifest.name] = [
                    read_published(workspace, manifest, file, dead_hosts) for file in wanted
                ]
        except CfstError as error:
            outcome.note_failure(manifest.name, error, is_held=not held.empty)
        if manifest.name in batches or not held.empty:
            outcome.added[manifest.name] = 0
    with database.writing() as connection:
        log_length = frames.next_id(connection, tables.decisions)
        for name, files in batches.items():
            outcome.added[name] = _store_collection(connection, manifests[name], files)
        apply_errata(connection, list(outcome.added), manifests)
        if batches or frames.next_id(connection, tables.decisions) > log_length:
            consequences = rebuild(connection).consequences
            outcome.notices += consequences if log_length > 1 else []
    return outcome


def read_published(
    workspace: Workspace,
    manifest: Manifest,
    file: PublishedFile,
    dead_hosts: set[str] | None = None,
) -> Batch:
    """Fetch one file of a collection and read it as its manifest says, storing nothing."""
    if file.transcribed is None:
        path = fetch_file(
            workspace, manifest.name, file, set() if dead_hosts is None else dead_hosts
        )
        sheets, sha256 = read_sheets(path), pooch.file_hash(path)
    else:
        cells = pd.read_csv(StringIO(file.transcribed), dtype=str, keep_default_na=False)
        sheets, sha256 = [frame_sheet(cells)], str(file.sha256)
    listings = read_tests(file.name, sheets, file.read).listings
    counts = {str(sheet): len(rows) for sheet, rows in listings.groupby("sheet")}
    if counts != file.rows:
        raise CfstError(f"{file.name} gave {counts} rows where its manifest expects {file.rows}.")
    if file.bibliography:
        _add_citations(listings, sheets, file.bibliography)
    for paper in file.papers:
        rows = (
            listings["line"].between(*paper.lines)
            if paper.lines
            else listings["source"] == paper.listed_as
        )
        listings.loc[rows, ["source", "citation", "doi"]] = paper.source, paper.citation, paper.doi
    batch = Batch(manifest.name, file.name, sha256, listings, manifest.precedence, manifest.credit)
    return paper_batch(batch, None) if file.read.from_paper else batch


def _add_citations(listings: pd.DataFrame, sheets: list[Sheet], bibliography: Bibliography) -> None:
    """Give each row the citation of its first reference number."""
    (sheet,) = (sheet for sheet in sheets if sheet.name == bibliography.sheet)
    citations = {str(row[-2]): str(row[-1]) for row in sheet.rows.values() if row[-2]}
    numbers = (cells.get(bibliography.number_column, "") for cells in listings["cells"])
    cited = [citations.get(number.split(",")[0], "") for number in numbers]
    # The DOI is held apart, so that an erratum can withdraw a wrong one.
    listings["citation"] = [re.sub(r",? doi: \S+$", "", text) or None for text in cited]
    listings["doi"] = [normalise_doi(text) for text in cited]


def _reader_hash(manifest: Manifest) -> str:
    """Return a hash of everything that could change the listings of a collection."""
    digest = hashlib.sha256(_reader_code() + manifest.model_dump_json(exclude={"errata"}).encode())
    for file in manifest.files:
        if not file.urls and file.transcribed is None:
            digest.update((SEEDS_DIR / manifest.name / file.name).read_bytes())
    return digest.hexdigest()


@cache
def _reader_code() -> bytes:
    folders = [Path(folder) for package in (columns, reading) for folder in package.__path__]
    modules = [
        Path(__file__),
        *sorted(
            path for each in folders for path in each.rglob("*") if path.suffix in (".py", ".toml")
        ),
    ]
    # As text, so that the line endings of a checkout do not count.
    return "".join(module.read_text("utf-8") for module in modules).encode()


def _seeded_imports(connection: Connection) -> pd.DataFrame:
    """Return the imports in force, and those that a curator has undone with the `undo` of each."""
    logged = log.read_all(connection)
    undone, reasons = log.undone_by(logged), {entry.id: entry.reason for entry in logged}
    imports = frames.read(connection, select(tables.imports).order_by(tables.imports.c.id))
    imports["undo"] = imports["id"].map(undone).astype(float)
    # Version 0.2.0 seeded an undone file again, so only the last import of a file counts.
    imports = imports[imports["undo"].isna() | ~imports.duplicated("sha256", keep="last")]
    return imports[imports["undo"].map(reasons) != _WITHDRAWN]


def _store_collection(connection: Connection, manifest: Manifest, files: list[Batch]) -> int:
    """Bring a collection's imports in line with its files, and return the number of new rows."""
    imports = _seeded_imports(connection)
    imports = imports[(imports["collection"] == manifest.name) & imports["undo"].isna()]
    held = dict(zip(imports["sha256"], imports["id"].tolist(), strict=True))
    added = 0
    for batch in files:
        if import_id := held.pop(batch.sha256, None):
            _refresh_listings(connection, import_id, batch)
        else:
            import_id, listing_ids = store_batch(connection, batch)
            added += len(listing_ids)
        statement = tables.imports.update().where(tables.imports.c.id == import_id)
        connection.execute(statement.values(reader_hash=_reader_hash(manifest)))
    for import_id in held.values():
        log.append(connection, Decision("undo", _WITHDRAWN, undoes_id=import_id))
    statement = tables.collections.update().where(tables.collections.c.name == manifest.name)
    connection.execute(statement.values(credit=manifest.credit))
    return added


def _refresh_listings(connection: Connection, import_id: int, batch: Batch) -> None:
    """Replace the reading of held rows, and their extras. Their cells stay as they were stored."""
    listings = tables.listings.c
    held = select(listings.listing_key, listings.id).where(listings.import_id == import_id)
    ids = dict(connection.execute(held).all())
    rows = batch.listings.assign(id=[ids[key] for key in batch.keys])
    frames.update(connection, tables.listings, rows[["id", *_READING]])
    is_stale = tables.extras.c.listing_id.in_(held.with_only_columns(listings.id))
    connection.execute(tables.extras.delete().where(is_stale))
    store_extras(connection, rows)
