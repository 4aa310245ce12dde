"""The reproductions, run on the published files with smaller models than the `papers` suite's."""

import shutil

import numpy as np
import pandas as pd
import pytest
from filelock import FileLock
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.metrics import mean_absolute_percentage_error
from support import Cli

from cfstdb.analysis import conflicts
from cfstdb.bench.runs import Runs
from cfstdb.bench.tasks import built_in_tasks
from cfstdb.studies.ccfst_2023 import tables as ccfst_2023
from cfstdb.studies.cfdst_2024 import tables as cfdst_2024
from cfstdb.studies.scfst_2021 import simulations
from cfstdb.studies.scfst_2021 import tables as scfst_2021

SMALL_SUITE = f"""
variants = ["sweeps", "simulations", "conflicts"]
benchmarks = [
    {{ tasks = {list(ccfst_2023.SHEETS)}, protocols = ["paper"], models = {list(ccfst_2023.MODELS)} }},
    {{ tasks = {list(ccfst_2023.SHEETS)}, models = ["xgboost-2023"] }},
    {{ tasks = ["cfdst-design"], protocols = ["paper", "programme"], models = {list(cfdst_2024.MODELS)} }},
    {{ tasks = ["scfst"], protocols = ["paper"], models = {list(scfst_2021.FAMILIES)} }},
    {{ tasks = ["scfst"], protocols = ["programme", "larger"], models = ["gbrt"] }},
    {{ tasks = ["rcfst-concentric"], models = ["ec4"] }},
]
[models]
svr-2023.like = "ridge"
random-forest-2023.like = "ridge"
gbrt.settings.n_estimators = 10
random-forest.settings.n_estimators = 3
adaboost.settings.n_estimators = 3
[models.xgboost-2023]
like = "xgboost"
scaling = "unit"
settings = {{ n_estimators = 30, learning_rate = 0.3 }}
grid = {{ max_depth = [4] }}
"""  # noqa: E501
SMALL_SWEEPS = {"learning_rate": ((0.1, 0.5), {}), "n_estimators": ((2, 10), {})}
SMALL_SWEEPS["max_depth"] = ((2, 4, 8), {})


@pytest.fixture(scope="module")
def reproduced(published, shared_tmp_path):
    """The suite run and reported. Shared: change nothing in it."""
    folder = shared_tmp_path / "reproduced"
    cli = Cli(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scfst_2021, "SWEEPS", SMALL_SWEEPS)
        patch.setattr(simulations, "MODELS", ("gbrt",))
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                shutil.copytree(published.root, folder)
                (folder / "small.toml").write_text(SMALL_SUITE)
                cli("bench", "run", folder / "small.toml", "--jobs", 1)
                cli("bench", "report", "--jobs", 1)
        yield cli


def table(cli, name):
    (path,) = cli.root.glob(f"mlflow/artifacts/_reports/*/artifacts/tables/{name}.csv")
    return pd.read_csv(path)


def test_every_part_of_each_study_is_filled(reproduced):
    page = (reproduced.root / "reports/report.html").read_text("utf-8")
    studies = page[page.index('<section id="part-4">') : page.index('<section id="part-7">')]
    assert "No results yet" not in studies
    for name in ("2023-shap-eccentric", "2024-scatter-matrix", "2024-factors", "2021-sweeps"):
        assert f'id="figure-{name}"' in studies


def test_the_2023_data_are_the_studys_with_their_faults_counted(reproduced):
    concentric, eccentric = table(reproduced, "2023-data").itertuples()
    assert (concentric.usable, eccentric.usable, eccentric.copied_lengths) == (1305, 498, 31)
    assert concentric.diameter_r == pytest.approx(0.91, abs=0.005)  # As the study states.
    assert concentric.repeats == reproduced.value(
        "SELECT COUNT(*) - COUNT(DISTINCT specimen_id) FROM v_listings WHERE sheet = 'C_CFST_NM'"
    )
    counts = table(reproduced, "2023-leakage")["n"]
    assert counts[0] == counts[1] + counts[2] == 5 * 261


def test_shap_values_add_up_to_the_stored_predictions_in_kn(reproduced):
    runs, task = Runs(reproduced.workspace), ccfst_2023.ECCENTRIC
    totals = ccfst_2023.shap_values(runs, task).sum(axis=1)
    predicted = runs.get(task, "xgboost-2023", "paper").predictions.query("fold == 0")["predicted"]
    assert np.ptp(predicted - totals) < 0.1  # They differ by the constant base value alone.


