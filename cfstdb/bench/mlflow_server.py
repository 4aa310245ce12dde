"""MLflow's pages for a workspace, on loopback, for as long as `cfstdb ui` runs."""

import logging
import os
import signal
import warnings
from collections.abc import Callable
from threading import Lock
from urllib.parse import urlsplit

import psutil
from flask import Flask, Response, request
from waitress.server import create_server

from cfstdb.bench.mlflow_pages import page_script, update_boards
from cfstdb.bench.partitions import TaskData
from cfstdb.bench.runs import Runs
from cfstdb.bench.store import Store
from cfstdb.common.loopback import HOST, listen
from cfstdb.db.database import Database
from cfstdb.workspace import Workspace

_ADDRESS_FILE = "ui-address"
_SCRIPT = "cfstdb-boards.js"
_THREADS = 8


def mlflow_address(workspace: Workspace) -> str | None:
    """Return where a browser finds the runs: a team's server, a running `cfstdb ui`, or nowhere."""
    store = Store(workspace)
    if store.is_server:
        parts = urlsplit(store.uri)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
    if not (file := store.folder / _ADDRESS_FILE).exists():
        return None
    process_id, address = file.read_text().split()
    return address if psutil.pid_exists(int(process_id)) else None


def serve(runs: Runs, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve until interrupted. Port 0 takes any free one. `on_ready` is given the address."""
    store = runs.store
    with listen(port) as listener:
        app = _mlflow_app(store)
        _add_board_hooks(app, runs.workspace, runs.release)
        server = create_server(app, sockets=[listener], threads=_THREADS)
        address = f"http://{HOST}:{listener.getsockname()[1]}"
        store.folder.mkdir(parents=True, exist_ok=True)
        (store.folder / _ADDRESS_FILE).write_text(f"{os.getpid()} {address}")
        # Being terminated must stop the server as cleanly as Ctrl-C does.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            on_ready(address)
            server.run()
        finally:
            (store.folder / _ADDRESS_FILE).unlink(missing_ok=True)


def _mlflow_app(store: Store) -> Flask:
    """Return MLflow's application. It checks hosts and origins because waitress is imported."""
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    # Their remarks on ordinary requests would fill the terminal. A page shows its own errors.
    warnings.filterwarnings("ignore", module="mlflow")
    for name in ("mlflow.server.handlers", "waitress.queue"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with store.client():
        import mlflow
        from mlflow.server import app

    mlflow.set_tracking_uri(store.uri)
    mlflow.set_registry_uri(store.uri)
    return app


def _requested_experiments() -> list[str]:
    """Return the ids of the experiments whose runs or description the request asks for."""
    body = request.get_json(silent=True) or {}
    if request.path.endswith("/runs/search"):
        return list(body.get("experiment_ids", []))
    if request.path.endswith("/graphql"):
        asked = body.get("variables", {}).get("input", {})
        return [asked["experimentId"]] if "experimentId" in asked else []
    return (
        request.args.getlist("experiment_id") if request.path.endswith("/experiments/get") else []
    )


def _add_board_hooks(app: Flask, workspace: Workspace, release: str | None) -> None:
    """Check a task's runs whenever a page lists them, and let the page open on the boards."""
    database, one_at_a_time = Database.open(workspace, release), Lock()
    by_state: dict[int, TaskData] = {}

    def runs_now() -> Runs:
        # Every change to the data is a new entry of the log, and a release never changes.
        state = 0 if release else database.query("SELECT COUNT(*) AS n FROM decisions")["n"].item()
        if state not in by_state:
            by_state.clear()
            by_state[state] = TaskData(database)
        return Runs(workspace, release, task_data=by_state[state])

    @app.before_request
    def check_runs() -> None:
        if ids := _requested_experiments():
            with one_at_a_time:
                runs = runs_now()
                for task, experiment in list(runs.experiments.items()):
                    if experiment.experiment_id in ids and task in runs.tasks:
                        update_boards(runs, [task])

    @app.get(f"/{_SCRIPT}")
    def script() -> Response:
        with one_at_a_time:
            return Response(page_script(runs_now()), mimetype="text/javascript")

    @app.after_request
    def add_script(response: Response) -> Response:
        if request.path == "/" and response.mimetype == "text/html":
            response.direct_passthrough = False
            tag = f'<head><script src="{_SCRIPT}"></script>'
            response.set_data(response.get_data(as_text=True).replace("<head>", tag, 1))
            response.headers["Cache-Control"] = "no-store"
        return response
