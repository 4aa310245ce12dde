"""The second stage: the values, conflicts and findings of specimens that have been grouped.

Only a doubtful match compares specimens of two programmes. So the result for some programmes, with
those that such matches lead to, is the same as their part of the result for all.
"""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from cfstdb.columns.derived import calculate
from cfstdb.columns.fields import FIELDS, SECTIONS
from cfstdb.columns.rules import Flaw, impossible_cells
from cfstdb.curation.deriving import doubtful_matches, plausibility_checks, quarantine
from cfstdb.curation.deriving.conflicts import BY_CORRECTION, BY_PAPER, find_conflicts
from cfstdb.curation.deriving.decision_effects import DecisionEffects, apply_corrections
from cfstdb.curation.deriving.judgements import CONFLICT, DOUBTFUL_MATCH, Judgements
from cfstdb.curation.deriving.paper_values import (
    MAY_BE_VAGUE,
    paper_sources,
    printed_values,
    without_contradictions,
)
from cfstdb.curation.deriving.plausibility_checks import LAPSED_CHECK
from cfstdb.curation.deriving.value_selection import ENDS, choose_value_sources, gather_values
from cfstdb.curation.placed_decisions import PlacedDecision

_FINDING = ["primary", "kind", "message"]


@dataclass(frozen=True)
class ChosenValues:
    listings: pd.DataFrame
    """The usable ones, corrected, with `is_founding` and `ranking_stamp`."""
    specimens: pd.DataFrame
    """Fields, derived quantities, `loading`, and the `problem` of a missing value."""
    conflicts: pd.DataFrame
    printed: pd.DataFrame
    """The values that listings from papers give, as they were imported."""
    effects: DecisionEffects


@dataclass(frozen=True)
class Resolution:
    specimens: pd.DataFrame
    """By primary."""
    conflicts: pd.DataFrame
    findings: pd.DataFrame
    links: pd.DataFrame
    """With `accepted`, which closes a doubtful match."""
    effects: list[tuple[int, int]]
    """The id of each decision about values, with each listing on which it acts."""
    unrecorded_judgements: list[tuple[int, int, str, str]]
    """Rows to add to `judged_values`."""


def resolve_specimens(
    listings: pd.DataFrame,
    decisions: Sequence[PlacedDecision],
    links: pd.DataFrame,
    grouping_findings: pd.DataFrame,
) -> Resolution:
    """Resolve the specimens of whole programmes.

    Args:
        listings: All their listings as published, by ascending position, with `primary`, `layer`,
            `source_id` and the `programme_id` of the specimen.
        decisions: Those in force, placed on these listings alone, weakest first.
        links: The matches between these listings.
        grouping_findings: What the grouping found about these specimens.
    """
    chosen = choose_values(listings, decisions)
    usable, specimens, effects = chosen.listings, chosen.specimens, chosen.effects
    published = listings.loc[usable.index].astype({"primary": int})
    says_checked = published[(usable["evidence"] == "checked") & ~usable["from_paper"]]
    checks = pd.concat([says_checked[list(FIELDS)], chosen.printed])
    judgements = Judgements(decisions, usable, specimens, chosen.conflicts, checks)
    conflicts = _close_decided_conflicts(chosen.conflicts, usable, effects, judgements)
    unchecked = judgements.unchecked_fields()
    specimens = specimens.assign(
        layer=usable["layer"],
        programme_id=usable["programme_id"],
        source_id=_choose_sources(usable),
        problem=effects.exclusion_reasons().reindex(specimens.index).fillna(specimens["problem"]),
        evidence=_best_evidence(usable, conflicts),
        unchecked=unchecked,
    )
    specimens.loc[unchecked.index, "evidence"] = "checked"
    accepted = {
        kind: set[int]().union(*judgements.accepted_specimens(kind))
        for kind in plausibility_checks.KINDS
    }
    accepted[LAPSED_CHECK] |= judgements.overruled_checks(effects.correction_stamps())
    lapsed = judgements.lapsed_checks()
    findings = _collect_findings(specimens, usable, grouping_findings, lapsed, accepted)
    holding = findings[findings["quarantines"] & ~findings["accepted"]]
    specimens["quarantine"] = holding.groupby("primary")["message"].first()

    links = doubtful_matches.with_corrected_twins(
        links, published, specimens, effects.last_corrections()
    )
    papers = usable[usable["from_paper"]].groupby("import_id")["primary"]
    different = [
        *judgements.accepted_specimens(DOUBTFUL_MATCH),
        *effects.split_specimens(),
        *(set(reported) for _, reported in papers),
    ]
    links = links.assign(accepted=doubtful_matches.are_told_apart(links, usable, different))
    repeats = doubtful_matches.possible_repeats(links, usable, specimens)
    specimens["possible_repeat"] = specimens.index.isin(repeats)
    judged = [(each.decision.id, p) for each in judgements.standing for p in each.positions]
    acting = [*effects.effective_decisions(), *judged]
    return Resolution(specimens, conflicts, findings, links, acting, judgements.unrecorded)


