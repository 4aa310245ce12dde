"""Finding a paper's tests among those held, although the held copies may be wrong.

An ordinary import joins only rows that nearly agree. Here the wrong copies are the point, so the
search has two steps. First it finds the held sources that are this paper, whatever they are called.
Among their tests it then allows a few wrong values, and pairs rows and tests off by best fit.
"""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from cfstdb.columns import concrete
from cfstdb.columns.fields import CIRCLES, SIDES
from cfstdb.curation.matching.pair_comparison import FC_TOLERANCE, INPUT_TOLERANCES, label_codes
from cfstdb.curation.matching.source_names import same_first_author, year_in
from cfstdb.curation.same_loads import ROUNDING_KN, load_margin_kn
from cfstdb.reading.citations import normalise_doi
from cfstdb.reading.vocabulary import plain

SHARED_LOADS = 3
"""A held source with this many of the paper's loads, on rows that fit, is the paper."""
WRONG_LOAD_GAP = 0.5
"""How far off a load may be, where only the inputs say that two rows are one test."""
CONVERTED_FC_GAP = 0.5
"""How far apart two strengths of one concrete may be, if one of them has been converted."""
_INPUTS_TO_IDENTIFY = 3
_INPUTS = [*(name for name in INPUT_TOLERANCES if name != "stirrups"), "shape"]


def match_paper(paper: pd.DataFrame, held: pd.DataFrame, sources: pd.DataFrame) -> pd.DataFrame:
    """Return a `row` of the paper and a `specimen_id` for each held test that the paper reports.

    A row comes more than once if its test is held more than once.

    Args:
        paper: Its rows, all of one `source`. Any value but the load may be blank.
        held: Every listing of the held tests, and the tests' values in use with a blank
            `listing_key`. Each has its `specimen_id` and `source_id`.
        sources: The `source` and `doi` of each held source, by id.
    """
    pairs = _compare(paper, held)
    listed_by = held[["specimen_id", "source_id"]].drop_duplicates()
    by_source = pairs.merge(listed_by)
    related = _sources_with_its_tests(by_source, len(paper), listed_by["source_id"].value_counts())
    related |= sources_named_alike(paper, sources)
    by_source = by_source[by_source["source_id"].isin(related)]
    # Where a source keeps the paper's labels, another label is another test, unless it is a number.
    labels = held["label"].fillna("").astype(str).map(plain)
    is_papers = labels.isin(set(paper["label"].dropna().map(plain))) & held["listing_key"].notna()
    keeps_labels = held["source_id"].isin(related.intersection(held["source_id"][is_papers]))
    labelled = held["specimen_id"][keeps_labels & (labels != "") & ~labels.str.isdigit()]
    pairs = pairs.assign(
        is_related=pairs["specimen_id"].isin(by_source["specimen_id"]),
        told_apart=pairs["other_label"] & pairs["specimen_id"].isin(labelled),
    )
    matches = _pair_off(pairs[_is_copy(pairs) | _may_be_wrong_copy(pairs)])
    left_over = pairs[_is_twin(pairs) & ~pairs["specimen_id"].isin(matches["specimen_id"])]
    twins = left_over.sort_values("fit", ascending=False).drop_duplicates("specimen_id")
    return pd.concat([matches, twins], ignore_index=True)[["row", "specimen_id"]]


def sources_named_alike(paper: pd.DataFrame, sources: pd.DataFrame) -> set[int]:
    """Return the held sources with the paper's DOI, or with its year and a first author alike."""
    name, dois = paper["source"].iloc[0], {*map(normalise_doi, paper["doi"].dropna())} - {None}
    is_alike = [
        doi in dois or (year_in(other) == year_in(name) and same_first_author(name, other))
        for other, doi in zip(sources["source"], sources["doi"], strict=True)
    ]
    return set(sources.index[is_alike])


def _is_copy(p: pd.DataFrame) -> "pd.Series[bool]":
    """Return True for pairs that are one test, under whatever source it is held."""
    is_equal = (p.differences == 0) & (p.agreements >= _INPUTS_TO_IDENTIFY) & p.same_fc
    return p.same_load & (is_equal | (p.same_label & (p.differences <= 1)))


def _may_be_wrong_copy(p: pd.DataFrame) -> "pd.Series[bool]":
    """Return True for pairs that are one test, given that the held source is the paper."""
    by_load = p.same_load & (p.differences <= 2 - p.told_apart)
    by_label = p.same_label & (p.differences + ~p.same_load + ~p.plausible_fc <= 2 + p.same_load)
    # A test with the very load of one row is not a wrong copy of another.
    has_own_row = p.specimen_id.isin(p.specimen_id[p.exact_load & (p.differences == 0)])
    by_inputs = _has_same_inputs(p) & p.plausible_fc & ~p.told_apart & ~has_own_row
    return p.is_related & (by_load | by_label | by_inputs)


def _is_twin(p: pd.DataFrame) -> "pd.Series[bool]":
    """Return True for pairs that are one test even if the row has found a held test already."""
    is_close = _shares_load(p) | (p.same_label & _has_same_inputs(p) & p.plausible_fc)
    is_exact = p.exact_load & p.same_fc & (p.differences <= 1)
    return is_exact | ((_is_copy(p) | (p.is_related & is_close)) & ~p.told_apart)


def _shares_load(p: pd.DataFrame) -> "pd.Series[bool]":
    """Return True where a load is unlikely to be the same by chance."""
    has_same_inputs = p.same_load & (p.differences == 0) & p.plausible_fc
    is_borne_out = (p.same_load & p.same_label) | (p.exact_load & p.same_fc)
    return has_same_inputs | (is_borne_out & (p.differences <= 1))


