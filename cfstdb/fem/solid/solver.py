"""The solid analysis of concentric stubs: write a deck, run OOFEM, read the curve."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

import numpy as np

from cfstdb.columns.fields import Section
from cfstdb.columns.members import Members
from cfstdb.columns.sections import Flags
from cfstdb.errors import CfstError
from cfstdb.fem.interface import Interruption, Outcome, Refusal, Run, Solver
from cfstdb.fem.solid import laws
from cfstdb.fem.solid.deck import deck_text, strain_steps
from cfstdb.fem.solid.engine import Engine
from cfstdb.fem.solid.results import Steps, vtk_of_step
from cfstdb.fem.solid.stub import Extent, Stub

VERSION = "2"
"""The version of the decks.

Raise it with any change that alters results: stored runs are reused by it.
"""

# A stub is at most this many sides high. The study's flattest are three long sides, or nine short.
_STUB_SHORT_SIDES, _STUB_LONG_SIDES, _FLAT_STUB_SHORT_SIDES = 4, 3, 9
_DEFAULT_ELEMENTS = {Extent.SLICE: 4, Extent.EIGHTH: 2}
_MOST_ELEMENTS_IN_EIGHTH = 10  # a finer one needs hours


@dataclass(frozen=True)
class SolidSolver(Solver):
    """Concentric stubs in bricks of damage-plastic concrete and steel, with ties as bars."""

    extent: str = Extent.SLICE
    """`slice` for one layer of bricks, or `eighth` for half the height, with contact."""
    elements: int | None = None
    """Bricks across half the short side, or along the radius: by default 4, or 2 in an eighth."""
    strain_limit: float = 0.02
    """The shortening, over the height, at which an analysis stops."""
    time_limit_s: float = 600
    """How long the engine may take over one column."""
    keeps_vtk: bool = False
    """Whether a run keeps its stresses and displacements at the peak, as `Run.vtk`."""

    name: ClassVar = "solid"
    sections: ClassVar = (Section.CIRCULAR, Section.RECTANGULAR, Section.STIRRUP_RECTANGULAR)
    batch_size: ClassVar = 1

    def __post_init__(self) -> None:
        if self.extent not in tuple(Extent):
            raise CfstError(f"The extent must be {' or '.join(Extent)}, not {self.extent!r}.")
        if self.extent == Extent.EIGHTH and self._elements > _MOST_ELEMENTS_IN_EIGHTH:
            raise CfstError(
                f"An eighth takes at most {_MOST_ELEMENTS_IN_EIGHTH} elements across half its "
                "short side. Give fewer, or use a slice."
            )

    @property
    def scope(self) -> str:
        return (
            "The solid solver takes ordinary, concentric circular and rectangular stubs, with or "
            f"without stirrups, whose effective length is at most {_STUB_SHORT_SIDES} diameters or "
            f"short sides (or {_STUB_LONG_SIDES} long sides, up to {_FLAT_STUB_SHORT_SIDES} short "
            "ones). The fibre solver takes slender, eccentric and double-skin columns."
        )

    def settings(self) -> dict[str, Any]:
        return {
            "extent": str(self.extent),
            "elements": self._elements,
            "strain_limit": self.strain_limit,
        }

    def details(self) -> dict[str, str]:
        wall = "bonded wall" if self.extent == Extent.SLICE else "20-node wall with contact"
        return {
            "solver": "OOFEM",
            "solver_version": f"{Engine.find().version} (cfstdb deck {VERSION})",
            "elements": f"{self.extent.capitalize()} of 8-node bricks, {self._elements} across "
            f"half the short side, {wall}; ties as bars",
            "concrete_law": laws.CONCRETE_LAW,
            "steel_law": laws.STEEL_LAW,
        }

    def mesh(self, column: Members) -> Stub:
        """Return the nodes and elements of one `column`."""
        return Stub(column, Extent(self.extent), self._elements)

    def deck(self, column: Members) -> str:
        """Return OOFEM's input file for one `column`."""
        strains = strain_steps(self.strain_limit)
        return deck_text(self.mesh(column), strains, exports_vtk=self.keeps_vtk)

    @property
    def _elements(self) -> int:
        return self.elements or _DEFAULT_ELEMENTS[Extent(self.extent)]

    def _limits(self, members: Members) -> dict[Refusal, Flags]:
        short_mm, long_mm = np.sort([members.width_mm, members.depth_mm], axis=0)
        longest_mm = np.clip(
            _STUB_LONG_SIDES * long_mm,
            _STUB_SHORT_SIDES * short_mm,
            _FLAT_STUB_SHORT_SIDES * short_mm,
        )
        return {
            Refusal.ECCENTRIC: members.eccentricity_mm > 0,
            Refusal.SLENDER: members.effective_length_mm > longest_mm,
        }

    def _analyse(self, members: Members) -> list[Run]:
        engine = Engine.find()
        return [
            self._solve_column(engine, members[place : place + 1]) for place in range(len(members))
        ]

    def _solve_column(self, engine: Engine, column: Members) -> Run:
        with TemporaryDirectory(prefix="cfstdb-") as name:
            folder = Path(name)
            read = partial(Steps.read, self.mesh(column), folder)
            text = self.deck(column)
            interruption = engine.run(text, folder, self.time_limit_s, lambda: read().is_finished)
            steps = read()
            strains = strain_steps(self.strain_limit)[: len(steps.loads_kn)]
            if not (interruption or steps.is_finished or strains.any()):
                interruption = Interruption.CRASH  # it ended before its first step
            outcome = Outcome.of(steps.loads_kn, strains, self.strain_limit)
            # How far an interrupted run came depends on the machine, so its peak never counts.
            outcome = Outcome.NOT_CONVERGED if interruption else outcome
            has_vtk = self.keeps_vtk and outcome != Outcome.NOT_CONVERGED
            return Run(
                outcome,
                steps.loads_kn,
                strains,
                steps.wall_moves_mm,
                core_loads_kn=steps.core_loads_kn,
                interruption=interruption,
                vtk=vtk_of_step(folder, int(steps.loads_kn.argmax())) if has_vtk else None,
            )
