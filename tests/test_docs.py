"""The docs are part of the product: generated pages are current, and examples work."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import generate
import pytest
from support import Cli
from typesetting import two_column_paper

from cfstdb.cli import main

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
# These need a server or minutes of fitting, so only their options are checked here.
NOT_RUN = re.compile(r"cfstdb (ui|serve|seed|quickstart|transfer|bench r\w+ (full|papers|-))")
PLAIN_COMMAND = re.compile(r"cfstdb (?!.* > \S+$).*")


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.S | re.M)
    return [(language, text) for language, text in found if language in languages]


def commands_in(script):
    lines = script.replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("cfstdb ")]


@pytest.mark.parametrize("name", generate.PAGES)
def test_generated_pages_are_current(name):
    write = generate.PAGES[name]
    assert (ROOT / "docs" / name).read_text("utf-8") == write(), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_commands_exist(page):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
    for _, script in blocks(page, "sh"):
        for words in commands_in(script):
            command, context = main, click.Context(main)
            while isinstance(command, click.Group):
                command = command.get_command(context, words.pop(0))
            known = {
                flag for option in command.params for flag in option.opts + option.secondary_opts
            }
            assert {word for word in words if word.startswith("--")} <= known | {"--help"}


def test_every_command_is_mentioned_in_a_guide():
    guides = " ".join(page.read_text("utf-8") for page in PAGES if page.name != "commands.md")
    for name in main.list_commands(click.Context(main)):
        assert re.search(rf"(cfstdb |`){name}\b", guides), name


def test_sql_recipes_give_rows_on_both_databases(published, postgres_url):
    published("transfer", postgres_url)
    recipes = blocks("docs/sql.md", "sql")
    assert len(recipes) > 5
    for _, sql in recipes:
        assert len(published.query(sql)) == len(Cli(published.root, postgres_url).query(sql)) > 0


# The collections that each guide's examples need; None for all. Curation and research are
# run by tests of their own.
GUIDES = {
    "importing": (),
    "extracting": (),
    "codes": (),
    "solid": (),
    "solver": ("megahed-2024",),
    **dict.fromkeys(("sql", "design", "predict", "formula", "reliability", "benchmark")),
    "own-tests": None,
}


@pytest.mark.parametrize("page", GUIDES)
def test_examples_run_as_written(page, request, tmp_path, monkeypatch):
    cli = request.getfixturevalue("seeded" if GUIDES[page] is None else "cli")
    if GUIDES[page]:
        cli("seed", *GUIDES[page], "--data-dir", request.getfixturevalue("data_dir"))
    monkeypatch.chdir(tmp_path)
    two_column_paper(tmp_path / "paper.pdf")
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    named = r"`([\w.]+\.(?:csv|py|toml))`[^\n]*:\n\n```\w+\n(.*?)^```"
    files = dict(re.findall(named, text, re.S | re.M))
    for name, content in files.items():
        Path(name).write_text(content, "utf-8")
    for language, script in blocks(f"docs/{page}.md", "sh", "python"):
        if language == "python":
            exec(script, {})
        elif NOT_RUN.search(script) or "python " in script:
            continue
        elif all(PLAIN_COMMAND.fullmatch(line) for line in script.splitlines()):
            for words in commands_in(script):
                cli(*words)
        else:
            path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
            subprocess.run(["bash", "-ec", script], check=True, env=os.environ | {"PATH": path})
    if "mine.toml" in files:
        assert "power-law" in cli("bench", "run", "mine.toml", "--jobs", 1).stdout
