"""The one rule for whether a run is current, for the commands, the pages, the report and MLflow.

A run is current if planning it again would give the same data, folds, training pool, settings and
code.
"""

from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path

from cfstdb.bench.partitions import Partition
from cfstdb.bench.planning import Planner, engine_hash
from cfstdb.bench.stored_run import StoredRun
from cfstdb.bench.tasks import Task
from cfstdb.errors import CfstError
from cfstdb.models.model import SUBMITTED, Model
from cfstdb.models.provenance import missing_modules
from cfstdb.models.registry import MODELS


class Change(StrEnum):
    """Why a run is not current, from the least change to the greatest."""

    CODE = "its code changed"
    LIBRARY = "a module that it needs is not installed"
    SETTINGS = "its settings changed"
    POOL = "its training pool changed"
    FOLDS = "its folds changed"
    DATA = "its data changed"


STILL_COMPARABLE = (Change.CODE, Change.LIBRARY, Change.SETTINGS)
"""After these changes a score is still on today's tests, so it stays on the board, unranked."""


def find_change(
    run: StoredRun,
    partition: Partition,
    model: Model | None,
    tasks: Mapping[str, Task],
    planner: Planner,
    *,
    is_shared: bool,
) -> Change | None:
    """Return what has changed since a run on the data of `partition`; None if it is current.

    Args:
        run: A run whose `data_hash` is that of the partition.
        partition: Today's folds of its task under its protocol.
        model: Its model as defined today. None takes the definition that the run recorded.
        tasks: The tasks that its pool may name.
        planner: A planner on today's data.
        is_shared: Whether the run may be a colleague's, whose module is not on this machine.
    """
    if run.tags["folds_hash"] != partition.folds_hash:
        return Change.FOLDS
    if run.kind == SUBMITTED:
        return None
    if (recorded := _recorded_model(run)) is None:
        return Change.CODE
    model = model or recorded
    try:
        planned = planner.plan(partition, recorded, tasks, run.tags["code_hash"])
    except CfstError:  # A task of its pool is gone, or its query no longer runs.
        return Change.POOL
    if run.tags.get("pool_hash", planned.source.hash) != planned.source.hash:
        return Change.POOL
    if recorded.definition != model.definition:
        return Change.SETTINGS
    is_checkable = not find_missing_modules(run, model)
    if not (is_checkable or is_shared):
        return Change.LIBRARY
    code_hash = planner.code_hash(model) if is_checkable else run.tags["code_hash"]
    if (run.tags["code_hash"], run.tags.get("engine_hash")) != (code_hash, engine_hash()):
        return Change.CODE
    if run.tags["fingerprint"] != planned.fingerprint:
        return Change.POOL if model.pool else Change.SETTINGS
    return None


def find_missing_modules(run: StoredRun, model: Model) -> list[str]:
    """Return the modules that a run's model used, and that this machine lacks."""
    return missing_modules(model, run.tags.get("modules", "").split())


def _recorded_model(run: StoredRun) -> Model | None:
    """Return the model as the run describes it. Never build it: anybody may write to a store."""
    if not (definition := run.tags.get("definition")):
        return MODELS.get(run.model)
    suite_file = Path(run.tags["suite_file"])
    folder = suite_file.parent if suite_file.is_absolute() else None
    return Model.from_definition(definition, folder)
