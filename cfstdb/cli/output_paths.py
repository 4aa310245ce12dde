"""The paths that no command may write to. `common.files` sees that the others lose nothing."""

from pathlib import Path

import click

from cfstdb.workspace import Workspace


class OutputPath(click.Path):
    """The type of every parameter that names something to write."""


def refuse_unsafe_outputs(ctx: click.Context, workspace: Workspace) -> None:
    """Refuse an output that is also an input or another output, or that the workspace needs."""
    paths = {
        parameter: value
        for parameter in ctx.command.params
        if isinstance(value := ctx.params.get(parameter.name or ""), Path)
    }
    for parameter, path in paths.items():
        if not isinstance(parameter.type, OutputPath):
            continue
        faults = [
            f"is also given as {other.get_error_hint(ctx)}"
            for other, other_path in paths.items()
            if other is not parameter and _is_same_file(path, other_path)
        ]
        if workspace.owns(path):
            faults.append("is where the workspace keeps its own data")
        if _is_published_file(path, workspace):
            faults.append("is a published file that `cfstdb seed` reads")
        if faults:
            raise click.BadParameter(f"{path} {faults[0]}; choose another name", ctx, parameter)


def _is_same_file(path: Path, other: Path) -> bool:
    if path.exists() and other.exists():
        return path.samefile(other)
    return path.resolve() == other.resolve()


def _is_published_file(path: Path, workspace: Workspace) -> bool:
    path = path.resolve()
    if path.parent != workspace.data_dir:
        return False
    from cfstdb.curation.manifests import load_manifests

    return any(
        file.urls and file.name == path.name
        for manifest in load_manifests().values()
        for file in manifest.files
    )
