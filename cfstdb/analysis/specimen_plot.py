"""A laboratory's specimens among the nearest published tests, with loads over the squash load."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cfstdb.analysis.drawing import (
    PALETTE,
    TRAINING,
    add_legend,
    draw_dots,
    label_left_axes,
    make_wrapped_panels,
)
from cfstdb.columns.members import Members

_TESTED, _PREDICTED = PALETTE[:2]
_AXIS_TITLES = {
    "slenderness": "Relative slenderness",
    "confinement": "Confinement factor, As fy / (Ac fc)",
    "wall": "Outer size / thickness, D/t",
    "eccentricity": "Eccentricity ratio, e/D",
}
_LOADS = ["load_kn", "predicted_kn", "lower_kn", "upper_kn"]


def plot_specimens(
    tests: pd.DataFrame, untested: pd.DataFrame, published: pd.DataFrame, width_mm: float
) -> Figure:
    """Plot N / (As fy + Ac fc) against three ratios that govern it.

    Args:
        tests, published: Columns with their `load_kn`.
        untested: Columns with their `predicted_kn`, and any `lower_kn` and `upper_kn`.
    """
    tests, untested, published = map(_normalise, (tests, untested, published))
    is_eccentric = tests["eccentricity"].any() or untested["eccentricity"].any()
    names = ["slenderness", "confinement", "eccentricity" if is_eccentric else "wall"]
    figure, all_axes = make_wrapped_panels(
        len(names), width_mm, shape=0.75, narrowest_mm=55, sharey=True
    )
    for axes, name in zip(all_axes, names, strict=True):
        axes.axhline(1, color="0.75", linewidth=0.6, zorder=0)
        if len(published):
            label = f"Nearest published tests ({len(published):,})"
            draw_dots(axes, published[name], published["load_kn"], color=TRAINING, label=label)
        if len(untested):
            _draw_predictions(axes, untested, name)
        if len(tests):
            axes.plot(
                tests[name], tests["load_kn"], "o", color=_TESTED, label="This series", zorder=3
            )
        axes.set_xlabel(_AXIS_TITLES[name])
    label_left_axes(all_axes, "N / (As fy + Ac fc)")
    return add_legend(figure)


def _draw_predictions(axes: Axes, rows: pd.DataFrame, name: str) -> None:
    has_interval = rows["lower_kn"].notna().any()
    label = "Predicted, with 90% interval" if has_interval else "Predicted"
    axes.vlines(rows[name], rows["lower_kn"], rows["upper_kn"], _PREDICTED, lw=0.6, alpha=0.5)
    axes.plot(rows[name], rows["predicted_kn"], "D", color=_PREDICTED, mfc="w", ms=3, label=label)


def _normalise(columns: pd.DataFrame) -> pd.DataFrame:
    """Return the ratios of `_AXIS_TITLES`, and each of the `_LOADS` over the squash load."""
    members = Members.from_frame(columns)
    steel_n, squash_n = members.steel_yield_load_n, members.squash_load_n
    loads = columns.reindex(columns=_LOADS).astype(float).div(squash_n / 1000, axis=0)
    return loads.assign(
        slenderness=members.relative_slenderness,
        confinement=steel_n / (squash_n - steel_n),
        wall=members.about_weak_axis().width_mm / members.thickness_mm,
        eccentricity=members.eccentricity_mm / members.depth_mm,
    )
