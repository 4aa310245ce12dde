"""The standard deviation and the variance for SQLite, as PostgreSQL names and defines them."""

import sqlite3
import statistics
from collections.abc import Callable
from functools import partial

_Statistic = Callable[[list[float]], float]
_STATISTICS: dict[str, _Statistic] = {
    "stddev": statistics.stdev,
    "stddev_samp": statistics.stdev,
    "stddev_pop": statistics.pstdev,
    "variance": statistics.variance,
    "var_samp": statistics.variance,
    "var_pop": statistics.pvariance,
}


class _Aggregate:
    """A statistic of the values that are not NULL. It is NULL if they are too few."""

    def __init__(self, statistic: _Statistic) -> None:
        self._statistic = statistic
        self._values: list[float] = []

    def step(self, value: float | None) -> None:
        if value is not None:
            self._values.append(float(value))

    def finalize(self) -> float | None:
        try:
            return self._statistic(self._values)
        except statistics.StatisticsError:
            return None


def add_aggregates(connection: sqlite3.Connection) -> None:
    """Make the statistics known to one connection.

    They are not window functions, because Python's driver crashes on an empty window.
    """
    for name, statistic in _STATISTICS.items():
        # The driver's types admit only aggregates of integers.
        connection.create_aggregate(name, 1, partial(_Aggregate, statistic))  # type: ignore[arg-type]
