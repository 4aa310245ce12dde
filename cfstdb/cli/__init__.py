"""The `cfstdb` command. Its modules import heavy libraries inside commands, so help is instant."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from cfstdb.cli.options import workspace_options
from cfstdb.errors import CfstError, FieldError

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
# Help heading -> module -> the commands it defines, each as NAME_command.
_COMMANDS = {
    "Set up": {"quickstart": ["quickstart"], "database": ["init", "seed", "status", "transfer"]},
    "Query": {"query": ["query", "export"]},
    "Curate": {
        "extract": ["extract"],
        "importing": ["template", "add", "import"],
        "show": ["show"],
        "review": ["review"],
        "decisions": ["accept", "verify", "correct", "exclude", "merge", "split", "undo"],
        "log": ["log"],
        "changes": ["changes"],
        "release": ["release"],
    },
    "Benchmark": {"bench": ["bench"], "ui": ["ui"], "simulate": ["simulate"]},
    "Apply": {
        "predict": ["predict", "formula"],
        "check": ["check"],
        "design": ["design"],
        "serve": ["serve"],
    },
}
_MODULE_OF = {
    name: module
    for modules in _COMMANDS.values()
    for module, names in modules.items()
    for name in names
}


class _Program(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        # Windows would give a redirected stream its legacy code page.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors=stream.errors)
        # Collecting after every 700 objects costs a fifth of a command's time, and frees little.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)  # which spares the last collection, at exit
        return super().main(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULE_OF)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in _MODULE_OF else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, modules in _COMMANDS.items():
            names = [name for names in modules.values() for name in names]
            with formatter.section(heading):
                formatter.write_dl([(name, _load(name).get_short_help_str(66)) for name in names])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except FieldError as error:
            lines = (f"  --{name.replace('_', '-')}: {text}" for name, text in error.faults.items())
            raise click.ClickException("\n".join(["These options will not do:", *lines])) from error
        except CfstError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except OSError as error:
            if error.errno is None:
                raise click.ClickException(str(error)) from error
            place = f": {error.filename}" if error.filename else ""
            raise click.ClickException(f"{os.strerror(error.errno)}{place}.") from error


def _load(name: str) -> click.Command:
    module = import_module(f"{__name__}.{_MODULE_OF[name]}")
    command: click.Command = getattr(module, f"{name}_command")
    return command


@click.group("cfstdb", cls=_Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cfstdb")
@workspace_options(hidden=False)
def main() -> None:
    """A test database and model benchmark for concrete-filled steel tube columns.

    Start with `cfstdb quickstart`. The options below also work after any command.
    """
