"""Store typed corrections, judged values, papers, the grouping, code predictions and their rules.

What is new among the derived tables is left blank. The upgrade fills it in the same transaction.
"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_FLAG_FIELDS = ("premature_failure", "preloaded", "converged")
# Every measured field of schema 0002 ends so, and no other field does.
_NUMBER_ENDINGS = ("_mm", "_mpa", "_kn", "_ratio", "_factor", "strain_at_peak")
_ACTIONS = ("import", "correct", "exclude", "merge", "split", "accept", "verify", "apply", "undo")
_FC_TYPES = (
    *("cylinder_150", "cylinder_100", "cube_100", "cube_150", "cube_200"),
    *("cylinder_unstated", "cube_unstated", "prism", "unknown"),
)
_LOAD_DEFINITIONS = ("peak", "first_peak", "strain_limit")


def upgrade() -> None:
    _store_clashes()
    _type_the_values()
    _store_the_grouping()
    _store_judgements()
    _add_what_papers_need()
    _store_code_predictions()
    op.create_table(
        "derivation",
        sa.Column("rules_hash", sa.Text(), nullable=False),
        sa.Column("cfstdb_version", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("rules_hash", name=op.f("pk_derivation")),
    )


def _store_clashes() -> None:
    """Schema 0002 noted them in the value of the `apply` entry, as `3:7 4:8`."""
    clashes = op.create_table(
        "clashes",
        _key("clashes", "decision_id", "decisions"),
        _key("clashes", "other_decision_id", "decisions"),
        sa.PrimaryKeyConstraint("decision_id", "other_decision_id", name=op.f("pk_clashes")),
    )
    noted = sa.text("SELECT value FROM decisions WHERE action = 'apply' AND value IS NOT NULL")
    pairs = {pair for value in op.get_bind().scalars(noted) for pair in value.split()}
    rows = [dict(zip(clashes.c.keys(), map(int, pair.split(":")), strict=True)) for pair in pairs]
    op.bulk_insert(clashes, rows)


def _type_the_values() -> None:
    """Earlier schemas held Python's text for each value, so no reader of typing is needed."""
    op.add_column("decisions", sa.Column("number_value", sa.Double()))
    op.add_column("decisions", sa.Column("text_value", sa.Text()))
    op.add_column("decisions", sa.Column("flag_value", sa.Boolean()))
    connection = op.get_bind()
    corrections = sa.text(
        "SELECT id, field, value FROM decisions WHERE action = 'correct' AND value IS NOT NULL"
    )
    for number, field, text in connection.execute(corrections).all():
        value: str | float | bool
        if field in _FLAG_FIELDS:
            column, value = "flag_value", {"True": True, "False": False}[text]
        elif field.endswith(_NUMBER_ENDINGS):
            column, value = "number_value", float(text)
        else:
            column, value = "text_value", text
        statement = sa.text(f"UPDATE decisions SET {column} = :value WHERE id = :id")
        connection.execute(statement, {"value": value, "id": number})
    with op.batch_alter_table("decisions") as table:
        table.drop_column("value")


def _store_the_grouping() -> None:
    """The memberships keep their rows, by which an id passes from a withdrawn listing to another."""
    added = ("position", "layer")
    for name in added:
        op.add_column("memberships", sa.Column(name, sa.Integer()))
    op.execute('UPDATE memberships SET "position" = 0, layer = 0')
    with op.batch_alter_table("memberships") as table:
        for name in added:
            table.alter_column(name, nullable=False)
    op.create_table(
        "decision_targets",
        _key("decision_targets", "decision_id", "decisions"),
        sa.Column("side", sa.Integer(), autoincrement=False, nullable=False),
        _key("decision_targets", "listing_id", "listings"),
        sa.PrimaryKeyConstraint(
            "decision_id", "side", "listing_id", name=op.f("pk_decision_targets")
        ),
    )
    op.create_index(op.f("ix_decision_targets_listing_id"), "decision_targets", ["listing_id"])


def _store_judgements() -> None:
    """The next derivation records the values of the judgements that the log already holds."""
    op.create_table(
        "judged_values",
        _key("judged_values", "decision_id", "decisions"),
        sa.Column("side", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint(
            "decision_id", "side", "field", "digest", name=op.f("pk_judged_values")
        ),
    )
    with op.batch_alter_table("decisions") as table:
        table.drop_constraint(op.f("ck_decisions_action"), type_="check")
    op.execute("UPDATE decisions SET action = 'verify' WHERE action = 'check'")
    with op.batch_alter_table("decisions") as table:
        table.create_check_constraint(op.f("ck_decisions_action"), f"action IN {_ACTIONS}")
    _add_flag("matches", "accepted")
    _add_flag("specimens", "possible_repeat")
    op.add_column("specimens", sa.Column("unchecked", sa.Text()))


def _add_what_papers_need() -> None:
    _add_flag("imports", "from_paper")
    with op.batch_alter_table("specimens") as table:
        table.drop_constraint(op.f("ck_specimens_fc_type"), type_="check")
        table.create_check_constraint(op.f("ck_specimens_fc_type"), f"fc_type IN {_FC_TYPES}")
    _add_choice("load_definition", _LOAD_DEFINITIONS, "test_results", "fem_runs")
    _add_choice("length_between", ("tube_ends", "hinges"), "loading_conditions")


def _store_code_predictions() -> None:
    op.create_table(
        "code_inputs",
        _key("code_inputs", "specimen_id", "specimen_ids"),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("specimen_id", name=op.f("pk_code_inputs")),
    )
    op.create_table(
        "code_predictions",
        _key("code_predictions", "specimen_id", "code_inputs", "specimen_id"),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("predicted_kn", sa.Double(), nullable=False),
        sa.Column("in_scope", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("specimen_id", "model", name=op.f("pk_code_predictions")),
    )


def _add_choice(name: str, choices: tuple[str, ...], *table_names: str) -> None:
    """Add a field to the listings, and with its constraint to these derived tables."""
    op.add_column("listings", sa.Column(name, sa.Text()))
    for table_name in table_names:
        with op.batch_alter_table(table_name) as table:
            table.add_column(sa.Column(name, sa.Text()))
            table.create_check_constraint(op.f(f"ck_{table_name}_{name}"), f"{name} IN {choices}")


def _add_flag(table_name: str, name: str) -> None:
    """Add a column that is never blank, and is false in the rows that there are."""
    op.add_column(table_name, sa.Column(name, sa.Boolean()))
    op.execute(f"UPDATE {table_name} SET {name} = false")
    with op.batch_alter_table(table_name) as table:
        table.alter_column(name, nullable=False)


def _key(table: str, name: str, target: str, column: str = "id") -> sa.Column[int]:
    """Return a column of a primary key that holds an id of the table `target`."""
    link = sa.ForeignKey(f"{target}.{column}", name=op.f(f"fk_{table}_{name}"))
    return sa.Column(name, sa.Integer(), link, autoincrement=False, nullable=False)