def choose_values(listings: pd.DataFrame, decisions: Sequence[PlacedDecision]) -> ChosenValues:
    """Choose each specimen's values from its listings and corrections, and find the conflicts."""
    layer = listings["layer"]
    listings = listings.assign(
        is_founding=listings["primary"].map(layer) == layer,
        # Whenever it was seeded, a published file comes before all that curators did.
        ranking_stamp=listings["stamp"].mask(listings["is_published"], ""),
    )
    effects = DecisionEffects(listings, decisions)
    corrected = apply_corrections(listings, effects.listing_corrections())
    usable = corrected.dropna(subset="primary").astype({"primary": int})
    value_sources = choose_value_sources(usable, effects.blanking_stamps())
    specimens = apply_corrections(
        gather_values(usable, value_sources), effects.specimen_corrections()
    )
    printed = papers = usable[usable["from_paper"]]
    if len(papers):
        printed = without_contradictions(
            printed_values(listings.loc[papers.index], specimens), papers
        )
        given = printed_values(papers, specimens)
        # Where a paper only says less than is held, it disputes nothing.
        for name in MAY_BE_VAGUE:
            usable.loc[papers.index, name] = given[name].fillna(
                papers["primary"].map(specimens[name])
            )
        of_papers = paper_sources(given, usable)
        for name, supplier in of_papers.items():
            value_sources[name] = supplier.combine_first(value_sources[name]).astype(int)
        effects.yield_to_papers(of_papers, usable)
        specimens = apply_corrections(
            gather_values(usable, value_sources), effects.specimen_corrections()
        )
    specimens = _complete_specimens(specimens)
    conflicts = find_conflicts(usable, specimens, value_sources)
    return ChosenValues(usable, specimens, conflicts, printed[list(FIELDS)], effects)


def _choose_sources(listings: pd.DataFrame) -> "pd.Series[int]":
    """Return each specimen's source: its paper, or else the first that a sound listing names."""
    is_named = listings["source"].notna() & (
        listings["is_founding"] | listings["unexplained"].isna()
    )
    ranked = pd.concat([listings[listings["from_paper"]], listings[is_named], listings])
    return ranked.groupby("primary")["source_id"].first()


def _complete_specimens(specimens: pd.DataFrame) -> pd.DataFrame:
    """Add defaults, derived values, and the reason why a specimen cannot be used."""
    defaults = {name: field.default for name, field in FIELDS.items() if field.default is not None}
    specimens = specimens.fillna(defaults | {"e_top_mm": 0.0})
    specimens["e_bottom_mm"] = specimens["e_bottom_mm"].fillna(specimens["e_top_mm"])
    faults = impossible_cells(specimens, need_load=True)
    for name, field in FIELDS.items():
        if field.sections != SECTIONS:
            specimens[name] = specimens[name].where(specimens["section"].isin(field.sections))
    blanks = faults["field"][faults["flaw"] == Flaw.MISSING]
    specimens["problem"] = (blanks + " is missing").groupby(level=0).first().astype(object)
    is_eccentric = (specimens[list(ENDS)] != 0).any(axis="columns")
    specimens["loading"] = np.where(is_eccentric, "eccentric", "concentric")
    return specimens.join(calculate(specimens))


