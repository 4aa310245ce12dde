"""The application: its pages, and what keeps it local."""

from collections.abc import Callable

from flask import Flask, Response
from flask.typing import ResponseReturnValue

from cfstdb.advice.checks import PROCEDURES
from cfstdb.codes import CODES
from cfstdb.columns.derived import title_of
from cfstdb.columns.fields import FIELDS, INPUTS, SECTIONS
from cfstdb.db.database import Database
from cfstdb.web.calculation_sheets import configure_templates
from cfstdb.web.calculator import calculator
from cfstdb.web.check import SETTINGS, check, sheet
from cfstdb.web.design import design
from cfstdb.web.explorer import PAGES as TEST_PAGES
from cfstdb.web.leaderboards import leaderboards
from cfstdb.web.site import Site
from cfstdb.workspace import Workspace

_PAGES: dict[str, Callable[..., ResponseReturnValue]] = {
    "/": calculator,
    "/check": check,
    "/check/sheet": sheet,
    "/design": design,
    **TEST_PAGES,
    "/leaderboards": leaderboards,
}


def create_app(workspace: Workspace) -> Flask:
    app = Flask(__package__)
    # Refusing other host names keeps a foreign page from reaching us by rebinding its own.
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    app.extensions["site"] = Site(workspace, Database.open(workspace))
    configure_templates(app.jinja_env)
    app.jinja_env.globals.update(FIELDS=FIELDS, INPUTS=INPUTS, SECTIONS=SECTIONS, CODES=CODES)
    app.jinja_env.globals.update(PROCEDURES=PROCEDURES, SETTINGS=SETTINGS)
    app.jinja_env.filters.update(title_of=title_of)
    for path, page in _PAGES.items():
        app.get(path)(page)
    app.after_request(_add_security_headers)
    app.after_request(_forbid_caching)
    return app


def warm_up(app: Flask) -> None:
    """Fit the models and read the data now, so that the first answers are quick."""
    for path in ("/", "/check", "/design", "/tests", "/leaderboards"):
        app.test_client().get(path)


def _forbid_caching(response: Response) -> Response:
    """Make a browser ask again on Back, since the data may have changed."""
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _add_security_headers(response: Response) -> Response:
    policy = "default-src 'self'; frame-ancestors 'none'"
    response.headers.setdefault("Content-Security-Policy", policy)
    response.headers["Referrer-Policy"] = "no-referrer"
    return response
