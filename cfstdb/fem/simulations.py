"""Running a solver on a table of columns, and the form in which its runs are stored."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cfstdb.columns.fields import INPUTS
from cfstdb.columns.members import Members
from cfstdb.common.parallel import parallel_map
from cfstdb.fem.interface import Interruption, Outcome, Refusal, Run, Solver

_CURVE_ARRAYS = ("loads_kn", "strains", "deflections_mm", "core_loads_kn")
_HASH_DIGITS = 24
# Stored runs are found by these attributes of their members, so they may not be reordered.
_HASHED = (
    *("is_circular", "fc_cyl_mpa", "fc_cube_mpa", "width_mm", "depth_mm", "thickness_mm"),
    *("length_mm", "fy_mpa", "e_top_mm", "e_bottom_mm"),
    *("inner_diameter_mm", "inner_thickness_mm", "inner_fy_mpa", "stirrup_ratio"),
    *("corner_radius_mm", "effective_length_factor"),
)


class Simulations:
    """Columns, and the runs that one solver has made of them so far."""

    def __init__(self, columns: pd.DataFrame, solver: Solver) -> None:
        """Take `columns` with the inputs and `label`; tests add `specimen_key` and `test_kn`."""
        self.solver = solver
        self.members = Members.from_frame(columns)
        self.refusals = solver.refusals(self.members)
        columns = columns.filter(items=["label", *INPUTS, "specimen_key", "test_kn"])
        self.columns = columns.assign(length_mm=self.members.length_mm).reset_index(drop=True)
        self._details = solver.details()
        self._hashes = self._run_hashes()
        self._runs: dict[str, Run] = {}

    @property
    def hashes(self) -> set[str]:
        """The hashes under which stored runs of these columns would be found."""
        return set(self._hashes.values())

    @property
    def labels(self) -> list[str]:
        """A name for each column: its own label, or else its row number."""
        return [
            label if isinstance(label, str) else f"Column {number}"
            for number, label in enumerate(self.columns["label"], start=1)
        ]

    @property
    def runs(self) -> dict[int, Run]:
        """The run of each column that has one, by the column's place."""
        return {place: self._runs[key] for place, key in self._hashes.items() if key in self._runs}

    def reuse(self, curves: Mapping[str, Mapping[str, Any]]) -> None:
        """Take these stored curves, by hash, in place of solving their columns."""
        self._runs.update({key: _deserialise_run(curve) for key, curve in curves.items()})

    def solve(self, *, jobs: int | None = None, scheduler: str | None = None) -> None:
        """Solve what has no run yet, in `jobs` processes or on the Dask cluster at `scheduler`."""
        unsolved = {key: place for place, key in self._hashes.items() if key not in self._runs}
        keys, places = list(unsolved), np.fromiter(unsolved.values(), np.intp)
        starts = range(0, len(places), self.solver.batch_size)
        batches = [self.members[places[start : start + starts.step]] for start in starts]
        for number, solved in parallel_map(
            self.solver.solve, batches, label="Solving", jobs=jobs, scheduler=scheduler
        ):
            for offset, run in enumerate(solved, start=starts[number]):
                # Through the stored form, so that a run reads the same whether it is new or held.
                self._runs[keys[offset]] = replace(
                    _deserialise_run(_serialise_run(run)), vtk=run.vtk
                )

    def table(self) -> pd.DataFrame:
        """Return one row per solved or refused column, without the inputs that no column has."""
        inputs = self.columns.filter(items=["label", *INPUTS, "test_kn"])
        rows = {place: _result_row(run) for place, run in self.runs.items()}
        rows |= {place: _refusal_row(why) for place, why in enumerate(self.refusals) if why}
        results = pd.DataFrame(list(rows.values()), index=list(rows))
        return inputs.dropna(axis="columns", how="all").join(results, how="inner")

    def records(self, collection: str) -> pd.DataFrame:
        """Return the runs as they are stored: fields, `run_hash`, `settings` and `curve`."""
        runs = self.runs
        columns = self.columns.loc[list(runs)].reset_index(drop=True)
        return columns.rename(columns={"specimen_key": "modelled_listing_key"}).assign(
            source=f"{self.solver.name.capitalize()} simulations ({collection})",
            # An interrupted run has a hash of its own, so that its column is tried again.
            run_hash=[
                self._hashes[place] + (run.interruption or "") for place, run in runs.items()
            ],
            load_kn=[run.load_kn for run in runs.values()],
            converged=[run.converged for run in runs.values()],
            curve=pd.Series(map(_serialise_run, runs.values()), dtype=object),
            settings=pd.Series([self.solver.settings()] * len(runs), dtype=object),
            **self._details,
        )

    def _run_hashes(self) -> dict[int, str]:
        """Return the hash of each column that is not refused, by its place.

        It is equal for runs of the same column, by the same method, that model the same test.
        """
        # The members have every default filled in, and the strengths that fc_type leads to.
        table = np.column_stack([getattr(self.members, name) for name in _HASHED])
        inputs = (table.round(8) + 0.0).tolist()  # adding 0.0 turns -0.0 into it
        method = [self._details["solver_version"], self.solver.settings()]
        tests = self.columns.get("specimen_key", [None] * len(self.columns))
        return {
            place: hashlib.sha256(json.dumps([method, *column]).encode()).hexdigest()[:_HASH_DIGITS]
            for place, column in enumerate(zip(inputs, tests, strict=True))
            if not self.refusals[place]
        }


def _serialise_run(run: Run) -> dict[str, object]:
    curve: dict[str, object] = {"outcome": run.outcome.value, "sideways": run.sideways}
    for name in _CURVE_ARRAYS:
        if (values := getattr(run, name)) is not None:
            curve[name] = [float(f"{value:.5g}") for value in values]
    return curve | ({"interruption": run.interruption.value} if run.interruption else {})


def _deserialise_run(curve: Mapping[str, Any]) -> Run:
    arrays: dict[str, Any] = {
        name: np.array(curve[name]) for name in _CURVE_ARRAYS if name in curve
    }
    interruption = Interruption(curve["interruption"]) if "interruption" in curve else None
    outcome = Outcome(curve["outcome"])
    return Run(outcome, sideways=curve["sideways"], interruption=interruption, **arrays)


def _result_row(run: Run) -> dict[str, object]:
    at_peak = {"strain": run.strains[run.peak], "deflection_mm": run.deflections_mm[run.peak]}
    if run.core_loads_kn is not None:
        core_kn = run.core_loads_kn[run.peak]
        at_peak |= {"core_kn": core_kn, "tube_kn": float(f"{run.tube_load_kn:.5g}")}
    return {
        "load_kn": run.load_kn,
        "outcome": run.outcome.value + ", sideways" * run.sideways,
        **(at_peak if run.converged else dict.fromkeys(at_peak, np.nan)),
        **({"reason": run.interruption.value} if run.interruption else {}),
    }


def _refusal_row(refusal: Refusal) -> dict[str, object]:
    return {"load_kn": np.nan, "outcome": "refused", "reason": refusal.value}
