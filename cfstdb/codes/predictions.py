"""Every code's prediction for a table of tests, as `v_code_predictions` gives it."""

import numpy as np
import pandas as pd

from cfstdb.codes import CODES
from cfstdb.columns.members import Members


def predict_with_every_code(tests: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of v_code_predictions for these rows of v_tests.

    A code that gives no resistance for a test has no row for it.
    """
    members = Members.from_frame(tests)
    # A test in quarantine may have absurd values, and its finding says so already.
    with np.errstate(all="ignore"):
        assessments = [code.assess(members) for code in CODES.values()]
    predicted_kn = np.column_stack([each.predicted_kn for each in assessments])
    in_scope = np.column_stack([each.in_scope for each in assessments])
    test, code = is_predicted = np.nonzero(np.isfinite(predicted_kn))
    return pd.DataFrame(
        {
            "specimen_id": tests["specimen_id"].to_numpy(int)[test],
            "model": np.array(list(CODES))[code],
            "predicted_kn": predicted_kn[is_predicted],
            "ratio": tests["load_kn"].to_numpy(float)[test] / predicted_kn[is_predicted],
            # A code judges only sizes and strengths. None covers a stainless or a heated tube.
            "in_scope": in_scope[is_predicted] & (tests["ordinary"] != 0).to_numpy()[test],
        }
    )
