"""Each named rule, on the least that makes it fire. All rows are synthetic."""

import pandas as pd
import pytest

from cfstdb.columns.fields import FIELDS, MEASURES
from cfstdb.curation.matching import same_test_rules
from cfstdb.curation.matching.specimen_linking import link_listings

TEST = {
    "source": "Ash 2001",
    "label": "A1",
    "section": "circular",
    "diameter_mm": 150,
    "thickness_mm": 4,
    "length_mm": 600,
    "fy_mpa": 350,
    "fc_mpa": 40,
    "load_kn": 1500,
}
NAMELESS = {"source": None, "label": None}
OTHER = {"source": "Birch 2002", "label": "B7"}
SQUARE = {"section": "rectangular", "diameter_mm": None, "width_mm": 150, "depth_mm": 150}


def others(count, **changes):
    """More tests of the series, with which two files form a run."""
    sizes = range(200, 200 + 30 * count, 30)
    rows = ({"label": f"R{d}", "diameter_mm": d, "load_kn": 12 * d} for d in sizes)
    return [row | changes for row in rows]


def links(*files):
    """The rule of each link, and whether it is doubtful. A file lists its changes to `TEST`."""
    rows = [
        TEST | {"origin": "test"} | row | {"layer": layer, "import_id": layer, "line": line}
        for layer, file in enumerate(files, 1)
        for line, row in enumerate(file)
    ]
    blank = [*FIELDS, "exported_key", "exported_programme", "run_hash"]
    listings = pd.DataFrame([dict.fromkeys(blank) | row for row in rows], dtype=object)
    listings = listings.astype(dict.fromkeys(MEASURES, float) | {"layer": int, "import_id": int})
    listings = listings.assign(sheet="", collection="local", from_paper=False, is_published=False)
    listings["listing_key"] = listings.index.map(str)
    found = link_listings(listings, listings, []).links
    return set(zip(found["rule"], found["doubtful"], strict=True))


def in_a_run(**changes):
    return [{}, *others(3)], [{"source": "Birch 2002"} | changes, *others(3, source="Birch 2002")]


SAME = {
    "repeated_row": [[{}, {}]],
    "same_values_and_name": [[{}], [{"fc_mpa": 50}]],
    "rounded_copy": [[{}], [OTHER | {"diameter_mm": 150.4}]],
    "unsourced_copy": [[{}], [NAMELESS | {"fc_mpa": 32}]],
    "same_name_and_load": [[{}], [{"fy_mpa": 390, "length_mm": 700}]],
    "same_name_close_load": [[{}], [{"load_kn": 1510}]],
    "run_same_load": in_a_run(label="B7", fy_mpa=390),
    "run_same_label": in_a_run(load_kn=1510, fy_mpa=390),
    "run_retyped_load": in_a_run(load_kn=1550),
    "other_unit": [[{}], [NAMELESS | {"load_kn": 1500 / 9.80665}]],
    "other_shape": [[{}], [NAMELESS | SQUARE]],
    "left_over_copy": [[{}], [NAMELESS, NAMELESS]],
    same_test_rules.SAME_RUN: [[{"origin": "fem"}], [{"origin": "fem"}]],
    same_test_rules.EXPORTED: [[{}], [{"exported_key": "0", "fy_mpa": 500, "load_kn": 1800}]],
}
DOUBTFUL = {
    "same_values": [[{}], [OTHER | {"fc_mpa": 50}]],
    "unlabelled_twin": [[{"label": None}, {"label": None}]],
    "run_other_inputs": in_a_run(label="B7", fy_mpa=390, length_mm=700),
    "close_load": [[{}], [OTHER | {"load_kn": 1510}]],
    "one_input_differs": [[{}], [NAMELESS | {"length_mm": 700}]],
    "other_inputs": [[{}], [{"diameter_mm": 160, "fy_mpa": 390, "length_mm": 700}]],
    "other_load": [[{}], [{"load_kn": 2100}]],
    same_test_rules.REPEATED_SERIES: [
        others(6),
        [
            row | {"source": "Ash & Elm 2003", "label": None, "load_kn": 1.04 * row["load_kn"]}
            for row in others(6)
        ],
    ],
}


@pytest.mark.parametrize("name", [*SAME, *DOUBTFUL])
def test_a_rule_fires(name):
    assert (name, name in DOUBTFUL) in links(*(SAME | DOUBTFUL)[name])


def test_every_rule_has_a_case():
    named = {
        rule.name
        for rule in (
            *same_test_rules.SAME,
            same_test_rules.LEFT_OVER_COPY,
            *same_test_rules.DOUBTFUL,
        )
    }
    assert named | same_test_rules.OTHER_RULES.keys() == {
        *SAME,
        *DOUBTFUL,
        same_test_rules.BY_DECISION,
    }


@pytest.mark.parametrize(
    "files",
    [
        [[{}, {"label": "A1'"}, {"label": "A1*"}]],
        [[{}], [{"label": "A1′"}]],
        [[{}, {"load_kn": 1502}]],
        [[{}, SQUARE]],
        [[{}], [{"origin": "fem"}]],
    ],
    ids=["primes", "primes in two files", "one label for two loads", "two shapes", "a run"],
)
def test_replicates_and_look_alikes_stay_apart(files):
    assert all(doubtful for _, doubtful in links(*files))
