"""Equations as people write them: arithmetic, comparisons and a few functions of named columns."""

import ast
from collections.abc import Mapping
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from cfstdb.columns.sections import Floats
from cfstdb.errors import CfstError

_FUNCTIONS = {
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "tanh": np.tanh,
    "abs": np.abs,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "where": np.where,
}
_ARGUMENT_COUNTS = {"where": 3, "min": None, "max": None}
"""None is any number. The other functions take one."""
_CONSTANTS = {"pi": np.pi}
_GRAMMAR = (
    *(ast.Expression, ast.Name, ast.Load, ast.BinOp, ast.UnaryOp),
    *(ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.UAdd, ast.USub),
    *(ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq),
)


class Expression:
    """The right-hand side of an equation. `^` and `**` both mean a power."""

    def __init__(self, text: str) -> None:
        try:
            tree = ast.parse(" ".join(text.replace("^", "**").split()), mode="eval")
        except SyntaxError as error:
            raise CfstError(
                f"The equation cannot be read: {error.msg}. Give only its right-hand side, with * "
                "between factors."
            ) from error
        for node in ast.walk(tree):
            if not _is_allowed(node):
                raise CfstError(
                    f"An equation cannot hold `{ast.unparse(node) or type(node).__name__}`. Use "
                    f"numbers, + - * / ^, single comparisons and {', '.join(_FUNCTIONS)}."
                )
        _check_calls(tree)
        self._code = compile(tree, "equation", "eval")
        known = _FUNCTIONS.keys() | _CONSTANTS.keys()
        self.names = tuple(name for name in self._code.co_names if name not in known)

    def evaluate(self, values: Mapping[str, ArrayLike]) -> Floats:
        """Return its value, given one for each of `names`. What is undefined comes out as NaN."""
        with np.errstate(all="ignore"):
            scope = {"__builtins__": {}, **_FUNCTIONS, **_CONSTANTS, **values}
            return np.asarray(eval(self._code, scope), dtype=float)


def _check_calls(tree: ast.AST) -> None:
    """Raise if a function is named without the arguments that it takes."""
    given = {node.func: len(node.args) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in _FUNCTIONS:
            wanted, count = _ARGUMENT_COUNTS.get(node.id, 1), given.get(node, 0)
            if count == 0 or wanted not in (None, count):
                hint = " For another base, write log(x) / log(base)." if node.id == "log" else ""
                raise CfstError(
                    f"In an equation, give {node.id} {wanted or 'its'} "
                    f"argument{'' if wanted == 1 else 's'} in brackets, not {count}.{hint}"
                )


def _is_allowed(node: ast.AST) -> bool:
    match node:
        case ast.Constant(value=int() | float()) | ast.Compare(ops=[_]):
            return True
        case ast.Call(func=ast.Name(id=name), keywords=[]):
            return name in _FUNCTIONS
    return isinstance(node, _GRAMMAR)
