"""The Tests page: any subset of the tests plotted, listed and downloaded, and one test traced."""

import math
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import pandas as pd
from flask import render_template, request, send_file
from flask.typing import ResponseReturnValue

from cfstdb.analysis.labels import with_unit
from cfstdb.columns.derived import DERIVED, title_of
from cfstdb.columns.fields import FIELDS
from cfstdb.columns.members import Members
from cfstdb.common.spreadsheets import write_table
from cfstdb.curation.tracing import trace
from cfstdb.db.frames import records
from cfstdb.db.views import ADDED_COLUMNS
from cfstdb.errors import CfstError
from cfstdb.web import filters
from cfstdb.web.charts import Chart
from cfstdb.web.empty_results import explain_no_tests
from cfstdb.web.forms import Form
from cfstdb.web.site import current_site

_AXES = (
    *filters.RANGES,
    *("load_ratio", "thickness_mm", "length_mm", "confinement_factor", "relative_slenderness"),
)
_DEFAULTS = filters.DEFAULTS | {"x": "length_ratio", "y": "load_ratio"}
_IN_HEADLINE = ("source", "label", "citation", "doi", "origin")
_PAGE_ROWS, _MOST_POINTS = 100, 10_000
_CHART_WIDTH = 960


def explorer() -> str:
    form = Form.submitted(_DEFAULTS)
    x, y = form.choice("x", _AXES), form.choice("y", _AXES)
    result: dict[str, object] = {}
    with form.catching():
        database = current_site().database
        subset = filters.subset_from_form(form, database)
        needed = ("specimen_id", "programme", "quarantine", *filters.LISTED, x, y)
        tests = database.query(subset.sql(needed))
        result = {
            "tests": tests,
            "sql": subset.sql(),
            "other_papers": subset.search.other_names() if subset.search else [],
            "found_under": subset.search.found_elsewhere() if subset.search else {},
            "no_tests": explain_no_tests(subset, form, database) if tests.empty else None,
            **_chart_context(tests, x, y),
            **_pagination_context(tests),
        }

    def query_string(**changes: object) -> str:
        values = form.values | changes
        return "?" + urlencode({k: v for k, v in values.items() if v != _DEFAULTS.get(k)})

    return render_template(
        "explorer.html",
        form=form,
        filters=filters,
        axes={name: title_of(name) for name in _AXES},
        meanings=ADDED_COLUMNS,
        heading=with_unit,
        query_string=query_string,
        **result,
    )


def download(ending: str) -> ResponseReturnValue:
    """Send a file with every field of the tests that the same filters list."""
    database = current_site().database
    try:
        subset = filters.subset_from_form(Form.submitted(_DEFAULTS), database)
    except CfstError as error:
        return str(error), 400, {"Content-Type": "text/plain; charset=utf-8"}
    with TemporaryDirectory() as folder:
        write_table(database.query(subset.sql()), path := Path(folder, f"tests.{ending}"))
        return send_file(BytesIO(path.read_bytes()), as_attachment=True, download_name=path.name)


def specimen(specimen_id: int) -> ResponseReturnValue:
    try:
        traced = trace(current_site().database, str(specimen_id))
    except CfstError:
        return render_template("no_specimen.html", specimen_id=specimen_id), 404
    own_first = traced.sources["source"] != traced.specimen["source"].iloc[0]
    papers = traced.sources.loc[own_first.sort_values(kind="stable").index]
    parts = vars(traced) | {
        "papers": papers.dropna(subset=["citation", "doi"], how="all").drop_duplicates(
            ["citation", "doi"]
        ),
        # Several listings may give the same other value.
        "conflicts": traced.conflicts.filter(regex="field|value|text|rule").drop_duplicates(),
    }
    section = traced.specimen["section"].iloc[0]
    return render_template(
        "specimen.html",
        members=Members.from_frame(traced.specimen),
        curated=[
            name
            for name, field in FIELDS.items()
            if name not in _IN_HEADLINE and section in field.sections
        ],
        derived=(*DERIVED, "load_ratio"),
        **{name: records(rows) for name, rows in parts.items()},
    )


PAGES: dict[str, Callable[..., ResponseReturnValue]] = {
    "/tests": explorer,
    "/tests.<any(csv, xlsx):ending>": download,
    "/tests/<int:specimen_id>": specimen,
}


def _chart_context(tests: pd.DataFrame, x: str, y: str) -> dict[str, object]:
    points = tests.dropna(subset=[x, y]).iloc[:: len(tests) // _MOST_POINTS + 1]
    if points.empty:
        return {}
    chart = Chart.of((title_of(x), points[x]), (title_of(y), points[y]), _CHART_WIDTH, log=True)
    shown = points[["specimen_id", "section"]].assign(
        across=chart.x(points[x]),
        up=chart.y(points[y]),
        name=points["source"] + (", " + points["label"].astype("str")).fillna(""),
        values=[f"{across:.6g} {up:.6g}" for across, up in points[[x, y]].to_numpy()],
    )
    return {"chart": chart, "points": shown.to_numpy().tolist()}


def _pagination_context(tests: pd.DataFrame) -> dict[str, object]:
    page_count = max(1, math.ceil(len(tests) / _PAGE_ROWS))
    page = min(max(1, request.args.get("page", 1, int)), page_count)
    first = (page - 1) * _PAGE_ROWS
    listed = records(tests.iloc[first : first + _PAGE_ROWS])
    return {"listed": listed, "first": first + 1, "page": page, "page_count": page_count}
