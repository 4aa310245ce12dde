"""The views that researchers query, in SQL that SQLite and PostgreSQL both run."""

from dataclasses import dataclass

from cfstdb.columns.derived import DERIVED, EXACT_DECIMALS, FLOAT_NOISE
from cfstdb.columns.fields import FIELDS, Field


@dataclass(frozen=True)
class View:
    meaning: str
    sql: str


def _flag(condition: str) -> str:
    """Return SQL for 1 or 0, which unlike a boolean reads the same on both databases."""
    return f"CASE WHEN {condition} THEN 1 ELSE 0 END"


def _without_float_noise(ratio: str) -> str:
    """Return SQL that treats a positive ratio as `columns.derived` treats the stored ones."""
    rounded = f"ROUND({ratio} * 1e{EXACT_DECIMALS}) / 1e{EXACT_DECIMALS}"
    is_exact = f"ABS({ratio} - {rounded}) <= {FLOAT_NOISE} * {rounded}"
    return f"CASE WHEN {is_exact} THEN {rounded} ELSE {ratio} END"


_ALIASES = {
    "specimens": "s",
    "sources": "src",
    "loading_conditions": "c",
    "inner_tubes": "it",
    "stirrups": "st",
    "fem_runs": "r",
}


def _named(field: Field, value: str) -> str:
    return f"{f'CAST({value} AS INTEGER)' if field.is_flag else value} AS {field.name}"


def _curated_sql(field: Field) -> str:
    """Return the SQL for a field's value in v_specimens."""
    if field.table == "test_results":
        return f"COALESCE(t.{field.name}, r.{field.name})"
    value = f"{_ALIASES[field.table]}.{field.name}"
    return f"COALESCE({value}, 0.0)" if field.name == "stirrup_ratio" else value


_ORDINARY = (
    "s.tube_material = 'carbon_steel' AND c.load_path = 'whole' AND NOT c.preloaded "
    "AND s.special_features IS NULL AND t.premature_failure IS NOT TRUE"
)

_SPECIMENS = f"""
SELECT s.id AS specimen_id, l.listing_key AS specimen_key, i.collection, p.name AS programme,
  {", ".join(_named(field, _curated_sql(field)) for field in FIELDS.values())},
  c.loading, {", ".join(f"s.{name}" for name in DERIVED)},
  {_without_float_noise(_curated_sql(FIELDS["load_kn"]) + " / s.squash_load_kn")} AS load_ratio,
  {_flag("s.fc_type = 'unknown'")} AS fc_assumed, {_flag("src.inferred")} AS source_inferred,
  {_flag(_ORDINARY)} AS ordinary,
  r.modelled_specimen_id, ml.listing_key AS modelled_specimen_key, s.unchecked,
  {_flag("s.possible_repeat")} AS possible_repeat, s.quarantine,
  CASE WHEN s.quarantine IS NOT NULL THEN l.unexplained END AS unexplained, s.problem
FROM specimens s
JOIN listings l ON l.id = s.lead_listing_id
JOIN imports i ON i.id = l.import_id
JOIN sources src ON src.id = s.source_id
JOIN loading_conditions c ON c.specimen_id = s.id
LEFT JOIN inner_tubes it ON it.specimen_id = s.id
LEFT JOIN stirrups st ON st.specimen_id = s.id
LEFT JOIN test_results t ON t.specimen_id = s.id
LEFT JOIN fem_runs r ON r.specimen_id = s.id
LEFT JOIN specimens m ON m.id = r.modelled_specimen_id
LEFT JOIN listings ml ON ml.id = m.lead_listing_id
JOIN programmes p ON p.id = s.programme_id
"""

_NOT_QUARANTINED = "quarantine IS NULL"
_NOT_IN_DOUBT = f"{_NOT_QUARANTINED} AND possible_repeat = 0"
_TRUSTED = f"{_NOT_IN_DOUBT} AND evidence <> 'extracted'"
_STUB = """loading = 'concentric' AND (length_mm IS NULL OR length_ratio <= 4
  OR length_mm <= 3.000001 * width_mm OR length_mm <= 3.000001 * depth_mm)"""
