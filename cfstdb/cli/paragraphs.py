"""Text that fits a terminal, also where Chinese characters take two columns each."""

import click

LINE_WIDTH = 100


def print_paragraph(text: str, prefix: str = "") -> None:
    """Print wrapped text. Its first line starts with `prefix`, and the others stand under it."""
    from wcwidth import wrap

    lines = wrap(text, LINE_WIDTH - len(prefix), break_on_hyphens=False)
    click.echo(prefix + f"\n{' ' * len(prefix)}".join(lines))


def print_heading(title: str) -> None:
    click.secho(f"\n{title}", bold=True)
