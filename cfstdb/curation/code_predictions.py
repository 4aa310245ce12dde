"""Keeping the stored predictions of the design codes in step with the tests.

Each test has a digest of all that its predictions follow from, so only those of a new or changed
test are calculated. The load is not part of it: the view works out the ratio.
"""

import hashlib
from collections.abc import Collection

import numpy as np
import pandas as pd
from sqlalchemy import Connection, select, text

from cfstdb.columns.fields import INPUTS, MEASURES
from cfstdb.columns.members import ORDINARY_BY_DEFAULT, Members
from cfstdb.curation.selection import rows_with_ids
from cfstdb.db import frames, tables
from cfstdb.db.rule_versions import installed_rules_hash

_READ = dict.fromkeys(("specimen_id", *INPUTS, *MEASURES, *ORDINARY_BY_DEFAULT, "ordinary"))
_TESTS = f"SELECT {', '.join(_READ)} FROM v_tests"
_DIGEST_BYTES = 8


def update_code_predictions(
    connection: Connection, specimen_ids: Collection[int] | None = None
) -> None:
    """Bring the predictions of these specimens, or of all, up to date with the derived tables."""
    stored = select(tables.code_inputs)
    if specimen_ids is None:
        tests = frames.read(connection, text(_TESTS))
    else:
        tests = rows_with_ids(connection, f"{_TESTS} WHERE specimen_id IN :ids", specimen_ids)
        stored = stored.where(frames.is_among(tables.code_inputs.c.specimen_id, specimen_ids))
    held = set(map(tuple, connection.execute(stored)))
    wanted = list(zip(tests["specimen_id"].tolist(), _input_digests(tests), strict=True))

    if outdated := [specimen_id for specimen_id, _ in held.difference(wanted)]:
        for table in (tables.code_predictions, tables.code_inputs):
            connection.execute(table.delete().where(frames.is_among(table.c.specimen_id, outdated)))
    is_new = [row not in held for row in wanted]
    if any(is_new):
        from cfstdb.codes.predictions import predict_with_every_code  # Most decisions need no code.

        digests = pd.DataFrame(wanted, columns=["specimen_id", "digest"])
        frames.insert(connection, tables.code_inputs, digests[is_new])
        frames.insert(connection, tables.code_predictions, predict_with_every_code(tests[is_new]))


def _input_digests(tests: pd.DataFrame) -> list[str]:
    """Return, for each test, a digest of the installed rules and of all that a code can read."""
    arrays = [*vars(Members.from_frame(tests)).values(), tests["ordinary"].to_numpy(float)]
    rules = installed_rules_hash().encode()
    return [
        hashlib.blake2b(rules + row.tobytes(), digest_size=_DIGEST_BYTES).hexdigest()
        for row in np.column_stack(arrays)
    ]
