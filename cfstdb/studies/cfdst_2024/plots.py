"""The figures of the 2024 study."""

from itertools import product

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cfstdb.analysis import comparison
from cfstdb.analysis.drawing import PALETTE, TEST, TRAINING, add_legend, draw_dots, make_panels
from cfstdb.analysis.labels import format_significant, symbol, with_minus, with_unit
from cfstdb.studies.cfdst_2024.tables import VARIABLES

_MARGIN = 0.08
_BINS = 10


def scatter_matrix(rows: pd.DataFrame) -> Figure:
    """Plot each variable against every other.

    Each pair has a unit square on one set of axes: 81 sets would take seconds to lay out.
    """
    figure, ((axes,),) = make_panels(1, 1, 172)
    data = rows[list(VARIABLES)]
    inside = 1 - 2 * _MARGIN
    placed = _MARGIN + inside * (data - data.min()) / (data.max() - data.min()).replace(0, 1)
    count, correlations = len(VARIABLES), data.corr()
    for (row, down), (column, across) in product(enumerate(VARIABLES), repeat=2):
        bottom = count - 1 - row
        if column < row:
            draw_dots(
                axes, column + placed[across], bottom + placed[down], color=TEST, markersize=2.2
            )
        elif column == row:
            counts, edges = np.histogram(placed[across], _BINS, (_MARGIN, 1 - _MARGIN))
            tops = bottom + inside * counts / counts.max()
            axes.stairs(tops, column + edges, baseline=bottom, fill=True, color=TRAINING)
        else:
            r = np.nan_to_num(correlations.to_numpy()[row, column])
            text, size = with_minus(f"{r:z.2f}"), 7 + 6 * abs(r)
            axes.text(column + 0.5, bottom + 0.5, text, ha="center", va="center", size=size)
    for draw in (axes.hlines, axes.vlines):
        draw(range(count + 1), 0, count, color="0.75", lw=0.6, clip_on=False)
    centres = np.arange(count) + 0.5
    ends = data.agg(["min", "max"]).map(format_significant)
    ranges = (f"{with_unit(name)}\n{'–'.join(ends[name])}" for name in VARIABLES)
    axes.set_xticks(centres, ranges)
    axes.set_yticks(centres[::-1], map(symbol, VARIABLES), size=8)
    axes.set(xlim=(0, count), ylim=(0, count))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure


def split_box_plots(rows: pd.DataFrame, training: pd.DataFrame) -> Figure:
    figure, ((axes,),) = make_panels(1, 1, 58)
    data = rows[list(VARIABLES)]
    scaled = 20 * (data - data.min()) / (data.max() - data.min()).replace(0, 1) - 10
    places = np.arange(len(VARIABLES))
    for part, offset, colour, label in (
        (scaled.loc[training.index], -0.17, TRAINING, "Training"),
        (scaled.drop(training.index), 0.17, TEST, "Tests, held out"),
    ):
        axes.boxplot(
            part.to_numpy(),
            positions=places + offset,
            widths=0.28,
            whis=(0, 100),
            label=label,
            patch_artist=True,
            boxprops={"facecolor": colour},
            medianprops={"color": "black"},
        )
    axes.set_xticks(places, map(symbol, VARIABLES), size=8)
    axes.set_ylabel("Scaled to [−10, 10]")
    return add_legend(figure)


def parities(predictions: pd.DataFrame) -> Figure:
    groups = predictions.query("fold == 0").groupby(["model", "target"], sort=False)
    return comparison.plot_parities([(str(model), rows) for (model, _), rows in groups])


def strengths_by_test(predictions: pd.DataFrame) -> Figure:
    """Plot the two strengths, test by test."""
    figure, grid = make_panels(1, 2, 65)
    held_out = predictions.query("fold == 0 and held_out").sort_values("observed", kind="stable")
    for axes, target in zip(grid.flat, ("inner_fy_mpa", "fc_cyl_mpa"), strict=True):
        models = held_out[held_out["target"] == target].groupby("model", sort=False)
        for (model, rows), marker, colour in zip(models, "s^o", PALETTE, strict=False):
            places = np.arange(len(rows)) + 1
            axes.plot(places, rows["predicted"], marker, c=colour, ms=3, label=model)
        axes.plot(places, rows["observed"], c="black", lw=0.9, label="Observed")
        axes.set(xlabel="Held-out tests, in order of the observed value", ylabel=with_unit(target))
    return add_legend(figure)
