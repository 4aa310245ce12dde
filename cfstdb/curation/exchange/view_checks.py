"""Checking an archive's views against v_specimens, which alone is covered by the content hash."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from sqlalchemy import Connection, text

from cfstdb.db import frames
from cfstdb.db.snapshots import CALCULATED, calculated_columns, views_engine
from cfstdb.db.views import VIEWS

Views = Mapping[str, pd.DataFrame]
_KEY = "specimen_key"
_RULE_CAME_WITH = dict.fromkeys(("v_external", "v_scfst", "v_cfsst"), "possible_repeat")
"""The views whose rule has changed, each with a column that only later archives have."""


def contradictions(views: Views) -> Iterator[tuple[str, str]]:
    """Yield each row of a view that is not its specimen's row. No version writes one."""
    specimens = {row[_KEY]: row for row in frames.records(views["v_specimens"])}
    for view, rows in views.items():
        for row in frames.records(rows) if _KEY in rows else ():
            if (specimen := specimens.get(row[_KEY])) is None:
                yield f"{view} {row[_KEY]}", "is not in v_specimens"
            elif names := [name for name in specimen if row.get(name) != specimen[name]]:
                yield f"{view} {row[_KEY]}", f"differs from v_specimens in {' and '.join(names)}"


def differences_from_rules(connection: Connection, views: Views) -> Iterator[tuple[str, str]]:
    """Yield where this version would calculate other values, or choose other rows for a view."""
    specimens = views["v_specimens"]
    calculated = calculated_columns(specimens)
    for name in specimens.columns.intersection(CALCULATED):
        is_same = np.isclose(specimens[name].astype(float), calculated[name], equal_nan=True)
        for key in specimens[_KEY][~is_same]:
            yield f"v_specimens {key}", f"has a {name} that its measurements do not give"

    with views_engine(connection, views).connect() as archived:
        for view, rows in views.items():
            if _can_be_chosen_again(view, specimens):
                chosen = frames.read(archived, text(VIEWS[view].sql))[_KEY]
                surplus = rows[_KEY].value_counts().sub(chosen.value_counts(), fill_value=0)
                for key, count in surplus[surplus != 0].items():
                    fault = "is one row too many" if count > 0 else "is missing"
                    yield f"{view} {key}", f"{fault}, by this version's rule for the view"


def _can_be_chosen_again(view: str, specimens: pd.DataFrame) -> bool:
    """Return True for a view that selects among `specimens` by the rule that it has today.

    The other views read tables, which an archive does not hold.
    """
    is_selection = view in VIEWS and VIEWS[view].sql.lstrip().startswith("SELECT * FROM v_")
    return is_selection and _RULE_CAME_WITH.get(view, _KEY) in specimens