def test_the_2024_indicators_follow_the_studys_table_4():
    doubled = pd.DataFrame({"observed": [1.0, 2, 3], "predicted": [2.0, 4, 6]})
    rmse = (14 / 3) ** 0.5
    assert list(cfdst_2024.indicators(doubled)) == pytest.approx([1, rmse, rmse / 4, rmse / 8])


def test_the_published_2024_figures_meet_our_rows_and_agree_with_themselves(reproduced):
    rows = table(reproduced, "2024-indicators")
    rho = rows["rrmse_published"] / (1 + rows["r2_published"] ** 0.5)
    assert list(rho) == pytest.approx(list(rows["rho_published"]), abs=0.0011)
    tested = rows.query("model == 'MLS-SVR' and held_out")
    assert list(tested["r2_published"]) == [0.966, 0.906, 0.965, 0.866]
    assert rows["r2"].between(rows["min"], rows["max"]).all()


def test_a_point_of_a_sweep_is_scikit_learns_model_with_that_setting(reproduced):
    options = ["--task", "scfst", "--protocol", "paper", "--model", "gbrt"]
    held_out = pd.DataFrame(reproduced.rows("bench", "predictions", *options)).query("fold == 1")
    task = built_in_tasks()["scfst"]
    rows = pd.DataFrame(reproduced.query(task.query)).sort_values("specimen_key")
    is_held_out, inputs = rows["specimen_key"].isin(held_out["specimen_key"]), list(task.inputs)
    training, tests = rows[~is_held_out], rows[is_held_out & (rows["origin"] == "test")]
    gbrt = GradientBoostingRegressor(n_estimators=2, learning_rate=0.1, max_depth=4, random_state=0)
    predicted = gbrt.fit(training[inputs], training["load_kn"]).predict(tests[inputs])

    swept = scfst_2021.sweep_scores(Runs(reproduced.workspace))
    mape = swept.set_index(["setting", "value", "origin", "fold"])["mape"]
    assert mape["n_estimators", 2, "test", 1] == pytest.approx(
        100 * mean_absolute_percentage_error(tests["load_kn"], predicted)
    )


def test_an_unchanged_suite_makes_no_variant_again(reproduced):
    def stamps():
        return {path: path.stat().st_mtime_ns for path in reproduced.root.rglob("*.parquet")}

    before = stamps()
    again = reproduced("bench", "run", reproduced.root / "small.toml", "--jobs", 1)
    assert "0 new" in again.stderr
    assert before and stamps() == before


def test_simulations_are_all_that_differs_between_the_paired_training_sets(reproduced):
    stored = Runs(reproduced.workspace)
    variants = simulations.plan_variants(stored, stored.current(["scfst"]))
    runs = [variant.changed for variant in variants]
    assert len(runs) == 6
    for alone, both in zip(runs[::2], runs[1::2], strict=True):
        rows = alone.source.rows
        is_run = (rows["origin"] == "fem").to_numpy()
        for split, tests, mixed in zip(
            alone.partition.splits, alone.training, both.training, strict=True
        ):
            assert not (is_run & (tests | split.held_out)).any()
            assert (mixed == tests | is_run).all()
            assert not (mixed & split.held_out).any()
            if alone.partition.protocol == "programme":
                assert set(rows["programme"][mixed]).isdisjoint(rows["programme"][split.held_out])
    for every, few in zip(runs[0].training, runs[2].training, strict=True):
        assert simulations.FEW_TESTS <= few.sum() < every.sum()


def test_rereading_converts_from_the_reported_number():
    rows = pd.DataFrame(
        {
            "specimen_key": ["a", "b", "c"],
            "fc_mpa": 37.0,
            "fc_type": ["cube_150", "cylinder_150", "cube_150"],
            "fc_cyl_mpa": [30.0, 37.0, 30.0],
        }
    )
    swapped = conflicts.replace_fc_types(rows, {"a": "cylinder_150", "b": "cube_150"})
    assert list(swapped["fc_cyl_mpa"]) == [37, 30, 30]  # C30/37 in EN 1992-1-1.


def test_rereading_moves_a_code_only_on_the_disputed_tests(reproduced):
    (moved,) = table(reproduced, "conflicts").itertuples()
    assert moved.disputed_n == reproduced.value(
        "SELECT COUNT(*) FROM v_rcfst_concentric WHERE specimen_id IN "
        "(SELECT specimen_id FROM v_conflicts WHERE is_open = 1 AND field = 'fc_mpa')"
    )
    assert moved.change * moved.n == pytest.approx(moved.disputed_change * moved.disputed_n)
    # Most were curated as cubes. As cylinders they are stronger, so test / code falls.
    assert moved.disputed_ratio_after < moved.disputed_ratio_before