"""The millionth keeps a length of exactly three sides in, whatever binary noise the product has."""

_STIRRUP_STUBS = f"""
SELECT * FROM v_specimens
WHERE section IN ('rectangular', 'stirrup_rectangular') AND {_STUB}
  AND problem IS NULL AND ordinary = 1 AND load_kn IS NOT NULL AND {_TRUSTED}
"""

_STAINLESS_STUBS = f"""
SELECT * FROM v_tests
WHERE section IN ('circular', 'rectangular') AND length_mm IS NOT NULL AND {_STUB}
  AND tube_material = 'stainless' AND load_path = 'whole' AND preloaded = 0
  AND special_features IS NULL AND premature_failure = 0 AND {_TRUSTED}
"""

_EXTERNAL = f"""
SELECT * FROM v_tests t
WHERE ordinary = 1 AND length_mm IS NOT NULL AND {_NOT_IN_DOUBT} AND evidence = 'extracted'
  AND NOT EXISTS (SELECT 1 FROM v_tests known WHERE known.programme = t.programme AND {_TRUSTED})
"""

_FEM_RUNS = """
SELECT v.*, sim.run_hash, CAST(sim.settings AS TEXT) AS settings, CAST(sim.curve AS TEXT) AS curve
FROM v_specimens v
JOIN fem_runs r ON r.specimen_id = v.specimen_id
LEFT JOIN simulations sim ON sim.listing_id = r.simulation_id
WHERE v.problem IS NULL
"""

_LISTINGS = f"""
SELECT l.id AS listing_id, l.listing_key, l.import_id, i.collection, i.file, l.sheet, l.line,
  m.specimen_id, p.name AS programme, m.source_id, l.problem, l.unexplained,
  {", ".join(_named(field, f"l.{field.name}") for field in FIELDS.values())}
FROM listings l
JOIN imports i ON i.id = l.import_id
JOIN memberships m ON m.listing_id = l.id
JOIN sources src ON src.id = m.source_id
LEFT JOIN specimens s ON s.id = m.specimen_id
JOIN programmes p ON p.id = COALESCE(s.programme_id, src.programme_id)
"""

_SOURCES = f"""
SELECT src.id AS source_id, src.source, p.name AS programme,
  src.authors, src.year, src.title, src.journal, src.doi, src.citation,
  {_flag("src.inferred")} AS source_inferred,
  COUNT(*) AS listings, COUNT(DISTINCT m.specimen_id) AS specimens
FROM sources src
JOIN programmes p ON p.id = src.programme_id
JOIN memberships m ON m.source_id = src.id
GROUP BY src.id, p.name
"""

_CONFLICTS = f"""
SELECT c.specimen_id, c.field, c.chosen_value, c.other_value, c.chosen_text, c.other_text,
  c.rule, {_flag("c.is_open")} AS is_open,
  chosen.listing_key AS chosen_listing, other.listing_key AS other_listing
FROM conflicts c
JOIN listings chosen ON chosen.id = c.chosen_listing_id
JOIN listings other ON other.id = c.other_listing_id
"""

_FINDINGS = f"""
SELECT f.specimen_id, s.source, s.label, f.kind, f.message,
  {_flag("f.quarantines")} AS quarantines, {_flag("f.accepted")} AS accepted
FROM findings f JOIN v_specimens s ON s.specimen_id = f.specimen_id
"""

_EXTRAS = """
SELECT x.listing_id, x.header, x.value, m.specimen_id, l.listing_key, i.collection
FROM extras x
JOIN memberships m ON m.listing_id = x.listing_id
JOIN listings l ON l.id = x.listing_id
JOIN imports i ON i.id = l.import_id
"""

CODE_PREDICTIONS = "v_code_predictions"
_CODE_PREDICTIONS = f"""
SELECT p.specimen_id, p.model, p.predicted_kn, t.load_kn / p.predicted_kn AS ratio,
  {_flag("p.in_scope")} AS in_scope
FROM code_predictions p JOIN test_results t ON t.specimen_id = p.specimen_id
"""


