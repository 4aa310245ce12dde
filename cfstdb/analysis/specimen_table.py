"""The table of a test paper: each specimen against each model, with the ratios' mean and CoV."""

import re
from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

from cfstdb.analysis.table_formats import SECTION, Table

_SHORT_NAMES = {
    "hybrid": "Hybrid",
    "formula": "Formula",
    "ec4": "EC4",
    "aisc360-16": "AISC 360|2016",
    "aisc360-22": "AISC 360|2022",
    "aci318": "ACI",
    "gb50936-unified": "GB 50936|Unified",
    "gb50936-limit": "GB 50936|Limit",
    "han": "Han",
    "ding": "Ding",
    "uenaka": "Uenaka",
    "hassanein": "Hassanein",
}
_OUT_OF_SCOPE = "*"


def specimen_table(
    data: pd.DataFrame, rows: pd.DataFrame, model: str, caveats: Sequence[str] = ()
) -> Table:
    """Return test / predicted for each specimen and model, or the loads if none was tested.

    Args:
        data: What a spreadsheet of the table is to hold.
        rows: What `predict` gives, with each row's `specimen`.
        model: The model of `predicted_kn`.
        caveats: Sentences for the caption.
    """
    others = [str(name).removesuffix("_in_scope") for name in rows.filter(like="_in_scope")]
    is_tested = "ratio" in rows
    # Fields are numbered, since a format string cannot name every key.
    shown = rows.assign(kn=rows["predicted_kn"], form=".2f" if is_tested else ",.0f")
    for place, prefix in enumerate(["", *(f"{key}_" for key in others)]):
        shown[f"value{place}"] = shown[prefix + ("ratio" if is_tested else "kn")]
        is_outside = ~shown[f"{prefix}in_scope"] & shown[f"{prefix}kn"].notna()
        shown[f"star{place}"] = is_outside.map({True: _OUT_OF_SCOPE, False: ""})
    caption = _caption(shown, model, others)

    name, *names = (_SHORT_NAMES.get(key, key) for key in [model, *others])
    first, *cells = (f"{{star{n}}}{{value{n}:{{form}}}}" for n in range(1 + len(others)))
    of_model = {name: first}
    if not (is_tested and others and rows["load_kn"].notna().all()) or "correction" in rows:
        name = name.replace("|", " ")
        of_model = {
            f"{name}|Before (kN)": "{uncorrected_kn:,.0f}",
            f"{name}|Factor": "{correction:.3f}",
            f"{name}|Load (kN)": "{star0}{predicted_kn:,.0f}",
            f"{name}|90% interval": "{lower_kn:,.0f} to {upper_kn:,.0f}",
            f"{name}|Ratio": "{value0:{form}}" if is_tested else "",
        }
    layout = {SECTION: "{heading}", "Specimen": "{specimen}", "Test (kN)": "{load_kn:,.0f}"}
    layout |= of_model | dict(zip(names, cells, strict=True))
    if is_tested and rows["load_kn"].count() > 1:
        shown = pd.concat([shown, _statistics(shown)], ignore_index=True)
    return Table(data, layout, " ".join([caption, *caveats]), shown)


def text_in_blocks(table: Table, width: int) -> str:
    """Return the table as text, cut into blocks of this width that each repeat its first column."""
    lines, titles = table.text().splitlines(), {title for title, _ in table.sections}
    rule = lines[2 if table.groups else 1]
    names_end, *ends = (dashes.end() for dashes in re.finditer("-+", rule))
    groups = [*(column.group for column in table.columns[1:]), ""]
    # Columns under one heading stay together.
    stops = [
        end
        for end, (group, following) in zip(ends, pairwise(groups), strict=True)
        if not group or group != following
    ]
    cuts = [names_end]
    for previous, stop in pairwise(stops):
        if names_end + stop - cuts[-1] > width:
            cuts.append(previous)
    blocks = (
        "\n".join(
            line if line in titles else (line[:names_end] + line[start:stop]).rstrip()
            for line in lines
        )
        for start, stop in pairwise([*cuts, None])
    )
    return "\n\n".join(block.strip("\n") for block in blocks)


def _statistics(shown: pd.DataFrame) -> pd.DataFrame:
    """Return rows with the mean and the sample CoV of each column of ratios.

    A row of counts follows if some model lacks a prediction.
    """
    ratios = shown.filter(regex=r"^value\d+$").dropna(axis=1, how="all")
    count = shown["load_kn"].count()
    found = pd.DataFrame({"Mean": ratios.mean(), "CoV": ratios.std() / ratios.mean()}).T
    found["form"] = ".3f"
    if (ratios.count() < count).any():
        found = pd.concat([found, ratios.count().to_frame("Count").T.assign(form=".0f")])
    stars = dict.fromkeys(map(str, shown.filter(regex=r"^star\d+$")), "")
    return found.assign(specimen=found.index, heading=f"All {count:,} tests", **stars)


def _caption(shown: pd.DataFrame, model: str, others: Sequence[str]) -> str:
    subject = "each model and code" if others else model
    sentences = [
        f"Ratio of the measured load to that predicted by {subject}."
        if "ratio" in shown
        else f"Loads in kN as predicted by {subject}.",
        "Partial factors are 1, and no prediction is a design value.",
    ]
    if "correction" in shown:
        sentences.append(f"The factor of {model} comes from the other tests of the series.")
    if (shown.filter(regex=r"^star\d+$") == _OUT_OF_SCOPE).any(axis=None):
        counted = ", which the mean and CoV include" * ("ratio" in shown)
        sentences.append(f"{_OUT_OF_SCOPE} marks a use out of scope{counted}.")
    return " ".join(sentences)
