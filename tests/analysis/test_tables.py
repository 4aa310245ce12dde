"""One table in each of a paper's formats."""

import re

import docx
import pandas as pd

from cfstdb.analysis.table_formats import SECTION, Table

AWKWARD = "[1] 50% a_b & \\input{x} | *é*"
TABLE = Table(
    pd.DataFrame(
        {
            "part": ["relative_slenderness", "relative_slenderness", "fy_mpa"],
            "name": [AWKWARD, "≤4\x00", "007"],
            "low": [-1.25, None, 1234.56],
            "never": None,
        }
    ),
    {SECTION: "{part:variable}", "Name": "{name}", "R²|Low": "{low:figures}", "Never": "{never}"},
    "Caption_1",
)


def test_latex_is_plain_ascii_with_everything_escaped():
    latex = TABLE.latex()
    assert latex.isascii()
    assert r"\begin{tabular}{lr}" in latex and r"\caption{Caption\_1}" in latex
    assert r"{}[1] 50\% a\_b \& {\textbackslash}input{\textbraceleft}x{\textbraceright} " in latex
    assert r" {\textbar} *{\'e}* & " in latex
    assert r"\cmidrule(lr){2-2}" in latex and r"\bar\lambda" in latex


def test_latex_compiles_in_any_script(pdflatex):
    alphabets = "".join(map(chr, [*range(0x500), *range(0x2000, 0x2300)]))
    names = ["Dąbrowski", "Đorđević", "韩林海 2004", *re.findall("(?s).{1,64}", alphabets)]
    table = Table(pd.DataFrame({"name": names}), {"Name": "{name}"}, "钢管 ą")
    text = "".join(pdflatex(f"{TABLE.latex()}\n{table.latex()}"))
    assert "Table 2: Gang guan" in text and "Han lin hai 2004" in text and "browski" in text


def test_a_long_latex_table_goes_on_over_pages_under_one_number(pdflatex):
    rows = pd.DataFrame({"row": range(250), "part": ["first"] * 100 + ["second"] * 150})
    table = Table(rows, {SECTION: "{part}", "Heading": "row{row:d}"}, "Long")
    pages = pdflatex(table.latex())
    assert re.findall(r"row(\d+)", "".join(pages)) == [str(row) for row in range(250)]
    assert all("Table 1:" in page and "Heading" in page for page in pages)
    assert "second" in pages[-1]


def test_markdown_keeps_each_cell_in_its_column():
    lines = [[cell.strip() for cell in line.split(" | ")] for line in TABLE.markdown().splitlines()]
    assert lines[2] == ["| Name", "R²: Low |"]
    assert lines[5] == [r"| \[1\] 50% a\_b \& \\input{x} \| \*é\*", "−1.25 |"]
    assert lines[-1] == ["| 007", "1,235 |"]


def test_word_has_a_real_table_under_its_caption(tmp_path):
    TABLE.write(tmp_path / "new" / "table.DOCX")
    document = docx.Document(tmp_path / "new" / "table.DOCX")
    assert document.paragraphs[0].text == "Caption_1"
    assert [[cell.text for cell in row.cells] for row in document.tables[0].rows] == [
        ["", "R²"],
        ["Name", "Low"],
        ["λ̄", "λ̄"],
        [AWKWARD, "−1.25"],
        ["≤4 ", ""],
        ["fy (MPa)", "fy (MPa)"],
        ["007", "1,235"],
    ]
