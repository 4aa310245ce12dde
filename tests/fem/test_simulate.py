"""`cfstdb simulate`, on synthetic columns."""

import json

import pandas as pd
import pytest
from distributed import LocalCluster

from cfstdb.columns.members import Members
from cfstdb.fem.fibre import paths
from cfstdb.fem.interface import Refusal
from cfstdb.fem.solver import FibreSolver, SolidSolver

COLUMN = ("--diameter", 219, "--thickness", 6, "--length", 3000, "--fy", 355, "--fc", 40)
TUBE = "diameter_mm = 200\nlength_mm = 2000\nfy_mpa = 300\n"
FILE = """source,label,D (mm),t (mm),L (mm),fy (MPa),fc (MPa),e (mm),N (kN)
Synthetic 2020,_A $x^$,200,5,2000,300,40,0,2100
Synthetic 2020,B,200,5,2000,300,40,0,2250
Synthetic 2020,C,150,4,3000,350,60,25,700
"""
UNUSUAL_FILE = """label,D,t,L,fy,fc,N (kN),tube_material,preloaded,load_path,special_features
plain,200,5,600,300,40,2400,carbon_steel,no,whole,
stainless,201,5,600,300,40,2500,stainless,,,
preloaded,202,5,600,300,40,2300,,yes,,
core only,203,5,600,300,40,2600,,,concrete,
heated,204,5,600,300,40,2000,,,,heated
"""


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write_file


def test_a_run_is_stored_with_its_settings_and_curve(cli):
    (printed,) = cli.rows("simulate", *COLUMN, "--e-top", 30, "--bow-ratio", 0.002)
    (run,) = cli.query("SELECT * FROM v_fem_runs")
    assert (run["origin"], run["collection"], run["solver"]) == ("fem", "simulations", "cfstdb")
    assert run["load_kn"] == printed["load_kn"] == max(json.loads(run["curve"])["loads_kn"])
    assert json.loads(run["settings"])["bow_ratio"] == 0.002
    assert cli.value("SELECT COUNT(*) FROM v_tests") == 0


def test_a_held_run_is_skipped_unless_a_setting_differs(cli, monkeypatch):
    first = cli("simulate", *COLUMN)
    with monkeypatch.context() as patch:
        patch.setattr(FibreSolver, "solve", pytest.fail)
        again = cli("simulate", *COLUMN)
        cli("simulate", *COLUMN, "--e-top", 0, "--elements", 4)
    assert again.stdout == first.stdout
    assert "0 stored in simulations, 1 already held" in again.stderr
    cli("simulate", *COLUMN, "--elements", 6)
    assert cli.value("SELECT COUNT(*) FROM v_fem_runs") == 2


def test_a_run_of_another_version_of_the_solver_is_kept_but_not_reused(cli, monkeypatch):
    cli("simulate", *COLUMN)
    monkeypatch.setattr("cfstdb.fem.fibre.solver.VERSION", "next")
    cli("simulate", *COLUMN)
    assert cli.value("SELECT COUNT(DISTINCT solver_version) FROM v_fem_runs") == 2


def test_no_route_solves_an_unusual_column_as_an_ordinary_one(cli, write):
    file = write("unusual.csv", UNUSUAL_FILE)
    cli("import", file, "--source", "Synthetic 2020")
    for route in (file,), ("--sql", "SELECT * FROM v_tests"):
        solved = [row["label"] for row in cli.rows("simulate", *route) if row["load_kn"]]
        assert solved == ["plain"]
    assert {run["label"] for run in cli.query("SELECT label FROM v_fem_runs")} == {"plain"}
    grid = write("grid.toml", f"{TUBE}thickness_mm = 5\nfc_mpa = 40")
    assert "preloaded" in cli.fails("simulate", "--grid", grid, "--set", "preloaded=yes")

    tests = pd.DataFrame(cli.query("SELECT * FROM v_tests ORDER BY diameter_mm"))
    for solver in FibreSolver(), SolidSolver():
        assert solver.refusals(Members.from_frame(tests)) == [None, *[Refusal.NOT_ORDINARY] * 4]
    predicted = cli.rows("predict", file, "--model", "fibre")
    assert [row["label"] for row in predicted if row["in_scope"]] == ["plain"]


