import pandas as pd
import pytest


@pytest.fixture
def extract(cli, tmp_path):
    """The draft of a file as text; `attrs["message"]` is what the command said."""

    def run(path, *options, input=None):
        draft = tmp_path / "draft.csv"
        message = cli("extract", path, "--to", draft, *options, input=input).stderr
        rows = pd.read_csv(draft, dtype=str, keep_default_na=False)
        rows.attrs["message"] = message
        return rows

    return run