def _close_decided_conflicts(
    conflicts: pd.DataFrame,
    listings: pd.DataFrame,
    effects: DecisionEffects,
    judgements: Judgements,
) -> pd.DataFrame:
    """Close the conflicts that a curator has corrected or accepted since the listing came.

    The paper closes those of every published collection, and of the files that came before it.
    """
    corrected_at = effects.correction_stamps()
    chosen, other = (
        listings[["stamp", "ranking_stamp", "from_paper"]]
        .loc[conflicts[end]]
        .set_axis(conflicts.index)
        for end in ("chosen", "other")
    )
    # A correction also outranks a bundled paper that was seeded after it.
    came_at = other["stamp"].mask(other["from_paper"], other["ranking_stamp"])
    disputes = zip(conflicts["primary"], conflicts["field"], came_at, strict=True)
    is_corrected = np.array(
        [corrected_at.get((primary, name), "") > stamp for primary, name, stamp in disputes], bool
    )
    is_earlier = other["ranking_stamp"] < chosen["ranking_stamp"]
    is_compilation = (other["ranking_stamp"] == "") & ~other["from_paper"]
    is_outranked = chosen["from_paper"] & (is_earlier | is_compilation)
    is_accepted = conflicts["other"].isin(judgements.accepted_listings(CONFLICT))
    return conflicts.assign(
        rule=conflicts["rule"].mask(is_outranked, BY_PAPER).mask(is_corrected, BY_CORRECTION),
        is_open=conflicts["is_open"] & ~is_corrected & ~is_outranked & ~is_accepted,
    )


def _best_evidence(listings: pd.DataFrame, conflicts: pd.DataFrame) -> "pd.Series[str]":
    """Return `compiled` where a listing that people made vouches for a specimen's values.

    A later listing does so only if it names a source, was read whole, and disputes nothing.
    """
    vouches = listings["is_founding"] | (
        listings["source"].notna()
        & listings["unexplained"].isna()
        & ~listings.index.isin(conflicts["other"][conflicts["is_open"]])
    )
    is_compiled = (vouches & (listings["evidence"] != "extracted")).groupby(listings["primary"])
    return is_compiled.any().map({True: "compiled", False: "extracted"})


def _collect_findings(
    specimens: pd.DataFrame,
    listings: pd.DataFrame,
    grouping_findings: pd.DataFrame,
    lapsed_checks: "pd.Series[str]",
    accepted: Mapping[str, Set[int]],
) -> pd.DataFrame:
    """Return `primary`, `kind`, `message`, `quarantines` and `accepted`, in the order of kinds."""
    messages: dict[str, dict[int, str]] = {kind: {} for kind in plausibility_checks.KINDS}

    def note(*found: quarantine.Found) -> None:
        """Keep the first message of each kind about each specimen."""
        for kind, by_primary in chain(*found):
            for primary, message in zip(by_primary.index, by_primary, strict=True):
                messages[kind].setdefault(primary, message)

    usable = specimens[specimens["problem"].isna()]
    tests = usable[usable["origin"] == "test"]
    note(
        quarantine.find_unexplained_headers(listings["unexplained"].loc[usable.index]),
        quarantine.find_impossible_loads(tests),
        plausibility_checks.check_specimens(tests),
        plausibility_checks.check_listings(listings),
        iter([(LAPSED_CHECK, lapsed_checks)]),
    )
    note(
        quarantine.find_suspect_end_conditions(
            tests, {k: messages[k].keys() - accepted[k] for k in messages}
        )
    )
    for primary, kind, message in grouping_findings[_FINDING].itertuples(index=False):
        messages[kind].setdefault(primary, message)
    rows = [
        (primary, kind, message, kind in quarantine.KINDS, primary in accepted[kind])
        for kind, by_primary in messages.items()
        for primary, message in by_primary.items()
    ]
    types = {"primary": int, "quarantines": bool, "accepted": bool}
    return pd.DataFrame(rows, columns=[*_FINDING, "quarantines", "accepted"]).astype(types)
