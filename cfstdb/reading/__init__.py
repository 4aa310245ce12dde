"""Reading a researcher's file, as it was really saved, into rows of declared fields.

Each stage is a function from one value to the next, and `stages.py` calls them in order:

    formats/ → tables → table_columns → column_mapping → values → specimens → listings

The words that they know are in `vocabulary.toml`. What cannot be told is an `Issue`, never a guess.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cfstdb.reading.issues import Issue, QuestionError
    from cfstdb.reading.options import ReadOptions
    from cfstdb.reading.readings import Reading, read_columns, read_file, read_typed, typed_column

__all__ = [
    "Issue",
    "QuestionError",
    "ReadOptions",
    "Reading",
    "read_columns",
    "read_file",
    "read_typed",
    "typed_column",
]


def __getattr__(name: str) -> object:
    """Load the readers on first use, since a decision needs only a small module or two of these."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("cfstdb.reading.readings"), name)
