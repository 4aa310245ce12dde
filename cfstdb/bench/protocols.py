"""Which rows are held out. Splits follow from keys and names alone, never from ids or order."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cfstdb.bench.tasks import Dataset, outer_size_mm
from cfstdb.columns.sections import Flags

PROTOCOLS = {
    "programme": "unseen programmes",
    "random": "random folds",
    "external": "external tests",
    "larger": "the largest sections",
    "stronger": "the highest strengths",
    "paper": "the study's random split",
    "pilot": "programmes with three tests known",
    "pilot-external": "external programmes with three tests known",
}
WITH_PILOTS = {"pilot": "programme", "pilot-external": "external"}
"""The protocols that make a few tests known, and the protocol whose splits each starts from."""
SHUFFLING = ("random", "paper")
"""The protocols that let one programme fall on both sides."""
FOLDED_BY = {"programme": "programme", "random": "physical_key"}
"""The protocols that hold every row out once, and the column whose values have a fold."""
FOLD_COUNT = 5
_EXTRAPOLATED_SHARE = 0.15
_LARGE_PROGRAMME_SHARE = 0.08


@dataclass(frozen=True, eq=False)
class Split:
    """The rows of a dataset that one fit is scored on."""

    fold: int
    held_out: Flags

    @property
    def training(self) -> Flags:
        """The rows that it may learn from."""
        return ~self.held_out


def without_pilots(protocol: str) -> str:
    """Return the protocol whose splits a pilot protocol starts from, and any other as it is."""
    return WITH_PILOTS.get(protocol, protocol)


def make_splits(dataset: Dataset, protocol: str, known_folds: Mapping[str, int]) -> list[Split]:
    """Return a protocol's splits; none if the rows are too few or too alike.

    `known_folds` gives the folds of values of the column in `FOLDED_BY`. The only split of a single
    programme leaves nothing to learn from, but can still score a code.
    """
    rows = dataset.rows
    if rows.empty:
        return []
    if protocol in FOLDED_BY:
        assign = random_folds if protocol == "random" else grouped_folds
        folds = assign(rows, FOLD_COUNT, known_folds)
        return [Split(int(fold), folds == fold) for fold in np.unique(folds)]
    if protocol == "paper":
        ranks = (shuffled_ranks(rows, f"paper {n}") for n in range(dataset.task.repeats))
        masks = [rank < round(dataset.task.test_share * (rank.max() + 1)) for rank in ranks]
    else:
        is_beyond = pd.Series(beyond_range(rows, protocol, rows), rows.index)
        masks = [np.asarray(is_beyond.groupby(rows["physical_key"]).transform("any"))]
    return [Split(fold, mask) for fold, mask in enumerate(masks) if 0 < mask.sum() < len(rows)]


def beyond_range(rows: pd.DataFrame, protocol: str, task_rows: pd.DataFrame) -> Flags:
    """Return which `rows` reach a size or strength that the protocol holds out of a task.

    `larger` takes about 15% of the task's tests by size. `stronger` takes half of that share by
    the strength of the concrete, and half by that of the steel. The others take none this way.
    """
    own = _extrapolated_quantities(task_rows, protocol)
    is_test = task_rows["origin"] == "test"
    tested = own[is_test] if is_test.any() else own
    limits = {
        name: _upper_threshold(tested[name], _EXTRAPOLATED_SHARE / own.shape[1]) for name in own
    }
    return np.asarray(
        (_extrapolated_quantities(rows, protocol) >= pd.Series(limits, dtype=float)).any(axis=1)
    )


def hashed_fold(name: str) -> int:
    """Return the fold of a programme or test that has no published one. It moves no other."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()) % FOLD_COUNT


def random_folds(rows: pd.DataFrame, count: int, known_folds: Mapping[str, int]) -> np.ndarray:
    """Return each row's known fold. If those would split nothing, deal the rows out shuffled."""
    known = rows["physical_key"].map(known_folds)
    return np.asarray(known if known.nunique() > 1 else shuffled_ranks(rows, "random") % count)


