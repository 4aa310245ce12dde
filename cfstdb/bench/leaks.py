"""Refusing a task whose inputs give its target away, whatever its query calls them."""

from collections.abc import Sequence
from typing import cast

import sqlglot
from sqlglot import exp

from cfstdb.bench.query_probe import QueryProbe, without_semicolon
from cfstdb.columns.fields import MEASURES, Role, names_of
from cfstdb.db.database import Database
from cfstdb.errors import CfstError

_LOAD = "load_kn"
_RESULTS = frozenset(names_of(Role.RESULT))


def refuse_leaks(
    database: Database, task: str, query: str, inputs: Sequence[str], targets: Sequence[str]
) -> None:
    """Raise if an input follows from a target, or from a result of the test.

    The one result that may be an input is the load, in a task that designs a column for it.

    Args:
        task: Its name, for the message.
        inputs: Every column of `query` that a model is shown.
    """
    try:
        probe = QueryProbe(database, query, [*inputs, *targets])
    except (CfstError, sqlglot.errors.SqlglotError) as error:
        raise CfstError(
            f"The query of task {task} cannot be checked for inputs that give the target away. "
            "Write it as a plain SELECT."
        ) from error
    # A result counts by its name too, since one that is blank in every row moves nothing.
    results = probe.find_dependencies(_RESULTS)
    fields = {name: found | ({name} & _RESULTS) for name, found in results.items()}
    if not all(fields[target] for target in targets):
        for name, found in probe.find_dependencies(set(MEASURES) - _RESULTS).items():
            fields[name] |= found
    for target in targets:
        # A result is given away by any result, and a dimension by whatever is computed from it.
        is_result = bool(fields[target] & _RESULTS)
        for name in inputs:
            barred = fields[name] & (_RESULTS if is_result else _RESULTS - {_LOAD})
            if not is_result and fields[target] <= fields[name]:
                barred |= fields[target]
            if barred:
                source = ", ".join(sorted(barred))
                cause = "is a result of the test" if source == name else f"derives from {source}"
                raise CfstError(
                    f"Task {task} cannot have the input {name}: it {cause}, and so would give the "
                    f"target {target} away. Use only what is known before the test."
                )


def is_hidden_by_star(query: str, name: str) -> bool:
    """Return whether the query writes out a column `name` only after a * that may give another."""
    try:
        selected = cast(exp.Query, sqlglot.parse_one(without_semicolon(query))).selects
    except sqlglot.errors.SqlglotError:
        return False
    names = ["*" if column.is_star else column.alias_or_name.lower() for column in selected]
    return name.lower() in names and "*" in names[: names.index(name.lower())]
