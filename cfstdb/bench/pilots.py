"""The pilot protocols: three tests of each held-out programme are known, and the rest scored."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cfstdb.bench.protocols import Split, shuffled_ranks
from cfstdb.bench.tasks import Dataset
from cfstdb.columns.sections import Flags

PILOT_COUNT = 3
_REPLICATE_TOLERANCE = 0.03
"""A test that is this close to a pilot in every input is too easy to be scored."""


@dataclass(frozen=True, eq=False)
class PilotSplit(Split):
    pilots: Flags
    unscored: Flags
    """The pilots' replicates and any simulations, which are neither learned from nor scored."""

    @property
    def training(self) -> Flags:
        return ~(self.held_out | self.unscored)


def reveal_pilots(dataset: Dataset, splits: list[Split]) -> list[Split]:
    """Return these splits of whole programmes, with the pilots of each programme made known.

    Pilots are drawn by a hash of their keys. A split that leaves nothing to score is dropped.
    """
    rows = dataset.rows
    is_test = (rows["origin"] == "test").to_numpy()
    tickets = pd.Series(shuffled_ranks(rows, "pilot"), rows.index).where(is_test)
    is_pilot = (tickets.groupby(rows["programme"]).rank(method="first") <= PILOT_COUNT).to_numpy()
    is_scored = is_test & ~_is_like_a_pilot(dataset, is_pilot)
    is_unscored = ~is_scored & ~is_pilot
    return [
        PilotSplit(split.fold, *(split.held_out & [is_scored, is_pilot, is_unscored]))
        for split in splits
        if (split.held_out & is_scored).any()
    ]


def _is_like_a_pilot(dataset: Dataset, is_pilot: Flags) -> Flags:
    """Return which rows are a pilot, or a replicate of one in their own programme."""
    rows = dataset.rows
    places = pd.DataFrame({"programme": rows["programme"], "place": np.arange(len(rows))})
    pairs = places.merge(places[is_pilot], on="programme", suffixes=("", "_of_pilot"))
    is_alike = np.ones(len(pairs), bool)
    for name in dataset.task.inputs:
        is_number = rows[name].dtype.kind == "f"
        values = rows[name].to_numpy() if is_number else pd.factorize(rows[name])[0]
        own, of_pilot = values[pairs["place"]], values[pairs["place_of_pilot"]]
        is_alike &= np.isclose(own, of_pilot, _REPLICATE_TOLERANCE * is_number, equal_nan=True)
    return np.isin(places["place"], pairs["place"][is_alike])
