"""Conversions between concrete strengths. Each starts from the value as reported."""

import numpy as np
from numpy.typing import ArrayLike

from cfstdb.columns.fields import FcType
from cfstdb.columns.sections import Floats

# EN 1992-1-1 Table 3.1.
_CYLINDER_MPA = np.array([12, 16, 20, 25, 30, 35, 40, 45, 50, 55, 60, 70, 80, 90.0])
_CUBE_MPA = np.array([15, 20, 25, 30, 37, 45, 50, 55, 60, 67, 75, 85, 95, 105.0])

# To the 150 mm specimen of the same shape. The cube factors are those of GB/T 50081.
_SIZE_FACTORS = {FcType.CYLINDER_100: 0.96, FcType.CUBE_100: 0.95, FcType.CUBE_200: 1.05}
CUBES = tuple(kind.value for kind in FcType if kind.startswith("cube"))
WITHOUT_SIZE = {
    kind.value: f"{kind.partition('_')[0]}_unstated" for kind in FcType if kind[-1].isdigit()
}
"""For each cube and cylinder, its type when its size is not stated."""
USUAL_SIZES = (FcType.CUBE_150.value, FcType.CYLINDER_150.value)


def cube_strength_mpa(fc_mpa: ArrayLike, fc_type: ArrayLike) -> Floats:
    """Return the strength of a 150 mm cube."""
    sized_mpa, types = _convert_to_standard_size(fc_mpa, fc_type)
    grades_mpa = np.arange(50.0, 81.0)
    return np.select(
        [np.isin(types, CUBES), types == FcType.PRISM.value],
        [
            sized_mpa,
            _interpolate_strength(sized_mpa, prism_ratio(grades_mpa) * grades_mpa, grades_mpa),
        ],
        _interpolate_strength(sized_mpa, _CYLINDER_MPA, _CUBE_MPA),
    )


def cylinder_strength_mpa(fc_mpa: ArrayLike, fc_type: ArrayLike) -> Floats:
    """Return the strength of a 150 × 300 mm cylinder. An unknown specimen is taken to be one."""
    sized_mpa, types = _convert_to_standard_size(fc_mpa, fc_type)
    converted_mpa = _interpolate_strength(
        cube_strength_mpa(fc_mpa, types), _CUBE_MPA, _CYLINDER_MPA
    )
    return np.where(np.isin(types, (*CUBES, FcType.PRISM.value)), converted_mpa, sized_mpa)


def _convert_to_standard_size(fc_mpa: ArrayLike, fc_type: ArrayLike) -> tuple[Floats, np.ndarray]:
    types = np.asarray(fc_type, dtype=str)
    factor = np.select(
        [types == kind.value for kind in _SIZE_FACTORS], [*_SIZE_FACTORS.values()], 1
    )
    return np.asarray(fc_mpa, dtype=float) * factor, types


def prism_ratio(cube_mpa: Floats) -> Floats:
    """Return αc1 of GB 50010, held constant above C80."""
    return np.interp(cube_mpa, [50, 80], [0.76, 0.82])


def _interpolate_strength(strength_mpa: Floats, known_mpa: Floats, wanted_mpa: Floats) -> Floats:
    """Interpolate in a table of strengths, holding its end ratios outside it."""
    inside_mpa = np.clip(strength_mpa, known_mpa[0], known_mpa[-1])
    return np.asarray(np.interp(inside_mpa, known_mpa, wanted_mpa) * strength_mpa / inside_mpa)