def test_corners_and_ends_make_a_new_run_only_if_they_change_the_column(cli):
    box = ("--width", 200, "--depth", 200, *COLUMN[2:])
    same = [(), ("--corner-radius", 0), ("--end-condition", "pinned")]
    others = [("--corner-radius", 15), ("--end-condition", "fixed")]
    loads_kn = {cli.rows("simulate", *box, *more)[0]["load_kn"] for more in same + others}
    assert len(loads_kn) == cli.value("SELECT COUNT(*) FROM v_fem_runs") == 3


def test_a_column_that_differs_in_any_input_gets_the_load_of_a_fresh_solution(cli, write):
    tube = {"section": "circular", "diameter_mm": 200, "thickness_mm": 5, "length_mm": 2000}
    tube |= {"fy_mpa": 300, "fc_mpa": 40, "fc_type": "cylinder_150", "e_top_mm": 20}
    tube |= {"e_bottom_mm": 20}
    box = tube | {"section": "rectangular", "diameter_mm": None, "width_mm": 200, "depth_mm": 200}
    stirrups = box | {"section": "stirrup_rectangular", "stirrup_ratio": 0.005}
    skins = tube | {"section": "double_skin", "inner_diameter_mm": 80}
    skins |= {"inner_thickness_mm": 3, "inner_fy_mpa": 250}
    bases = [tube, box | {"corner_radius_mm": 12}, stirrups, skins]
    bases.append(tube | {"effective_length_factor": 0.7, "es_mpa": 180_000, "ec_mpa": 25_000})
    changed = [
        base | {name: 1.1 * value}
        for base in bases
        for name, value in base.items()
        if isinstance(value, int | float)
    ]
    changed += [tube | {"fc_type": "cube_150"}, tube | {"end_condition": "fixed"}]
    columns = pd.DataFrame([*bases, *changed])
    file = write("columns.csv", columns.to_csv(index=False))
    # Columns that are taken for the same run are solved once, so a missed input repeats a load.
    loads_kn = [row["load_kn"] for row in cli.rows("simulate", file, "--jobs", 1)]
    fresh = FibreSolver().solve(Members.from_frame(columns))
    assert loads_kn == pytest.approx([run.load_kn for run in fresh], rel=1e-4)


def test_a_refused_column_has_a_reason_and_is_not_stored(cli, write):
    sides = "width_mm = 300\ndepth_mm = 200\nthickness_mm = 5\nlength_mm = 900\n"
    grid = f"section = ['elliptical', 'rectangular']\n{sides}fy_mpa = 300\nfc_mpa = 40"
    oval, box = cli.rows("simulate", "--grid", write("grid.toml", grid))
    assert (oval["outcome"], oval["load_kn"], box["outcome"]) == ("refused", None, "peak")
    assert "section" in oval["reason"]
    assert cli.query("SELECT label FROM v_fem_runs") == [{"label": "run-2"}]


def test_runs_that_were_solved_before_a_stop_are_kept(cli, write, monkeypatch):
    solve = FibreSolver.solve

    def solve_until_stopped(solver, members):
        if members.fc_cyl_mpa[0] == 90:
            raise KeyboardInterrupt
        return solve(solver, members)

    monkeypatch.setattr(FibreSolver, "batch_size", 1)
    monkeypatch.setattr(FibreSolver, "solve", solve_until_stopped)
    grid = write("grid.toml", f"{TUBE}thickness_mm = 4\nfc_mpa = [30, 60, 90]")
    cli.fails("simulate", "--grid", grid, "--jobs", 1)
    assert cli.value("SELECT COUNT(*) FROM v_fem_runs") == 2


def test_a_grid_does_not_silently_ignore_a_unit(cli, write):
    grid = write("grid.toml", f"{TUBE}thickness_mm = 4\nfc_mpa = 6")
    assert "beside its value" in cli.fails("simulate", "--grid", grid, "--unit", "stress=ksi")


def test_a_file_gives_a_row_per_column_and_a_plot(cli, write, tmp_path):
    plot = tmp_path / "plots" / "curves.svg"
    rows = cli.rows("simulate", write("columns.csv", FILE), "--no-store", "--plot", plot)
    assert [row["label"] for row in rows] == ["_A $x^$", "B", "C"]
    assert rows[0]["load_kn"] == rows[1]["load_kn"] != 2100
    assert "_A $x^$" in plot.read_text()
    assert not cli.root.exists()


