"""The data model.

The record (imports, listings, decisions, releases) only grows. The `DERIVED` tables follow from it
and are kept in step with it. Writers hold one lock and number rows themselves, so there are no
sequences to carry between servers.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    CheckConstraint,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)
from sqlalchemy.schema import SchemaItem

from cfstdb.columns.derived import DERIVED as DERIVED_QUANTITIES
from cfstdb.columns.fields import FIELDS, Field

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)

ACTIONS = ("import", "correct", "exclude", "merge", "split", "accept", "verify", "apply", "undo")
VALUE_COLUMNS: dict[type, str] = {float: "number_value", str: "text_value", bool: "flag_value"}
"""The column of `decisions` that holds a corrected value of each type."""
MEANINGS: dict[str, str] = {}
"""What each table holds, for the data dictionary."""
_SQL_TYPES: dict[type, Any] = {float: Double, str: Text, bool: Boolean}


def _table(name: str, meaning: str, *items: SchemaItem) -> Table:
    MEANINGS[name] = meaning
    return Table(name, metadata, *items)


def _id() -> Column[int]:
    return Column("id", Integer, primary_key=True, autoincrement=False)


def _link(name: str, target: str, *, nullable: bool = False) -> Column[Any]:
    return Column(name, ForeignKey(target), nullable=nullable, index=True)


def _part_of(name: str, target: str) -> Column[Any]:
    return Column(name, ForeignKey(target), primary_key=True, autoincrement=False)


def _one_of(name: str, choices: tuple[str, ...]) -> CheckConstraint:
    return CheckConstraint(f"{name} IN ({', '.join(map(repr, choices))})", name=name)


def _field_columns(table: str) -> list[SchemaItem]:
    """Return columns for the fields that are declared to be in this table."""
    return [
        item
        for field in FIELDS.values()
        if field.table == table
        for item in _constrained_column(field)
    ]


def _constrained_column(field: Field) -> list[SchemaItem]:
    """Return a field's column, with its limits as a constraint."""
    column = Column(field.name, _SQL_TYPES[field.kind], nullable=field.default is None)
    if field.limits:
        bounds = "{} BETWEEN {} AND {}".format(field.name, *field.limits)
        return [column, CheckConstraint(bounds, name=field.name)]
    return [column, _one_of(field.name, field.choices)] if field.choices else [column]


collections = _table(
    "collections",
    "A published compilation, or a curator's own set",
    Column("name", Text, primary_key=True),
    Column("credit", Text),
)

decisions = _table(
    "decisions",
    "The append-only log: every import, correction, exclusion, merge, split and undo",
    _id(),
    Column("stamp", Text, nullable=False, unique=True),
    Column("action", Text, nullable=False),
    Column("on_programmes", Boolean, nullable=False),
    Column("field", Text),
    # A correction fills the one that suits its field, or none to blank the field.
    *(Column(name, _SQL_TYPES[kind]) for kind, name in VALUE_COLUMNS.items()),
    Column("reason", Text, nullable=False),
    Column("decided_by", Text, nullable=False),
    Column("decided_at", DateTime, nullable=False),
    Column("undoes_id", ForeignKey("decisions.id")),
    Column("part_of_id", ForeignKey("decisions.id")),
    Column("erratum", Text),
    _one_of("action", ACTIONS),
    CheckConstraint("reason <> ''", name="reason"),
)

decision_listings = _table(
    "decision_listings",
    "The listings that a decision names, by key; a merge or split has them on different sides",
    _part_of("decision_id", "decisions.id"),
    Column("listing_key", Text, primary_key=True),
    Column("side", Integer, nullable=False),
)

