"""The filters of the Tests page: exact bounds, the search, and why nothing is found."""

import threading

import pytest
from playwright.sync_api import expect
from synthetic import ROWS, sheet
from werkzeug.serving import make_server

from cfstdb.web.app import create_app


def test_a_bound_holds_a_ratio_that_equals_it(curator, tmp_path):
    header = "source,label,B (mm),H (mm),t (mm),L (mm),fy (MPa),fc (MPa),e (mm),Nu (kN)"
    rows = (
        "Synthetic 2001,A1,100.1,100.1,2.86,300.3,300,30,35.035,500",
        # Its squash load is 1900 × 300 + 8100 × 30 N = 813 kN.
        "Synthetic 2001,A2,100,100,5,400,300,30,0,894.3",
    )
    curator("import", sheet(tmp_path / "a.csv", *rows, header=header))
    client = create_app(curator.workspace).test_client()
    for name, exact in {
        "length_ratio": 3,
        "wall_slenderness": 35,
        "eccentricity_ratio": 0.35,
    }.items():
        assert curator.value(f"SELECT label FROM v_tests WHERE {name} = {exact}") == "A1"
        assert "Tests: 1," in client.get(f"/tests?{name}_from={exact}&{name}_to={exact}").text
    assert curator.value("SELECT label FROM v_tests WHERE load_ratio = 1.1") == "A2"


@pytest.fixture
def address(cli, tmp_path):
    cli("import", sheet(tmp_path / "a.csv", *ROWS))
    cli("import", sheet(tmp_path / "b.csv", "Thesis 1999,T1,114.3,3.6,400,390,40.5,1115"))
    cli("merge", "L1", "L4", "--reason", "one photograph")
    cli("correct", 3, "tube_material=stainless", "fy_mpa=310", "--reason", "table 1")
    server = make_server("127.0.0.1", 0, create_app(cli.workspace))
    threading.Thread(target=server.serve_forever).start()
    yield f"http://127.0.0.1:{server.port}/tests"
    server.shutdown()


def test_a_researcher_finds_a_paper_and_learns_why_there_is_no_test(address, page):
    expect.set_options(timeout=30_000)
    page.goto(address)
    search, why = page.get_by_role("searchbox"), page.get_by_role("status")
    search.fill("thessis")
    expect(why).to_contain_text("Did you mean 'Thesis 1999'?")
    search.fill("thesis t1")
    expect(page.locator("#list")).to_contain_text("Synthetic 2001also listed under Thesis 1999")
    page.get_by_role("link", name="Synthetic 2001").click()
    expect(page.locator("#decisions")).to_contain_text("with L4 (specimen 1, Thesis 1999, T1)")

    page.go_back()
    search.fill("")
    page.get_by_label("L/D to").fill("3")
    page.get_by_label("Tube material").select_option("stainless")
    expect(why).to_contain_text("“Tests: Ordinary” and “Tube material: Stainless” together")
    why.get_by_role("link", name="Ordinary").click()
    expect(page.locator("#count")).to_contain_text("Tests: 1,")
    page.get_by_label("L/D from").fill("5")
    expect(page.locator("#fault-length_ratio")).to_have_text("“from” (5) is above “to” (3)")
    page.get_by_label("L/D from").fill("")
    page.get_by_role("link", name="Synthetic 2001").click()
    expect(page.locator("#decisions")).to_contain_text("correct fy_mpa from 300 to 310 in L3")
