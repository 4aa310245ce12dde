"""Authors and papers are made up."""

import re

import pandas as pd
import pytest
from support import Cli
from synthetic import HEADER, sheet

from cfstdb.curation.bibtex import bibliography
from cfstdb.db.database import Database

ARTICLE = """@article{roedoe2001,
  author = {Roe, A. and Doe, B.},
  title = {Tests on {CFST} stubs with 50\\% rubber},
  journal = {Tubes \\& Pipes},
  year = {2001},
  volume = {12},
  number = {3},
  pages = {45--67},
  doi = {10.1000/tube_1},
}
"""
THESIS = """@phdthesis{poe2003,
  author = {Poe, C.},
  title = {Long filled tubes under axial load},
  school = {Aston University},
  year = {2003},
}
"""


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bibtex")
    rows = (
        'Roe & Doe 2001,A1,114.3,3.6,400,350,40.5,1114,"Roe, A. and Doe, B. (2001). Tests on CFST '
        'stubs with 50% rubber. Tubes & Pipes, 12(3), 45-67.",https://doi.org/10.1000/TUBE_1',
        'Poe 2003,B1,168.3,4.5,1500,355,52,1950,"C. Poe, “Long filled tubes under axial load,” '
        'Ph.D. thesis, Aston University, 2003.",',
        "Lab @ Aston 2005,C1,219.1,5,650,300,30,2600,,",
    )
    cli = Cli(folder / "workspace")
    cli("import", sheet(folder / "a.csv", *rows, header=f"{HEADER},citation,doi"))
    cli("release", "create", "v1")
    return cli.workspace


@pytest.mark.parametrize("release", [None, "v1"])
def test_papers_get_entries_of_their_kind_and_a_bare_name_gets_none(workspace, release):
    database = Database.open(workspace, release)
    comment = "% No reference is known for Lab at Aston 2005\n"
    assert bibliography(database, database.view("v_tests")) == f"{THESIS}\n{ARTICLE}\n{comment}"


@pytest.mark.parametrize(
    "column", ["listing_id", "listing_key", "specimen_id", "specimen_key", "source_id", "source"]
)
def test_only_the_given_rows_are_cited(workspace, column):
    database = Database.open(workspace)
    view = "v_specimens" if column == "specimen_key" else "v_listings"
    rows = database.query(f"SELECT {column} FROM {view} WHERE label = 'B1'")
    assert bibliography(database, rows) == THESIS
    assert bibliography(database, pd.DataFrame(columns=[column])) == ""


def test_other_scripts_compile_and_keep_their_original_words(cli, tmp_path, pdflatex):
    rows = (
        'Zeng 2004,A1,114.3,3.6,400,350,40.5,1114,"曾大明, 欧阳文. 圆CFRP钢管短柱试验[J]. '
        '钢管学报, 2004, 12(3): 45-67."',
        'Dąb 2003,B1,168.3,4.5,1500,355,52,1950,"Dąb, A. and Đorđević, B. (2003). Tubes of Δ ≥ 5 '
        'in {Łódź at 20 °C. Трубы, 2(1), 4-7."',
    )
    cli("import", sheet(tmp_path / "a.csv", *rows, header=f"{HEADER},citation"))
    cli("export", "v_tests", "--to", tmp_path / "rows.csv", "--bibtex", tmp_path / "rows.bib")
    entries = (tmp_path / "rows.bib").read_text("utf-8")
    for original in "曾大明 and 欧阳文", "圆CFRP钢管短柱试验", "钢管学报":
        assert f"{{{original}}}" in entries
    assert "Трубы" in entries
    printed = " ".join("".join(pdflatex("", entries)).split())
    assert "Daming Zeng and Wen Ouyang. Yuan CFRP gang guan duan zhu shi yan." in printed
    assert "In Chinese" in printed and "truby" in printed


def test_every_published_source_compiles(published, pdflatex, tmp_path):
    database = Database.open(published.workspace)
    entries = bibliography(database, database.view("v_listings"))
    assert "References" in pdflatex("", entries, pages=[1])[0]
    printed = (tmp_path / "paper.bbl").read_text().count(r"\bibitem")
    assert printed == len(re.findall(r"(?m)^@(?!preamble)", entries)) > 500
