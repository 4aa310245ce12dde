"""Pictures of runs: their curves, and the stress over a section."""

import math
from itertools import product
from pathlib import Path
from typing import Final

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.tri import Triangulation

from cfstdb.columns.sections import Floats
from cfstdb.common.files import replacing_file
from cfstdb.fem.interface import Run
from cfstdb.fem.solid.results import axial_stresses_mpa
from cfstdb.fem.solid.stub import Stub

_MOST_IN_LEGEND = 10
_LONGEST_LABEL = 40
_PANELS_IN_ROW = 3
_CORE_STYLE: Final = "--"
_TUBE_STYLE: Final = "-."
_NARROWEST_SCALE = np.array([0.9, 1.1])  # of the mean, so that round-off shows as no pattern


def plot_curves(runs: list[tuple[str, Run]], solver_name: str, path: Path) -> None:
    """Draw labelled `runs` in the file `path`, with a dot at each peak.

    The load stands against strain and against deflection. A solid run also shows how its core and
    its tube share the load.
    """
    figure = Figure(figsize=(10, 4), layout="constrained")
    by_strain, by_deflection = figure.subplots(1, 2, sharey=True)
    is_few = len(runs) <= _MOST_IN_LEGEND
    has_parts = any(run.core_loads_kn is not None for _, run in runs)
    width = 1.5 if is_few else 0.5
    keys: list[tuple[Line2D, str]] = []
    for label, run in runs:
        for axes, across in (by_strain, 100 * run.strains), (by_deflection, run.deflections_mm):
            (line,) = axes.plot(
                across,
                run.loads_kn,
                "o-" if run.converged else ":",
                color=f"C{len(keys)}",
                markevery=[run.peak],
                markersize=5 if is_few else 2,
                linewidth=width,
            )
        keys.append((line, label[:_LONGEST_LABEL] + ("" if run.converged else " (not converged)")))
        if is_few and (core_kn := run.core_loads_kn) is not None:
            for part_kn, style in (core_kn, _CORE_STYLE), (run.loads_kn - core_kn, _TUBE_STYLE):
                by_strain.plot(100 * run.strains, part_kn, style, color=line.get_color(), lw=1)
    if has_parts:
        by_strain.set(xlabel="Shortening over height (%)")
        by_deflection.set(xlabel="Largest outward movement of the wall (mm)")
        keys.append((Line2D([], [], color="grey", linestyle=_CORE_STYLE), "Core's part"))
        keys.append((Line2D([], [], color="grey", linestyle=_TUBE_STYLE), "Tube's part"))
    else:
        by_strain.set(xlabel="Largest compressive strain (%)")
        by_deflection.set(xlabel="Largest lateral deflection (mm)")
    by_strain.set(ylabel="Load (kN)")
    for axes in by_strain, by_deflection:
        axes.set(xlim=(0, None), ylim=(0, None))
        axes.grid(alpha=0.3)
    if is_few:
        legend = figure.legend(*zip(*keys, strict=True), loc="outside right center", frameon=False)
        for text in legend.get_texts():
            text.set_parse_math(False)
    figure.suptitle(f"Simulated with the cfstdb {solver_name} solver")
    _save_figure(figure, path)


def plot_stresses(sections: list[tuple[str, Stub, Run]], path: Path) -> None:
    """Draw the axial stress over each section in `path`, from its label, mesh and run with VTK."""
    across = min(len(sections), _PANELS_IN_ROW)
    down = math.ceil(len(sections) / across)
    figure = Figure(figsize=(1.5 + 4.5 * across, 0.8 + 3.8 * down), layout="compressed")
    for number, (label, stub, run) in enumerate(sections, start=1):
        axes = figure.add_subplot(down, across, number, aspect="equal", xlabel="mm", ylabel="mm")
        colours = _draw_section(axes, stub, axial_stresses_mpa(run.vtk or ""))
        figure.colorbar(colours, ax=axes, label="Compression in the core (MPa)", shrink=0.8)
        fc_mpa, fy_mpa = stub.column.fc_cyl_mpa.item(), stub.column.fy_mpa.item()
        tube_mpa = 1000 * run.tube_load_kn / stub.column.tube.area_mm2.item()
        axes.set_title(
            f"{label[:_LONGEST_LABEL]}\nfc {fc_mpa:.0f} MPa; tube at {tube_mpa / fy_mpa:.2f} fy",
            parse_math=False,
            fontsize="medium",
        )
    figure.suptitle("Simulated axial stress at mid-height, at the peak load")
    _save_figure(figure, path)


def _draw_section(axes: Axes, stub: Stub, stresses_mpa: Floats) -> ScalarMappable:
    """Draw the contours of the core, then the tube and the ties.

    Each node of the core takes the mean of its bricks.
    """
    quarter, cells = stub.quarter, stub.quarter.core_cells
    core_mpa = stresses_mpa[: len(cells)]
    at_nodes_mpa = np.bincount(cells.ravel(), core_mpa.repeat(4)) / np.bincount(cells.ravel())
    shown_mpa = np.append(at_nodes_mpa, _NARROWEST_SCALE * at_nodes_mpa.mean())
    levels = MaxNLocator(10).tick_values(shown_mpa.min(), shown_mpa.max())
    colours = ScalarMappable(BoundaryNorm(levels, 256), "viridis")
    triangles = np.vstack([cells[:, [0, 1, 2]], cells[:, [0, 2, 3]]])
    wall = np.append(quarter.wall_inside, quarter.wall_outside[::-1])
    for mirror in product([1, -1], repeat=2):
        points_mm = quarter.points_mm * mirror
        x, y = points_mm[: quarter.grid.size].T
        core = Triangulation(x, y, triangles)
        axes.tricontourf(core, at_nodes_mpa, levels=levels, cmap="viridis", norm=colours.norm)
        axes.fill(*points_mm[wall].T, color="dimgrey", linewidth=0.3)
        for chain, _ in quarter.ties() if stub.bars else []:
            axes.plot(*points_mm[chain].T, color="white", linewidth=0.6)
    return colours


def _save_figure(figure: Figure, path: Path) -> None:
    with replacing_file(path) as draft:
        figure.savefig(draft, dpi=120, bbox_inches="tight")
