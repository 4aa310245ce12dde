"""The solid solver against real stubs, the 14 ABAQUS runs and finer meshes: docs/solid.md.

cfstdb seed
python benchmarks/validate_solid.py CURVES.json [PART ...]

The parts are study, stubs, eighths and meshes. The default is all: half an hour of CPU time.
CURVES.json keeps the curves of all but the last, so that a second run solves only what is new.
"""

import json
import os
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, cross_val_predict

from cfstdb.codes import CODES
from cfstdb.columns.members import Members
from cfstdb.db.database import Database
from cfstdb.fem.fibre.laws import LAWS
from cfstdb.fem.simulations import Simulations
from cfstdb.fem.solver import FibreSolver, SolidSolver
from cfstdb.models.fibre import Fibre
from cfstdb.workspace import Workspace

TASKS = tomllib.loads(Path(__file__).with_name("solid.toml").read_text())["tasks"]
BOX = {"section": "rectangular", "width_mm": 200, "depth_mm": 200, "thickness_mm": 4}
STUBS = {
    "square": BOX,
    "circle": {"section": "circular", "diameter_mm": 200, "thickness_mm": 4},
    "thin square, fc 100": BOX | {"thickness_mm": 2, "fc_mpa": 100},
    "2 to 1, with ties": BOX | {"width_mm": 400, "stirrup_ratio": 0.01},
}
SLICE = SolidSolver(time_limit_s=3600)
COARSE, MEDIUM = (replace(SLICE, extent="eighth", elements=count) for count in (2, 4))
# The finest slice stops soon after the peak.
MESHES = (SLICE, replace(SLICE, elements=12, strain_limit=0.007), COARSE, MEDIUM)
EIGHTHS_PER_TASK = 5


def print_table(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(3).to_string()}", flush=True)


def solve_cached(columns: pd.DataFrame, kept: Path, solver: SolidSolver = SLICE) -> pd.DataFrame:
    """Return the results of `simulate`, reusing and adding to the curves in the file `kept`.

    Replicate tests share a run, as their keys are left out.
    """
    curves = json.loads(kept.read_text()) if kept.exists() else {}
    simulations = Simulations(columns.drop(columns="specimen_key"), solver)
    simulations.reuse(curves)
    try:
        simulations.solve(jobs=1)
    finally:
        records = simulations.records("validation")
        kept.write_text(json.dumps(curves | records.set_index("run_hash")["curve"].to_dict()))
    return simulations.table()


def score_stubs(database: Database, kept: Path) -> None:
    for name, task in TASKS.items():
        tests = database.query(task["query"]).sort_values("specimen_key", ignore_index=True)
        members, runs = Members.from_frame(tests), solve_cached(tests, kept)
        predicted_kn = {
            "solid": runs["load_kn"],
            "fibre, held out": cross_val_predict(
                Fibre(), tests, tests["load_kn"], groups=tests["programme"], cv=GroupKFold(5)
            ),
            "ec4": CODES["ec4"].resistance_kn(members),
            "squash load": members.squash_load_n / 1000,
        }
        ratios = pd.DataFrame(predicted_kn).rdiv(tests["load_kn"], axis=0)
        scores = {
            "count": ratios.count(),
            "mean": ratios.mean(),
            "CoV": ratios.std() / ratios.mean(),
        }
        print_table(f"{name}: test / predicted of {len(tests)} tests", pd.DataFrame(scores))
        print(runs["outcome"].value_counts().to_dict())
        walls = pd.cut(tests["wall_slenderness"], [0, 30, 80, np.inf])
        print_table(
            "By D/t or B/t", ratios["solid"].groupby(walls, observed=True).agg(["count", "mean"])
        )


def score_eighths(database: Database, kept: Path) -> None:
    """Print the loads of eighths beside those of slices, for a random sample of real stubs."""
    # Ordering by a hash of the key draws a sample that stays put when other tests come and go.
    samples = {
        name: database.query(task["query"])
        .sort_values("specimen_key", key=lambda keys: pd.util.hash_pandas_object(keys, index=False))
        .head(EIGHTHS_PER_TASK)
        for name, task in TASKS.items()
    }
    for name, rows in samples.items():
        rows = rows.reset_index(drop=True)
        slices, eighths, finer = (
            solve_cached(rows, kept, solver) for solver in (SLICE, COARSE, MEDIUM)
        )
        table = rows[["wall_slenderness"]].assign(
            outcome=eighths["outcome"],
            over_finer=eighths["load_kn"] / finer["load_kn"],
            over_slice=eighths["load_kn"] / slices["load_kn"],
            over_given=eighths["load_kn"] / rows["load_kn"],
        )
        print_table(f"Eighths of {name}", table)
        print(f"Mean error {(table['over_given'] - 1).abs().mean():.1%}", flush=True)


def score_study(database: Database, kept: Path) -> None:
    runs = database.query("SELECT * FROM v_fem_runs WHERE collection = 'scfst-2021'")
    runs = runs.sort_values("label", key=pd.to_numeric, ignore_index=True)
    members = Members.from_frame(runs)
    as_in_study = runs.assign(fc_mpa=0.4 * members.fc_cube_mpa ** (7 / 6), fc_type="cylinder_150")
    predicted_kn = {
        "solid": solve_cached(runs, kept)["load_kn"],
        "solid, eighth": solve_cached(runs, kept, COARSE)["load_kn"],
        "solid, fc = 0.4·fcu^(7/6)": solve_cached(as_in_study, kept)["load_kn"],
        **{
            f"fibre, {name}": FibreSolver(laws).peak_loads_kn(members)
            for name, laws in LAWS.items()
        },
    }
    percent = 100 * (pd.DataFrame(predicted_kn).div(runs["load_kn"], axis=0) - 1)
    percent.index = runs["label"]
    percent.loc["mean error"] = percent.abs().mean()
    print_table("Against the ABAQUS runs, in %", percent.round(1))


def compare_meshes() -> None:
    for name, stub in STUBS.items():
        column = {"length_mm": 600, "fy_mpa": 350, "fc_mpa": 40} | stub
        members, rows = Members.from_frame(pd.DataFrame([column])), {}
        for solver in MESHES:
            started_s = cpu_time_s()
            (run,) = solver.solve(members)
            took_s = cpu_time_s() - started_s
            rows[solver.extent, solver.elements] = {"kN": run.load_kn, "CPU s": took_s}
        print_table(name, pd.DataFrame(rows).T)


def cpu_time_s() -> float:
    """Return the CPU time of this process and of the engines that it has run."""
    return sum(os.times()[:4])


if __name__ == "__main__":
    curves_path, *parts = sys.argv[1:]
    scores = {"study": score_study, "stubs": score_stubs, "eighths": score_eighths}
    for part, score in scores.items():
        if part in parts or not parts:
            score(Database.open(Workspace.locate()), Path(curves_path))
    if "meshes" in parts or not parts:
        compare_meshes()