def _ordinary(section: str, loading: str | None = None) -> View:
    sql = f"SELECT * FROM v_tests WHERE ordinary = 1 AND length_mm IS NOT NULL AND {_TRUSTED}"
    sql += f" AND section = '{section}'" + (f" AND loading = '{loading}'" if loading else "")
    kind = f"{loading} {section}" if loading else section
    return View(f"Ordinary {kind} tests, neither in doubt nor only extracted", sql)


VIEWS = {
    "v_specimens": View(
        "Every specimen; `problem` says why the other views leave one out", _SPECIMENS
    ),
    "v_tests": View(
        "One row per distinct, usable test",
        "SELECT * FROM v_specimens WHERE origin = 'test' AND problem IS NULL",
    ),
    "v_ccfst_concentric": _ordinary("circular", "concentric"),
    "v_ccfst_eccentric": _ordinary("circular", "eccentric"),
    "v_rcfst_concentric": _ordinary("rectangular", "concentric"),
    "v_rcfst_eccentric": _ordinary("rectangular", "eccentric"),
    "v_cfdst": _ordinary("double_skin"),
    "v_scfst": View(
        "Ordinary concentric rectangular stubs with or without stirrups, tests and converged runs. "
        "A stub is at most 4 short sides or 3 long sides high",
        _STIRRUP_STUBS,
    ),
    "v_cfsst": View(
        "Concentric stainless stubs, otherwise ordinary, neither in doubt nor only extracted",
        _STAINLESS_STUBS,
    ),
    "v_external": View(
        "Ordinary tests, not in doubt, of programmes that are known only by extraction",
        _EXTERNAL,
    ),
    "v_fem_runs": View("Simulations, converged or not", _FEM_RUNS),
    "v_listings": View("Every row as published, uncorrected, with its place", _LISTINGS),
    "v_sources": View("Papers and their programmes", _SOURCES),
    "v_conflicts": View("Values on which listings of one specimen disagree", _CONFLICTS),
    "v_findings": View("What the checks noticed, accepted or not", _FINDINGS),
    "v_extras": View("Every cell that no field took, one per row", _EXTRAS),
    CODE_PREDICTIONS: View(
        "Each design code's nominal resistance for each row of v_tests that it has a formula for. "
        "`ratio` is test / predicted, and `in_scope` is 1 for an ordinary test within its limits",
        _CODE_PREDICTIONS,
    ),
}
"""A view comes after those it reads."""
FROZEN_VIEWS = tuple(name for name in VIEWS if name != CODE_PREDICTIONS)
"""The views that a release stores. Its code predictions are calculated when they are asked for, so
they are never those of other codes, and no archive can give withheld values away through them."""


def with_quarantined(view: str) -> str:
    """Return the SQL of a benchmark view with its quarantined tests put back."""
    return VIEWS[view].sql.replace(_NOT_QUARANTINED, "1 = 1")


ADDED_COLUMNS = {
    "specimen_id": "Local to one database and never reused; `cfstdb show` follows a merged id",
    "specimen_key": "Key of the listing with precedence; the same in every database",
    "collection": "Collection of that listing",
    "programme": "The sources that report one series of tests, named after the main one",
    "loading": "concentric or eccentric",
    **{name: quantity.meaning for name, quantity in DERIVED.items()},
    "load_ratio": "load_kn over squash_load_kn",
    "fc_assumed": "fc_type is unknown, so a cylinder was assumed",
    "source_inferred": "The file named no source, so the test was grouped by its materials",
    "ordinary": "Carbon steel and the whole section loaded, with no preload, special feature or "
    "premature failure",
    "unchecked": "The values of a checked test that its check did not cover",
    "possible_repeat": "It may repeat another test, so it is in no benchmark until that doubtful "
    "match is settled",
    "quarantine": "Why the record cannot be right as it stands; such a test is in no benchmark",
    "unexplained": "The columns of its file that keep a test in quarantine until they are settled",
    "modelled_specimen_id": "The test that a FEM run models; the run shares its programme",
    "modelled_specimen_key": "That test's specimen_key",
    "problem": "Why a specimen or listing is unusable: an exclusion, or a bad or missing value",
}
"""What the specimen views hold besides declared fields."""
