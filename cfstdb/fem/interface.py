"""What every solver takes and gives: columns in, load-deformation curves out."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum, StrEnum
from typing import Any, ClassVar

import numpy as np

from cfstdb.columns.fields import Section
from cfstdb.columns.members import Members
from cfstdb.columns.sections import Flags, Floats
from cfstdb.errors import CfstError

FINAL_LOAD_SHARE = 0.8
"""An analysis ends when its load has fallen to this share of the peak."""
CLEAR_FALL = 0.002
"""A fall in load that shows a peak. A smaller one could be a ripple from one point yielding."""
_REACHED = 0.99  # of the strain limit


class Outcome(StrEnum):
    PEAK = "peak"
    STRAIN_LIMIT = "strain_limit"
    NOT_CONVERGED = "not_converged"

    @classmethod
    def of(cls, loads: Floats, strains: Floats, strain_limit: float) -> "Outcome":
        """Return how a curve of points in equilibrium ended."""
        if loads[-1] < (1 - CLEAR_FALL) * loads.max():
            return cls.PEAK
        return cls.STRAIN_LIMIT if strains[-1] > _REACHED * strain_limit else cls.NOT_CONVERGED


class Interruption(StrEnum):
    """What stopped an engine from outside the analysis. Another attempt may fare better."""

    TIME_LIMIT = "time_limit"
    CRASH = "crash"


class Refusal(Enum):
    """Why a solver does not analyse a column."""

    SECTION = "its section is of a type that the solver does not model"
    NOT_ORDINARY = "it is not of carbon steel, or is preloaded, partly loaded or otherwise special"
    ECCENTRIC = "its load is eccentric"
    SLENDER = "it is too slender to be a stub"


@dataclass(frozen=True)
class Run:
    """One column's load-deformation curve."""

    outcome: Outcome
    loads_kn: Floats
    strains: Floats
    """The largest compressive strain of a fibre run; shortening over height of a solid one."""
    deflections_mm: Floats
    """The largest lateral movement under load: of a fibre run's axis, or a solid run's wall."""
    sideways: bool = False
    """Whether an eccentric column buckled out of its plane of bending."""
    core_loads_kn: Floats | None = None
    """The concrete's part of each load, from a solid run. The tube carries the rest."""
    interruption: Interruption | None = None
    vtk: str | None = None
    """The mesh, stresses and displacements at the peak, if a solid run was asked to keep them."""

    @property
    def converged(self) -> bool:
        return self.outcome != Outcome.NOT_CONVERGED

    @property
    def peak(self) -> int:
        """The place of the greatest load in the curve."""
        return int(self.loads_kn.argmax())

    @property
    def load_kn(self) -> float:
        """The greatest load within the strain limit, or NaN if it was not found."""
        return float(self.loads_kn[self.peak]) if self.converged else np.nan

    @property
    def tube_load_kn(self) -> float:
        """The tube's part of that load, or NaN if the run does not tell the parts apart."""
        core_kn = np.nan if self.core_loads_kn is None else self.core_loads_kn[self.peak]
        return float(self.load_kn - core_kn)


class Solver(ABC):
    """A method of analysis with its settings. A column's run does not depend on the others."""

    name: ClassVar[str]
    sections: ClassVar[tuple[Section, ...]]
    """The section types that it models."""
    batch_size: ClassVar[int]
    """How many columns one worker should take at a time."""

    def refusals(self, members: Members) -> list[Refusal | None]:
        """Return why each column cannot be analysed, or None where it can."""
        outside = {
            Refusal.SECTION: ~members.has_section(*self.sections),
            Refusal.NOT_ORDINARY: ~members.is_ordinary,
            **self._limits(members),
        }
        return [
            next((refusal for refusal, flags in outside.items() if flags[place]), None)
            for place in range(len(members))
        ]

    def accepts(self, members: Members) -> Flags:
        return np.array([refusal is None for refusal in self.refusals(members)], dtype=bool)

    @property
    def scope(self) -> str:
        """The columns that it takes, as a sentence."""
        sections = ", ".join(self.sections)
        return f"The {self.name} solver takes ordinary columns of these sections: {sections}."

    def solve(self, members: Members) -> list[Run]:
        """Return one run for each of `members`, or raise `CfstError` if any is refused."""
        for number, refusal in enumerate(self.refusals(members), start=1):
            if refusal:
                raise CfstError(f"Column {number} is refused: {refusal.value}. {self.scope}")
        return self._analyse(members)

    def peak_loads_kn(self, members: Members) -> Floats:
        """Return the peak load of each of `members`: NaN if it is refused, or did not converge."""
        accepted = self.accepts(members)
        loads_kn = np.full(len(members), np.nan)
        loads_kn[accepted] = [run.load_kn for run in self._analyse(members[accepted])]
        return loads_kn

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """Return every setting that a finished run depends on, ready for JSON."""

    @abstractmethod
    def details(self) -> dict[str, str]:
        """Return the fields that say how a run was made.

        They are `solver`, `solver_version`, the mesh and the laws.
        """

    def _limits(self, members: Members) -> dict[Refusal, Flags]:
        """Return the columns to refuse for a reason of this solver's own."""
        return {}

    @abstractmethod
    def _analyse(self, members: Members) -> list[Run]:
        """Return one run for each column. None of them is refused."""
