"""A user's SQL condition, made as strict on SQLite as it is on PostgreSQL.

SQLite takes a misspelt "name" for text, and `400 < L < 450` for `(400 < L) < 450`. Both are then
true of every row.
"""

import sqlglot
from sqlglot import TokenType, exp

from cfstdb.db.database import Database
from cfstdb.errors import CfstError

_COMPARISONS = (exp.LT, exp.LTE, exp.GT, exp.GTE, exp.EQ, exp.NEQ)


def specimens_where(database: Database, condition: str) -> set[int]:
    """Return the ids of the rows of v_specimens that meet a condition. It cannot write."""
    try:
        # A release is read from SQLite, whatever holds it.
        if database.release is not None or database.url.get_backend_name() == "sqlite":
            condition = _strict_on_sqlite(condition)
        # The line break ends any comment in the condition.
        rows = database.query(f"SELECT specimen_id FROM v_specimens WHERE ({condition}\n)")
    except CfstError as error:
        raise CfstError(
            f"{str(error).rstrip('.')}. "
            "--where takes a condition on v_specimens, like \"label LIKE 'C%'\"."
        ) from error
    return set(rows["specimen_id"])


def _strict_on_sqlite(condition: str) -> str:
    """Return the condition with its quoted names in backticks, which can only be names.

    Raises:
        CfstError: It chains comparisons.
    """
    try:
        tokens, tree = sqlglot.tokenize(condition, "sqlite"), sqlglot.parse_one(condition, "sqlite")
    except sqlglot.errors.SqlglotError as error:
        raise CfstError(f"That is no SQL condition ({str(error).splitlines()[0]})") from error
    for comparison in tree.find_all(*_COMPARISONS):
        if any(isinstance(side, _COMPARISONS) for side in comparison.iter_expressions()):
            raise CfstError("SQL cannot chain comparisons: join them with AND, or use BETWEEN")
    for token in reversed(tokens):
        if token.token_type is TokenType.IDENTIFIER:
            name = token.text.replace("`", "``")
            condition = f"{condition[: token.start]}`{name}`{condition[token.end + 1 :]}"
    return condition
