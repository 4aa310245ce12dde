"""The solid model's mesh and deck, against geometry. These need no engine."""

import re

import numpy as np
import pytest

from cfstdb.fem.interface import Refusal
from cfstdb.fem.solid import laws
from cfstdb.fem.solver import SolidSolver


def cross(first, second):
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def records(text, kind):
    return [line.split() for line in text.splitlines() if line.startswith(f"{kind} ")]


@pytest.mark.parametrize("seed", range(30))
def test_every_cell_is_convex_and_the_areas_are_exact(column, seed):
    random = np.random.default_rng(seed)
    width, depth = random.uniform(60, 600, 2)
    t = random.uniform(0.5, min(width, depth) / random.choice([2.1, 10]))
    half = min(width, depth) / 2
    r = [0, 0.7 * t, 1.2 * t, 2 * t, random.uniform(0, half), half][seed % 6]
    r = min(r, half)
    stub = column("rectangular", width_mm=width, depth_mm=depth, thickness_mm=t, corner_radius_mm=r)
    if seed % 5 == 0:
        depth = width = 2 * (r := half)
        stub = column("circular", diameter_mm=depth, thickness_mm=t)
    quarter = SolidSolver(elements=int(random.integers(2, 9))).mesh(stub).quarter
    outer_mm2 = width * depth - (4 - np.pi) * r**2
    core_mm2 = (width - 2 * t) * (depth - 2 * t) - (4 - np.pi) * max(r - t, 0) ** 2
    for cells, area_mm2 in (
        (quarter.core_cells, core_mm2),
        (quarter.tube_cells, outer_mm2 - core_mm2),
    ):
        corners = quarter.points_mm[cells]
        edges = np.roll(corners, -1, axis=1) - corners
        assert (cross(edges, np.roll(edges, -1, axis=1)) > 0).all()
        assert 4 * cross(corners, edges).sum() / 2 == pytest.approx(area_mm2, rel=2e-3)
    for axis in 0, 1:
        assert quarter.points_mm[quarter.on_plane(axis), axis] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(("extent", "elements"), [("slice", 4), ("eighth", 2), ("eighth", 5)])
def test_the_ties_fill_their_share_of_the_core(column, extent, elements):
    text = SolidSolver(extent, elements).deck(column("stirrup_rectangular"))
    points = {
        node[1]: np.array(node[4:7], float)
        for node in records(text, "node") + records(text, "slavenode")
    }
    areas = {section[1]: float(section[3]) for section in records(text, "SimpleCS")}
    volume_mm3 = sum(
        np.linalg.norm(points[start] - points[end]) * areas[section]
        for *_, start, end, _, section in records(text, "truss3d")
    )
    height_mm = max(point[2] for point in points.values())
    assert volume_mm3 == pytest.approx(0.01 * 290 * 190 / 4 * height_mm, rel=5e-3)


def test_tensile_strengths_are_those_that_en_1992_tabulates_with_no_step_between():
    fctm_by_fcm = {20: 1.6, 28: 2.2, 38: 2.9, 48: 3.5, 58: 4.1, 68: 4.4, 98: 5.0}  # Table 3.1
    for fcm_mpa, fctm_mpa in fctm_by_fcm.items():
        assert laws.tensile_strength_mpa(fcm_mpa) == pytest.approx(fctm_mpa, abs=0.05)
    strengths_mpa = np.array([laws.tensile_strength_mpa(fc) for fc in np.arange(5, 200, 0.2)])
    assert strengths_mpa[0] > 0
    assert 0 < np.diff(strengths_mpa).min() < np.diff(strengths_mpa).max() < 0.02


def test_the_yield_surface_passes_through_the_biaxial_strength():
    record = laws.concrete(40, 25)
    fc, ft, e = (float(re.search(rf" {name} (\S+)", record)[1]) for name in ("fc", "ft", "ecc"))
    # CDPM2's yield function at full hardening, on the tensile meridian, where r = 1/e.
    m0 = 3 * (fc**2 - ft**2) / (fc * ft) * e / (e + 1)
    fb = 1.16 * fc
    rho, mean = np.sqrt(2 / 3) * fb, -2 * fb / 3
    surface = 1.5 * (rho / fc) ** 2 + m0 * (rho / (np.sqrt(6) * fc * e) + mean / fc) - 1
    assert surface == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize(
    ("section", "changes", "refusal"),
    [
        ("circular", {"length_mm": 800}, None),
        ("circular", {"length_mm": 810}, Refusal.SLENDER),
        ("circular", {"length_mm": 1500, "end_condition": "fixed"}, None),
        ("circular", {"effective_length_factor": 2}, Refusal.SLENDER),
        ("rectangular", {"length_mm": 900}, None),
        ("rectangular", {"width_mm": 1000, "length_mm": 3000}, Refusal.SLENDER),
        ("rectangular", {"e_top_mm": 0, "e_bottom_mm": -5}, Refusal.ECCENTRIC),
        ("double_skin", {}, Refusal.SECTION),
        ("round_ended", {}, Refusal.SECTION),
        ("elliptical", {}, Refusal.SECTION),
    ],
)
def test_only_concentric_circular_and_rectangular_stubs_are_taken(
    column, section, changes, refusal
):
    assert SolidSolver().refusals(column(section, **changes)) == [refusal]
