"""Suite files: which models meet which tasks under which protocols."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from importlib.resources.abc import Traversable
from itertools import chain, product
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, JsonValue, ValidationError

from cfstdb.bench.protocols import PROTOCOLS
from cfstdb.bench.tasks import Task, built_in_tasks
from cfstdb.columns.fields import SECTIONS
from cfstdb.errors import CfstError
from cfstdb.models.expressions import Expression
from cfstdb.models.model import EQUATION, Model, Reads, Scaling
from cfstdb.models.registry import GROUPS, MODELS, expand_groups

_LONGEST_TAG = 5000


class Combination(NamedTuple):
    """One run to be made, by its names."""

    task: str
    model: str
    protocol: str


class _StrictTable(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Benchmark(_StrictTable):
    tasks: list[str] = Field(min_length=1)
    protocols: list[str] = ["programme"]
    models: list[str] = Field(min_length=1)


class _ModelTable(_StrictTable):
    like: str | None = None
    factory: str | None = Field(None, pattern=r"^\w+(\.\w+)*:\w+(\.\w+)*$")
    equation: str | None = None
    coefficients: dict[str, FiniteFloat] = {}
    settings: dict[str, JsonValue] = {}
    grid: dict[str, Annotated[list[JsonValue], Field(min_length=1)]] = {}
    tuning_folds: int = Field(5, ge=2)
    kind: Literal["code", "learned", "simulation"] = "learned"
    reads: Reads = "inputs"
    scaling: Scaling | None = None
    pool: tuple[str, ...] = ()
    multi_output: bool = False
    interval: bool = False


class _SuiteFile(_StrictTable):
    benchmarks: list[_Benchmark] = Field(min_length=1)
    models: dict[str, _ModelTable] = {}
    tasks: dict[str, dict[str, JsonValue]] = {}
    variants: tuple[Literal["sweeps", "simulations", "conflicts"], ...] = ()


@dataclass(frozen=True)
class Suite:
    name: str
    tasks: Mapping[str, Task]
    models: Mapping[str, Model]
    """Every task and model that the suite can name: the built-in ones and its own."""
    entries: tuple[Combination, ...] = ()
    variants: tuple[str, ...] = ()
    """The kinds of variant to make of its runs, for the report: see docs/studies.md."""
    address: str = ""
    """What `load_suite` takes to read it again: its full path, or a built-in suite's name."""

    def narrow(
        self, tasks: Sequence[str] = (), protocols: Sequence[str] = (), models: Sequence[str] = ()
    ) -> "Suite":
        """Keep the entries with these names. A name that none has takes the place of the others."""
        # Each combination of the names given is kept apart, so that none can crowd out another.
        groups = [list(self.entries)]
        for axis, wanted in self._expand(tasks, models, protocols).items():
            if wanted:
                groups = [
                    [entry for entry in group if getattr(entry, axis) == name]
                    or [entry._replace(**{axis: name}) for entry in group]
                    for group in groups
                    for name in wanted
                ]
        return replace(self, entries=tuple(dict.fromkeys(chain.from_iterable(groups))))

    def with_benchmark(
        self, tasks: Sequence[str], protocols: Sequence[str], models: Sequence[str]
    ) -> "Suite":
        """Return the suite with every combination of these added."""
        names = self._expand(tasks, models, protocols)
        added = (Combination(*combination) for combination in product(*names.values()))
        return replace(self, entries=tuple(dict.fromkeys((*self.entries, *added))))

    def _expand(
        self, tasks: Sequence[str], models: Sequence[str], protocols: Sequence[str]
    ) -> dict[str, Sequence[str]]:
        check_names("task", tasks, self.tasks)
        check_names("model", models, [*GROUPS, *self.models])
        check_names("protocol", protocols, PROTOCOLS)
        return {"task": tasks, "model": expand_groups(models), "protocol": protocols}


def check_names(what: str, names: Iterable[str], known: Iterable[str]) -> None:
    choices = list(known)
    for name in names:
        if name not in choices:
            raise CfstError(f"There is no {what} {name!r}. Choose from: {', '.join(choices)}.")


def load_suite(name_or_path: str | Path) -> Suite:
    """Read a built-in suite by its name, or a user's by its path."""
    built_in = {
        file.name.removesuffix(".toml"): file
        for file in sorted(files("cfstdb.benchmarks").iterdir(), key=str)
        if file.name.endswith(".toml") and file.name != "tasks.toml"
    }
    path = Path(name_or_path)
    if name_or_path in built_in:
        return _read_suite(built_in[str(name_or_path)], None)
    if not path.is_file():
        raise CfstError(
            f"There is no suite {str(name_or_path)!r}. "
            f"Choose from {', '.join(built_in)}, or give the path of a TOML file."
        )
    return _read_suite(path.resolve(), path.resolve().parent)