def test_runs_are_linked_to_the_tests_they_model(cli, write):
    cli("init")
    cli("import", write("tests.csv", FILE))
    rows = cli.rows("simulate", "--sql", "SELECT specimen_id FROM v_tests ORDER BY load_kn")
    assert [row["test_kn"] for row in rows] == [700, 2100, 2250]
    linked = """SELECT COUNT(*) FROM v_fem_runs r JOIN v_tests t
        ON t.specimen_id = r.modelled_specimen_id AND t.label = r.label
        AND t.programme = r.programme AND t.load_kn <> r.load_kn"""
    assert cli.value(linked) == 3
    for sql, message in {
        "SELECT * FROM v_fem_runs": "not tests",
        "SELECT label FROM v_tests": "must return specimen_id",
        "SELECT * FROM v_tests WHERE 1 = 0": "no columns",
    }.items():
        assert message in cli.fails("simulate", "--sql", sql)


def test_a_failed_run_says_so_and_has_no_load(cli, monkeypatch):
    monkeypatch.setattr(paths, "_MAX_PASSES", 8)
    result = cli("simulate", *COLUMN, "--format", "json")
    assert json.loads(result.stdout)[0]["load_kn"] is None
    assert "1 did not converge" in result.stderr
    assert cli.query("SELECT converged, load_kn FROM v_fem_runs") == [
        {"converged": 0, "load_kn": None}
    ]


def test_a_grid_crosses_its_lists_and_keeps_tables_together(cli, write):
    pairs = "pairs = [{thickness_mm = 4, fc_mpa = 30}, {thickness_mm = '1 cm', fc_mpa = 60}]\n"
    rows = cli.rows("simulate", "--grid", write("grid.toml", f"{TUBE}{pairs}e_top_mm = [0, 20]"))
    assert [(row["thickness_mm"], row["fc_mpa"], row["e_top_mm"]) for row in rows] == [
        (4, 30, 0),
        (4, 30, 20),
        (10, 60, 0),
        (10, 60, 20),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fc_mpa = [", "not valid TOML"),
        ("fc_mpa = []", "makes 0 runs"),
        ("colour = 'red'", "cannot set 'colour'"),
        ("fc_mpa = [[30]]", "numbers or text"),
        ("more = [{fy_mpa = 400}]", "fy_mpa in two places"),
        ("fc_mpa = 30\nthickness_mm = [4, 100]", "run 2, column thickness_mm"),
        (
            "fc_mpa = 30\nwalls = [{thickness_mm = 4}, {}, {}]",
            "run 2, column thickness_mm: missing",
        ),
        ("fc_mpa = [30, 40]", "Run 1 of grid.toml is impossible. thickness_mm: "),
        ("\n".join(f"{n} = {[*range(999)]}" for n in ("fc_mpa", "e_top_mm")), "1 to 20,000"),
    ],
)
def test_a_bad_grid_is_refused(cli, write, text, message):
    said = cli.fails("simulate", "--grid", write("grid.toml", TUBE + text))
    assert message in said
    assert "--" not in said
    assert not cli.root.exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--sql", "SELECT 1"), "just one of"),
        (("--plot", "curves.doc"), ".png"),
        (("--collection", "scfst-2021"), "another collection"),
        (("--bow-ratio", "nan"), "must be numbers"),
        (("--extent", "eighth"), "--extent does not apply to --solver fibre"),
        (("--solver", "solid", "--layers", 8), "--layers does not apply to --solver solid"),
        (("--deck", "stub.in"), "need --solver solid"),
        (("--solver", "solid", "--extent", "eighth", "--elements", 20), "at most 10"),
        (("--thickness", 120), "leaves no core"),
    ],
)
def test_bad_options_are_refused(cli, options, message):
    assert message in cli.fails("simulate", *COLUMN, *options)


def test_a_dask_cluster_gives_the_same_runs(cli, write, monkeypatch):
    grid = write("grid.toml", f"{TUBE}fc_mpa = [30, 60, 90]\nthickness_mm = [2, 4, 8]")
    command = ("simulate", "--grid", grid, "--no-store")
    local = cli.rows(*command)
    monkeypatch.setattr(FibreSolver, "batch_size", 2)
    options = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp"}
    with LocalCluster(n_workers=2, processes=False, **options) as cluster:
        assert cli.rows(*command, "--scheduler", cluster.scheduler_address) == local