judged_values = _table(
    "judged_values",
    "A digest of each value that a verification or an acceptance was about",
    _part_of("decision_id", "decisions.id"),
    Column("side", Integer, primary_key=True, autoincrement=False),
    Column("field", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
)

clashes = _table(
    "clashes",
    "Two entries on one question, each made before its author had seen the other",
    _part_of("decision_id", "decisions.id"),
    _part_of("other_decision_id", "decisions.id"),
)

imports = _table(
    "imports",
    "One file read; its log entry has the same id and says who and when",
    _part_of("id", "decisions.id"),
    _link("collection", "collections.name"),
    Column("file", Text, nullable=False),
    Column("sha256", Text, nullable=False),
    Column("precedence", Integer, nullable=False),
    _link("replaces_id", "imports.id", nullable=True),
    # For a published file, a hash of its manifest entry and of the code that read it.
    Column("reader_hash", Text),
    Column("from_paper", Boolean, nullable=False),
)

listings = _table(
    "listings",
    "One row of one file: its cells as written and their reading in SI units, however wrong",
    _id(),
    _link("import_id", "imports.id"),
    Column("listing_key", Text, nullable=False, index=True),
    Column("sheet", Text, nullable=False),
    Column("line", Integer, nullable=False),
    Column("cells", JSON, nullable=False),
    Column("problem", Text),
    Column("ignored_cells", Text),
    Column("unexplained", Text),
    Column("exported_key", Text),
    Column("exported_programme", Text),
    *(Column(field.name, _SQL_TYPES[field.kind]) for field in FIELDS.values()),
    UniqueConstraint("import_id", "sheet", "line"),
)

extras = _table(
    "extras",
    "A cell of a listing that no field took",
    _part_of("listing_id", "listings.id"),
    Column("header", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

simulations = _table(
    "simulations",
    "Settings and load-deformation curve of a run that cfstdb's own solver made",
    _part_of("listing_id", "listings.id"),
    Column("run_hash", Text, nullable=False, index=True),
    Column("settings", JSON, nullable=False),
    Column("curve", JSON, nullable=False),
    Column("modelled_listing_key", Text),
)

releases = _table(
    "releases",
    "A named snapshot of the curated data",
    Column("name", Text, primary_key=True),
    Column("content_hash", Text, nullable=False),
    Column("tests", Integer, nullable=False),
    Column("created_by", Text, nullable=False),
    Column("created_at", DateTime, nullable=False),
    Column("note", Text),
)

release_views = _table(
    "release_views",
    "The rows of one view when a release was made, as Parquet",
    _part_of("release_name", "releases.name"),
    Column("view_name", Text, primary_key=True),
    Column("parquet", LargeBinary, nullable=False),
)

specimen_ids = _table(
    "specimen_ids",
    "Every specimen id ever given out; it stays with its founding listing, and redirects if merged",
    _id(),
    _link("founder_listing_id", "listings.id"),
    Column("merged_into_id", Integer),
)

derivation = _table(
    "derivation",
    "The rules that made the derived tables: one row, or none before the first import",
    Column("rules_hash", Text, primary_key=True),
    Column("cfstdb_version", Text, nullable=False),
)

programmes = _table(
    "programmes",
    "Sources that report the same series of tests",
    _id(),
    Column("name", Text, nullable=False, unique=True),
)

sources = _table(
    "sources",
    "A paper or report",
    _id(),
    _link("programme_id", "programmes.id"),
    *_field_columns("sources"),
    Column("inferred", Boolean, nullable=False),
    Column("authors", Text),
    Column("year", Integer),
    Column("title", Text),
    Column("journal", Text),
    UniqueConstraint("source"),
)

specimens = _table(
    "specimens",
    "One physical or modelled column, with the values chosen from its listings",
    _part_of("id", "specimen_ids.id"),
    _link("lead_listing_id", "listings.id"),
    _link("source_id", "sources.id"),
    _link("programme_id", "programmes.id"),
    *_field_columns("specimens"),
    *(Column(name, Double) for name in DERIVED_QUANTITIES),
    Column("unchecked", Text),
    Column("quarantine", Text),
    Column("possible_repeat", Boolean, nullable=False),
    Column("problem", Text),
    CheckConstraint("2 * thickness_mm < COALESCE(diameter_mm, width_mm)", name="wall"),
)

inner_tubes = _table(
    "inner_tubes",
    "The inner tube of a double-skin specimen",
    _part_of("specimen_id", "specimens.id"),
    *_field_columns("inner_tubes"),
)

stirrups = _table(
    "stirrups",
    "The stirrups of a stirrup-confined specimen",
    _part_of("specimen_id", "specimens.id"),
    *_field_columns("stirrups"),
)

loading_conditions = _table(
    "loading_conditions",
    "How a specimen was held and loaded",
    _part_of("specimen_id", "specimens.id"),
    Column("loading", Text, nullable=False),
    *_field_columns("loading_conditions"),
    _one_of("loading", ("concentric", "eccentric")),
)

test_results = _table(
    "test_results",
    "The outcome of a physical test",
    _part_of("specimen_id", "specimens.id"),
    *_field_columns("test_results"),
)

fem_runs = _table(
    "fem_runs",
    "The outcome of a finite-element run, and how it was made",
    _part_of("specimen_id", "specimens.id"),
    *_field_columns("test_results"),
    *_field_columns("fem_runs"),
    _link("simulation_id", "simulations.listing_id", nullable=True),
    _link("modelled_specimen_id", "specimens.id", nullable=True),
    CheckConstraint("converged OR load_kn IS NULL", name="load_needs_convergence"),
)

memberships = _table(
    "memberships",
    "The specimen and source of each listing in force, and its place in the order of precedence",
    _part_of("listing_id", "listings.id"),
    Column("position", Integer, nullable=False),
    Column("layer", Integer, nullable=False),
    _link("specimen_id", "specimens.id", nullable=True),
    _link("source_id", "sources.id"),
)

matches = _table(
    "matches",
    "Why two listings were taken for one test, or why they might be",
    _part_of("listing_id", "listings.id"),
    Column("other_listing_id", ForeignKey("listings.id"), primary_key=True, index=True),
    Column("doubtful", Boolean, nullable=False),
    Column("accepted", Boolean, nullable=False),
    Column("rule", Text, nullable=False),
    Column("explanation", Text, nullable=False),
)

conflicts = _table(
    "conflicts",
    "A value on which two listings of a specimen disagree, and the rule that chose",
    _part_of("other_listing_id", "listings.id"),
    Column("field", Text, primary_key=True),
    _link("specimen_id", "specimens.id"),
    _link("chosen_listing_id", "listings.id"),
    Column("chosen_value", Double),
    Column("other_value", Double),
    Column("chosen_text", Text),
    Column("other_text", Text),
    Column("rule", Text, nullable=False),
    Column("is_open", Boolean, nullable=False),
)

findings = _table(
    "findings",
    "Something suspicious that a check noticed",
    _part_of("specimen_id", "specimens.id"),
    Column("kind", Text, primary_key=True),
    Column("message", Text, nullable=False),
    Column("quarantines", Boolean, nullable=False),
    Column("accepted", Boolean, nullable=False),
)

decision_targets = _table(
    "decision_targets",
    "The listings that stand today for those that a decision in force names",
    _part_of("decision_id", "decisions.id"),
    Column("side", Integer, primary_key=True, autoincrement=False),
    Column("listing_id", ForeignKey("listings.id"), primary_key=True, index=True),
)

decision_effects = _table(
    "decision_effects",
    "The listings on which a decision acts today, after any replacements and later corrections",
    _part_of("decision_id", "decisions.id"),
    Column("listing_id", ForeignKey("listings.id"), primary_key=True, index=True),
)

code_inputs = _table(
    "code_inputs",
    "A digest of the values and rules from which a test's code predictions were calculated",
    _part_of("specimen_id", "specimen_ids.id"),
    Column("digest", Text, nullable=False),
)

code_predictions = _table(
    "code_predictions",
    "The nominal resistance of a usable test by one design code",
    _part_of("specimen_id", "code_inputs.specimen_id"),
    Column("model", Text, primary_key=True),
    Column("predicted_kn", Double, nullable=False),
    Column("in_scope", Boolean, nullable=False),
)

DERIVED = (
    derivation,
    programmes,
    sources,
    specimens,
    inner_tubes,
    stirrups,
    loading_conditions,
    test_results,
    fem_runs,
    memberships,
    matches,
    conflicts,
    findings,
    decision_targets,
    decision_effects,
    code_inputs,
    code_predictions,
)
"""Parents before children."""