def _read_suite(file: Traversable, folder: Path | None) -> Suite:
    try:
        written = _SuiteFile(**tomllib.loads(file.read_text(encoding="utf-8-sig")))
        tasks = built_in_tasks() | {
            name: _parse_task(name, own) for name, own in written.tasks.items()
        }
        models = MODELS | {
            key: _parse_model(key, own, folder) for key, own in written.models.items()
        }
        for key in written.models:
            _check_model(models[key], tasks)
        name = file.name.removesuffix(".toml")
        address = str(folder / file.name) if folder else name
        suite = Suite(name, tasks, models, variants=written.variants, address=address)
        for benchmark in written.benchmarks:
            suite = suite.with_benchmark(benchmark.tasks, benchmark.protocols, benchmark.models)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise CfstError(f"{file.name}: {'; '.join(faults)}.") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, CfstError) as error:
        raise CfstError(f"{file.name}: {error}") from error
    return suite


def _parse_task(name: str, table: dict[str, JsonValue]) -> Task:
    if name in built_in_tasks():
        raise CfstError(f'Task {name} is built in. Give yours another name, and like = "{name}".')
    inherited = {}
    if like := table.pop("like", None):
        check_names("task", [str(like)], built_in_tasks())
        # External tests belong to the rows that the built-in query selects.
        own = {"title", "external"} if "query" in table else {"title"}
        inherited = built_in_tasks()[str(like)].model_dump(exclude=own)
    task = Task.model_validate(inherited | table | {"name": name})
    _check_length(f"task {name}", task.model_dump_json())
    return task


def _parse_model(key: str, table: _ModelTable, folder: Path | None) -> Model:
    if key in GROUPS or ((table.factory or table.equation) and key in MODELS):
        raise CfstError(f"The name {key} is taken. Give your model another.")
    if len(starts := table.model_fields_set & {"like", "factory", "equation"}) > 1:
        raise CfstError(f"Model {key} has {' and '.join(sorted(starts))}. Keep one.")
    if table.equation is not None:
        base = _parse_equation(key, table.equation, table)
    elif table.coefficients:
        raise CfstError(f"Model {key} has coefficients, and so needs an equation.")
    elif table.factory:
        base = Model(key, table.factory, reads="inputs", sections=SECTIONS, folder=folder)
    elif (table.like or key) in MODELS:
        base = MODELS[table.like or key]
    else:
        raise CfstError(
            f'Model {key} needs an equation, factory = "module:name", or like = one of '
            f"{', '.join(MODELS)}."
        )
    names = table.model_fields_set - {"like", "equation", "coefficients", "settings", "interval"}
    given = {name: getattr(table, name) for name in names}
    model = replace(base, key=key, **given).with_settings(table.settings)
    return model.with_interval() if table.interval else model


def _parse_equation(key: str, text: str, table: _ModelTable) -> Model:
    if others := table.model_fields_set - {"equation", "coefficients", "pool", "kind", "interval"}:
        raise CfstError(f"The equation {key} takes no {', '.join(sorted(others))}.")
    names = Expression(text).names
    if unused := [name for name in table.coefficients if name not in names]:
        raise CfstError(f"The equation {key} does not use its coefficient {', '.join(unused)}.")
    free = {"coefficients": table.coefficients} if table.coefficients else {}
    variables = tuple(name for name in names if name not in table.coefficients)
    return Model(key, EQUATION, {"equation": text, **free}, sections=SECTIONS, variables=variables)


def _check_length(what: str, definition: str) -> None:
    if len(definition) > _LONGEST_TAG:
        raise CfstError(
            f"The definition of {what} exceeds the {_LONGEST_TAG} characters that MLflow can hold. "
            "Shorten it."
        )


def _check_model(model: Model, tasks: Mapping[str, Task]) -> None:
    _check_length(f"model {model.key}", model.definition)
    fitted_parts = (model.grid, model.scaling, model.pool, model.has_coefficients)
    is_code = model.kind == "code" or model.interval == "fixed"
    if is_code and (any(fitted_parts) or model.reads == "mechanics"):
        raise CfstError(
            f"A code is never fitted, so {model.key} can have no grid, scaling, pool, coefficients "
            'or mechanics. Remove them, or set kind = "learned".'
        )
    check_names("task", model.pool, tasks)
    if model.pool and model.reads == "inputs":
        raise CfstError(
            f"Tasks differ in their inputs, so the pooled model {model.key} needs "
            'reads = "mechanics" or "columns".'
        )
    for name in model.pool:
        if tasks[name].as_published or not tasks[name].predicts_load:
            raise CfstError(f"Only curated tasks that predict the load can be pooled, not {name}.")
