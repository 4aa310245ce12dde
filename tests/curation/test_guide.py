"""The curator's guide, followed word for word."""

import re
import shlex
import shutil
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import make_url
from support import Cli

DOCS = Path(__file__).parents[2] / "docs"
PRACTICE, ON_PUBLISHED_DATA = (DOCS / "curation.md").read_text("utf-8").split("## On the published")


def lines_of(text):
    scripts = re.findall(r"^```sh\n(.*?)^```", text, re.S | re.M)
    return [shlex.split(line) for script in scripts for line in script.splitlines()]


@pytest.fixture(params=["sqlite", "postgresql"])
def workspaces(request, tmp_path):
    """The guide's three workspaces. On PostgreSQL, each has a schema of its own."""
    urls = dict.fromkeys(("practice", "colleague", "reviewer"))
    if request.param == "postgresql":
        url = request.getfixturevalue("postgres_url")
        with psycopg.connect(url, autocommit=True) as admin:
            for name in urls:
                admin.execute(f"CREATE SCHEMA {name}")
                own = make_url(url).update_query_dict({"options": f"-csearch_path={name}"})
                urls[name] = own.render_as_string(hide_password=False)
    return {name: Cli(tmp_path / name, url) for name, url in urls.items()}


def test_the_guide_leads_from_a_pdf_to_a_restored_release(workspaces, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(DOCS / "examples", "docs/examples")
    name, sheet = re.search(r"`(\w+\.csv)`:\n\n```csv\n(.*?)```", PRACTICE, re.S).groups()
    Path(name).write_text(sheet, "utf-8")
    printed = {}
    for program, *words in lines_of(PRACTICE):
        if program == "export":
            cli = workspaces[words[0].removeprefix("CFSTDB_WORKSPACE=")]
        else:
            printed[" ".join(words)] = cli(*words).stdout

    practice, colleague, reviewer = workspaces.values()
    shown = re.search(r"```text\n(.*?)```", PRACTICE, re.S)[1]
    assert shown.split() == next(v for k, v in printed.items() if "paper --dry-run" in k).split()
    assert re.search(r"Example 2032 +above_euler +2 +2", printed["review --summary"])
    assert practice.rows("review") == []
    tests = "SELECT label, fy_mpa, evidence FROM v_ccfst_concentric ORDER BY label"
    expected = [
        {"label": "E1", "fy_mpa": 340, "evidence": "checked"},
        {"label": "E2", "fy_mpa": 340, "evidence": "checked"},
        {"label": "S1", "fy_mpa": 350, "evidence": "checked"},
        {"label": "S2", "fy_mpa": 355, "evidence": "checked"},
        {"label": "S3", "fy_mpa": 305, "evidence": "compiled"},
    ]
    assert practice.query(tests) == colleague.query(tests) == expected
    assert reviewer.rows("query", tests, "--release", "v1") == expected
    assert reviewer.rows("release", "list") == practice.rows("release", "list")
    assert "10.0000/synthetic.2031.07" in Path("tests.bib").read_text("utf-8")


def test_the_examples_on_the_published_data_run(published):
    summary, tests = (published.rows(*words[1:]) for words in lines_of(ON_PUBLISHED_DATA))
    assert {row["source"]: row["tests"] for row in summary}["Cai 1991"] == len(tests)