def grouped_folds(rows: pd.DataFrame, count: int, known_folds: Mapping[str, int]) -> np.ndarray:
    """Return each row's fold, keeping programmes whole.

    A programme keeps its known fold. The others go to the emptiest, largest first.
    """
    folds = {name: known_folds[name] for name in rows["programme"].unique() if name in known_folds}
    if len(set(folds.values())) == 1 and len(folds) == rows["programme"].nunique() > 1:
        folds = {}  # A few programmes that happen to share a fold would leave none to learn from.
    # Tests come first, so that a large series of simulations cannot unbalance them.
    for origin in ("test", "fem"):
        sizes = rows.loc[rows["origin"] == origin, "programme"].value_counts()
        folds = _assign_folds(sizes.to_frame(), count, folds)
    return rows["programme"].map(folds).to_numpy()


def shared_folds(datasets: Iterable[Dataset], dealt: Mapping[str, int]) -> dict[str, int]:
    """Return one fold for every programme of these tasks' tests, balanced within each task.

    Those `dealt` already keep theirs. Of the others, those that are large or span tasks come first.
    """
    sizes = pd.DataFrame(
        {
            dataset.task.name: dataset.rows.query("origin == 'test'")["programme"].value_counts()
            for dataset in datasets
        }
    ).fillna(0)
    is_large = (sizes > _LARGE_PROGRAMME_SHARE * sizes.sum()).any(axis=1)
    first = sizes[is_large | ((sizes > 0).sum(axis=1) > 1)]
    folds = _assign_folds(first / first.sum().clip(lower=1), FOLD_COUNT, dealt)
    return _assign_folds(sizes, FOLD_COUNT, folds)


def _assign_folds(sizes: pd.DataFrame, count: int, dealt: Mapping[str, int]) -> dict[str, int]:
    """Assign folds to the programmes that index `sizes`, keeping those `dealt` already.

    `sizes` has a column per task. Each programme goes to the fold where it adds least to the sum of
    squared fold sizes.
    """
    folds = dict(dealt)
    size_of = dict(zip(sizes.index, sizes.to_numpy(dtype=float), strict=True))
    filled = np.zeros((count, sizes.shape[1]))
    for name in sorted(size_of, key=lambda name: (name not in dealt, -size_of[name].sum(), name)):
        if name not in folds:
            folds[name] = int(np.argmin((filled @ size_of[name]).round(12)))
        filled[folds[name]] += size_of[name]
    return folds


def shuffled_ranks(rows: pd.DataFrame, seed: str) -> np.ndarray:
    """Return each row's place in a shuffle. A simulation has that of the test that it models."""
    tickets = [hashlib.sha256(f"{seed} {key}".encode()).hexdigest() for key in rows["physical_key"]]
    return np.unique(tickets, return_inverse=True)[1]


def _extrapolated_quantities(rows: pd.DataFrame, protocol: str) -> pd.DataFrame:
    """Return the quantities whose highest values the protocol holds out."""
    if protocol == "larger":
        return outer_size_mm(rows).to_frame("size_mm")
    if protocol == "stronger":
        # Listings have only the strength as it was reported.
        concrete_mpa = rows["fc_cyl_mpa"].fillna(rows.get("fc_mpa", np.nan))
        return pd.DataFrame({"concrete_mpa": concrete_mpa, "steel_mpa": rows["fy_mpa"]})
    return rows[[]]


def _upper_threshold(values: "pd.Series[float]", share: float) -> float:
    """Return the value from which upwards the share of `values` is nearest to `share`.

    It never takes in all of them.
    """
    share_from = values.value_counts(normalize=True).sort_index(ascending=False).cumsum().iloc[:-1]
    if share_from.empty:
        return np.inf
    return float(share_from.index[int((share_from - share).abs().argmin())])
