"""The fibre beam-column analysis: columns in, peak loads and curves out."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar

import numpy as np

from cfstdb.columns.fields import Section
from cfstdb.columns.members import Members
from cfstdb.fem.fibre.elements import BeamColumns, is_symmetric
from cfstdb.fem.fibre.laws import LAWS, Laws
from cfstdb.fem.fibre.paths import trace_paths
from cfstdb.fem.fibre.sections import FibreSection
from cfstdb.fem.interface import Outcome, Run, Solver

VERSION = "2"
"""The version of the solver.

Raise it with any change that alters results: stored runs are reused by it.
"""


@dataclass(frozen=True)
class FibreSolver(Solver):
    """Columns of any slenderness and eccentricity, with uniaxial laws in layers of fibres."""

    laws: Laws = LAWS["physical"]
    bow_ratio: float = 0.001
    """Amplitude of the initial half-sine bow, over the effective length."""
    elements: int = 4
    """Elements along the column."""
    layers: int = 16
    """Layers of fibres through the core, and through each tube."""
    step_tolerance: float = 0.01
    """How far a step's load should stray from its tangent, over the peak load."""
    strain_limit: float = 0.02
    """The compressive strain at which an analysis stops."""

    name: ClassVar = "fibre"
    sections: ClassVar = (
        Section.CIRCULAR,
        Section.RECTANGULAR,
        Section.STIRRUP_RECTANGULAR,
        Section.DOUBLE_SKIN,
    )
    batch_size: ClassVar = 1000  # so that the arrays fit in the processor's cache

    def settings(self) -> dict[str, Any]:
        return asdict(self)

    def details(self) -> dict[str, str]:
        laws = self.laws
        is_confined = bool(laws.round_hoop_ratio or laws.box_hoop_ratio or laws.stirrup_efficiency)
        concrete = "Equation 1" + ", confined" * is_confined
        steel = "Equation 2" + ", with hoop stress" * is_confined
        return {
            "solver": "cfstdb",
            "solver_version": VERSION,
            "elements": f"{self.elements} force-based elements, {self.layers} fibre layers",
            "concrete_law": concrete + ", with size effect" * laws.size_effect,
            "steel_law": steel + ", with local buckling" * laws.local_buckling,
        }

    def _analyse(self, members: Members) -> list[Run]:
        """Analyse each column in the plane in which it fails.

        A concentric rectangle bends about its weak axis. So does one loaded off its strong axis, if
        it buckles sideways under a smaller load.
        """
        is_concentric = members.eccentricity_mm == 0
        runs = self.solve_in_plane(members.about_weak_axis(is_concentric))
        (deep,) = np.nonzero(~is_concentric & (members.depth_mm > members.width_mm))
        centred = np.zeros(len(deep))
        sideways = replace(members[deep], e_top_mm=centred, e_bottom_mm=centred).about_weak_axis()
        for place, run in zip(deep, self.solve_in_plane(sideways), strict=True):
            if not run.converged or run.load_kn < runs[place].load_kn:
                runs[place] = replace(run, sideways=True)
        return runs

    def solve_in_plane(self, members: Members) -> list[Run]:
        """Analyse each of `members` in the plane of its depth alone."""
        runs: dict[int, Run] = {}
        # Symmetric columns need only half their sections.
        kinds = is_symmetric(members)
        for kind in np.unique(kinds):
            (places,) = np.nonzero(kinds == kind)
            for batch in np.array_split(places, math.ceil(len(places) / self.batch_size)):
                runs.update(zip(batch.tolist(), self._solve_batch(members[batch]), strict=True))
        return [runs[place] for place in range(len(members))]

    def _solve_batch(self, members: Members) -> Iterator[Run]:
        section = FibreSection.of(members, self.laws, self.layers)
        columns = BeamColumns.of(members, section, self.elements, self.bow_ratio)
        paths = trace_paths(columns, self.step_tolerance, self.strain_limit)
        for path, squash_n, depth_mm in zip(
            paths, columns.squash_load_n, members.depth_mm, strict=True
        ):
            loads, strains, deflections = path.T
            outcome = Outcome.of(loads, strains, self.strain_limit)
            yield Run(outcome, loads * (squash_n / 1000), strains, deflections * (depth_mm / 2))
