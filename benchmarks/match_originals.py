"""Write `seeds/originals/errata-matches.toml`: the matches that `import --from-paper` would log.

cfstdb seed
python benchmarks/match_originals.py

A bundled paper is matched by the ordinary rules, which miss a copy that is very wrong and a row
that lacks an input. This finds those tests as `--from-paper` does, and writes a merge for each.
It prints the rows that the ordinary rules join with a test that `--from-paper` does not. The
workspace needs every collection, and is left as it was.
"""

from collections.abc import Iterator

import pandas as pd
from sqlalchemy import Connection, text

from cfstdb.curation import log
from cfstdb.curation.manifests import SEEDS_DIR, load_manifests
from cfstdb.curation.matching.paper_matching import match_paper
from cfstdb.curation.paper_comparison import HeldTests
from cfstdb.curation.rebuild import rebuild
from cfstdb.curation.same_loads import load_margin_kn
from cfstdb.curation.seeding import read_published
from cfstdb.curation.store import store_batch
from cfstdb.db import frames
from cfstdb.db.database import Database
from cfstdb.workspace import Workspace

COLLECTION = "originals"
TARGET = SEEDS_DIR / COLLECTION / "errata-matches.toml"
HEADING = "# Written by benchmarks/match_originals.py. Matches made by hand go in errata.toml.\n"
_ITS_IMPORTS = f"SELECT id FROM imports WHERE collection = '{COLLECTION}'"


def take_back_papers(connection: Connection, erratum_names: set[str]) -> None:
    """Undo the bundled papers and the named errata, and derive the data without them."""
    imports = set(connection.scalars(text(_ITS_IMPORTS)))
    for entry in log.in_force(connection):
        if entry.id in imports or "/".join((entry.erratum or "").split("/")[:2]) in erratum_names:
            log.append(connection, log.Decision("undo", "on trial", undoes_id=entry.id))
    rebuild(connection)


def wanted_groups(
    held: HeldTests, paper: pd.DataFrame, sources: pd.DataFrame
) -> Iterator[set[str]]:
    """Yield the listing keys of each test of a paper. A label that comes twice is one test."""
    test = paper["label"].fillna(paper["listing_key"])
    matches = match_paper(paper[~test.duplicated()], held.copies(None), sources)
    for _, rows in paper.groupby(test, sort=False):
        specimen_ids = matches["specimen_id"][matches["row"].isin(rows.index)]
        copies = held.listings[held.listings["specimen_id"].isin(specimen_ids)]
        yield {*rows["listing_key"], *copies["listing_key"]}


def has_wrong_load(listings: pd.DataFrame) -> bool:
    """Return True if a compilation lacks the paper's load, and so might be missed if held alone."""
    is_own = listings["collection"] == COLLECTION
    load_kn = listings["load_kn"][is_own].to_numpy()[:1]
    is_same = (listings["load_kn"] - load_kn[0]).abs() <= load_margin_kn(load_kn)[0]
    return not is_same.groupby(listings["collection"]).any().all()


def erratum(listings: pd.DataFrame) -> str:
    """Return the TOML of a merge of these rows of v_listings."""
    is_own = listings["collection"] == COLLECTION
    place = listings["sheet"].mask(listings["sheet"] == "", listings["file"])
    place = place.where(is_own, listings["collection"] + "/" + place)
    lines = listings["line"].astype(str).groupby(place, sort=False).agg(", ".join)
    rows = ", ".join(f'"{where}" = "{numbers}"' for where, numbers in lines.items())
    source, label = listings[is_own][["source", "label"]].fillna("a test").iloc[0]
    evidence = f"These rows are {label} of {source}, by the rules of `import --from-paper`."
    return f'\n[[errata]]\naction = "merge"\nrows = {{ {rows} }}\nevidence = "{evidence}"\n'


def main() -> None:
    workspace = Workspace.locate()
    TARGET.unlink(missing_ok=True)
    manifest = load_manifests()[COLLECTION]
    batches = [read_published(workspace, manifest, file) for file in manifest.files]
    with Database.open(workspace).writing() as connection:
        logged = {"/".join(e.erratum.split("/")[:2]) for e in log.in_force(connection) if e.erratum}
        by_hand = {f"{COLLECTION}/{each.digest}" for each in manifest.errata}
        take_back_papers(connection, {e for e in logged - by_hand if e.startswith(COLLECTION)})
        held = HeldTests.read(connection)
        sources = frames.read(connection, text("SELECT * FROM v_sources")).set_index("source_id")
        groups = [
            group
            for batch in batches
            for group in wanted_groups(held, batch.listings.assign(listing_key=batch.keys), sources)
        ]
        for batch in batches:
            store_batch(connection, batch)
        rebuild(connection)
        listings = HeldTests.read(connection).listings.set_index("listing_key")
        connection.rollback()

    errata = []
    for group in groups:
        rows = listings[listings.index.isin(group)]
        joined = listings[listings["specimen_id"].isin(rows["specimen_id"])]
        if rows["specimen_id"].nunique() > 1 or has_wrong_load(rows):
            errata.append(erratum(rows))
        elif strangers := sorted(set(joined.index) - group):
            print(f"{rows['source'].iloc[-1]} {rows['label'].iloc[-1]} also joins {strangers}")
    TARGET.write_text(HEADING + "".join(errata), "utf-8")
    print(f"{len(errata)} of {len(groups)} tests need a merge.")


if __name__ == "__main__":
    main()
