"""Running a user's SQL, which may take minutes, without keeping writers waiting.

While SQLite reads a file, nobody can commit to it. Write-ahead logging would lift that, but the
file alone would then no longer be the whole database, and could not be read in a read-only folder.
So a statement that runs long starts again on a private copy.
"""

import sqlite3
import time
from collections.abc import Mapping
from typing import cast

import pandas as pd
from sqlalchemy import Connection, Engine, text
from sqlalchemy.exc import DBAPIError

from cfstdb.db.engines import sqlite_code, stop_when, temporary_engine
from cfstdb.db.frames import to_frame
from cfstdb.errors import CfstError

_LONGEST_LOCK_S = 3.0
"""Well under the time for which a writer waits."""


def run_query(reader: Engine, sql: str, params: Mapping[str, object] | None) -> pd.DataFrame:
    """Return the rows of one statement.

    Args:
        reader: An engine that cannot write.
        sql: The statement, as the user typed it.
        params: Values for its `:name` markers.
    """
    if not isinstance(params, Mapping | None):
        raise CfstError('Write markers as :name, and give params as a dict: {"name": value}.')
    is_file = reader.dialect.name == "sqlite" and reader.url.database is not None
    with reader.connect() as connection:
        if not is_file:
            return _rows(connection, sql, params)
        file = cast(sqlite3.Connection, connection.connection.driver_connection)
        deadline = time.monotonic() + _LONGEST_LOCK_S
        stop_when(file, lambda: time.monotonic() > deadline)
        try:
            return _rows(connection, sql, params)
        except DBAPIError as error:
            if sqlite_code(error) != "SQLITE_INTERRUPT" or time.monotonic() < deadline:
                raise
        connection.rollback()
        with temporary_engine(file.backup).connect() as copy:
            return _rows(copy, sql, params)


def _rows(connection: Connection, sql: str, params: Mapping[str, object] | None) -> pd.DataFrame:
    if params:
        if unfilled := [name for name in text(sql).compile().params if name not in params]:
            raise CfstError(f"The query has the marker :{unfilled[0]}. Give params a value for it.")
        result = connection.execute(text(sql), params)
    else:
        # Straight to the driver, so that a colon or percent sign means nothing special.
        result = connection.execution_options(no_parameters=True).exec_driver_sql(sql)
    if not result.returns_rows:
        raise CfstError("That statement returns no rows. Queries are read-only.")
    return to_frame(result)