def _has_same_inputs(p: pd.DataFrame) -> "pd.Series[bool]":
    is_enough = p.agreements >= _INPUTS_TO_IDENTIFY
    return (p.differences == 0) & is_enough & (p.load_gap <= WRONG_LOAD_GAP)


def _sources_with_its_tests(pairs: pd.DataFrame, rows: int, tests: "pd.Series[int]") -> set[int]:
    """Return the sources that share several loads with the paper, or the inputs of half its rows.

    Args:
        pairs: With a `source_id` for each source that lists the held test.
        rows: How many the paper has.
        tests: How many each source lists.
    """

    def count(is_shared: "pd.Series[bool]") -> "pd.Series[int]":
        shared = pairs[is_shared].groupby("source_id")[["row", "specimen_id"]].nunique()
        return shared.min(axis="columns").reindex(tests.index, fill_value=0)

    smaller = tests.clip(upper=rows)
    loads = count(_shares_load(pairs))
    inputs = count(_has_same_inputs(pairs) & pairs["same_fc"])
    is_related = (loads >= smaller.clip(2, SHARED_LOADS)) | (
        inputs >= (smaller / 2).clip(lower=SHARED_LOADS)
    )
    return set(tests.index[is_related])


def _pair_off(pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the pairs that fit best together, with no row or held test in two of them."""
    fits = pairs.pivot(index="row", columns="specimen_id", values="fit").fillna(0)
    rows, columns = linear_sum_assignment(fits.to_numpy(float), maximize=True)
    return pairs.merge(
        pd.DataFrame({"row": fits.index[rows], "specimen_id": fits.columns[columns]})
    )


def _compare(paper: pd.DataFrame, held: pd.DataFrame) -> pd.DataFrame:
    """Return how each row compares with each held test that has at most three other inputs.

    A value agrees with a test if it agrees with any of its listings. A blank says nothing.
    """
    rows = pd.concat([paper, held], ignore_index=True)
    values = _compared_values(rows)
    ours, theirs = values[: len(paper)].set_axis(paper.index), values[len(paper) :]
    tolerances = pd.Series(INPUT_TOLERANCES | {"shape": 0})[_INPUTS]
    margins_kn = pd.Series(load_margin_kn(ours["load"].to_numpy()), ours.index)
    found = []
    for row in ours.index.tolist():
        own = ours.loc[row]
        gaps = (theirs - own).abs() / theirs.clip(lower=own.clip(lower=1e-9), axis="columns")
        gaps["size"] = gaps[["size", "short side"]].max(axis="columns")
        gaps["fc"] = gaps[["fc", "fc cylinder"]].min(axis="columns")
        gaps["load kn"] = (theirs["load"] - own["load"]).abs()
        best = gaps.groupby(held["specimen_id"].to_numpy()).min()
        differences = (best[_INPUTS] > tolerances).sum(axis="columns")
        best = best.assign(row=row, differences=differences)[differences <= _INPUTS_TO_IDENTIFY]
        found.append(best.assign(same_load=best["load kn"] <= margins_kn[row]))
    gaps = pd.concat(found)
    pairs = gaps[["row", "differences", "same_load"]].assign(
        agreements=(gaps[_INPUTS[:-1]] <= tolerances[:-1]).sum(axis="columns"),
        exact_load=gaps["load kn"] <= ROUNDING_KN,
        same_label=gaps["label"] == 0,
        other_label=gaps["label"] > 0,
        same_fc=~(gaps["fc"] > FC_TOLERANCE),
        plausible_fc=~(gaps["fc"] > CONVERTED_FC_GAP),
        load_gap=gaps["load"],
    )
    # Agreement in name and load counts most. The gaps decide between replicates.
    closeness = 1 - gaps[[*_INPUTS, "fc", "load"]].fillna(0).mean(axis="columns")
    named = 3 * pairs["same_load"] + 2 * pairs["same_label"] + (gaps["marked label"] == 0)
    fit = named + _INPUTS_TO_IDENTIFY - pairs["differences"] + pairs["same_fc"] + closeness
    return pd.DataFrame(pairs.assign(fit=fit)).reset_index(names="specimen_id")


def _compared_values(rows: pd.DataFrame) -> pd.DataFrame:
    """Return a positive number, or a blank, for each thing in which two rows are compared."""
    sides_mm = rows[list(SIDES)].astype(float)
    label, marked_label = label_codes(rows["label"])
    fc_mpa = rows["fc_mpa"].astype(float)
    return pd.DataFrame(
        {
            "shape": 1 + rows["section"].isin(CIRCLES),
            "size": sides_mm.max(axis="columns"),
            "short side": sides_mm.min(axis="columns"),
            "thickness": rows["thickness_mm"],
            "length": rows["length_mm"],
            "fy": rows["fy_mpa"],
            "eccentricity": rows[["e_top_mm", "e_bottom_mm"]]
            .astype(float)
            .abs()
            .max(axis="columns"),
            "inner tube": rows["inner_diameter_mm"],
            "fc": fc_mpa,
            "fc cylinder": concrete.cylinder_strength_mpa(fc_mpa, rows["fc_type"]),
            "load": rows["load_kn"],
            "label": np.where(label < 0, np.nan, label + 1),
            "marked label": np.where(label < 0, np.nan, marked_label + 1),
        }
    ).astype(float)
