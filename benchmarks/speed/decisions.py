"""CPU time of decisions against an empty query, on the published data and on ten times as much.

python benchmarks/speed/decisions.py

The larger workspace is the smaller one with a file of synthetic columns, and each round decides on
the same tests in both. Commands take turns, so that a change in the machine's speed reaches all
alike. `slowest` is the worst single round over the median query.
"""

import json
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from scale import synthetic_listings

ROUNDS = 9
GROWTH = 10
BASELINE = "query"
IN_LARGEST_PROGRAMME = """
SELECT specimen_id FROM v_tests WHERE programme =
  (SELECT programme FROM v_listings GROUP BY programme ORDER BY COUNT(*) DESC LIMIT 1)
"""
WITH_FINDING = """
SELECT DISTINCT specimen_id FROM v_findings JOIN v_tests USING (specimen_id) WHERE accepted = 0
"""
# `verify` stops at an open conflict.
_DISPUTED = "SELECT specimen_id FROM v_conflicts WHERE is_open = 1"
UNDISPUTED_TESTS = f"SELECT specimen_id FROM v_tests WHERE specimen_id NOT IN ({_DISPUTED})"
UNDISPUTED_PAPERS = f"""
SELECT source FROM v_sources WHERE source IN (SELECT source FROM v_tests)
  AND source_id NOT IN (SELECT source_id FROM v_listings WHERE specimen_id IN ({_DISPUTED}))
"""

Round = dict[str, tuple[object, ...]]
"""The arguments of each command, by its name in the table."""


def run(workspace: Path, *arguments: object) -> str:
    """Run a command and return its output."""
    command = [sys.executable, "-m", "cfstdb", "--workspace", workspace, *arguments]
    finished = subprocess.run([*map(str, command)], capture_output=True, text=True)
    if finished.returncode:
        sys.exit(f"{arguments} failed: {finished.stderr}")
    return finished.stdout


def cpu_time_s(workspace: Path, *arguments: object) -> float:
    """Run a command and return its user and system time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(workspace, *arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def query_column(workspace: Path, sql: str) -> list[object]:
    """Return the values of a query that has one column."""
    rows = json.loads(run(workspace, "query", f"{sql} ORDER BY 1", "--format", "json"))
    return [value for row in rows for value in row.values()]


def plan_rounds(workspace: Path) -> Iterator[Round]:
    """Yield the commands of each round, on tests that are drawn at random."""
    rng = random.Random(0)
    flagged = rng.sample(query_column(workspace, WITH_FINDING), ROUNDS)
    tests = query_column(workspace, UNDISPUTED_TESTS)
    others = iter(rng.sample([test for test in tests if test not in flagged], 3 * ROUNDS))
    crowded = query_column(workspace, IN_LARGEST_PROGRAMME)
    papers = query_column(workspace, UNDISPUTED_PAPERS)
    reason = ("--reason", "timing")
    for accepted in flagged:
        yield {
            BASELINE: ("query", "SELECT 1"),
            "accept": ("accept", accepted, *reason),
            "correct": ("correct", next(others), "length_mm=1234", *reason),
            "exclude": ("exclude", next(others), *reason),
            "verify": ("verify", next(others), *reason),
            "verify --source": ("verify", "--source", rng.choice(papers), *reason),
            "correct, largest programme": ("correct", rng.choice(crowded), "fy_mpa=333", *reason),
        }


def make_workspaces(folder: Path) -> tuple[Path, Path]:
    """Return a workspace with the published data, and one with `GROWTH` times as many rows."""
    published, grown = folder / "published", folder / "grown"
    run(published, "seed")
    (count,) = query_column(published, "SELECT COUNT(*) FROM v_listings")
    synthetic_listings((GROWTH - 1) * count).to_csv(folder / "synthetic.csv", index=False)
    run(shutil.copytree(published, grown), "import", folder / "synthetic.csv")
    print(f"{count:,} and {GROWTH * count:,} listings; medians of {ROUNDS} rounds")
    return published, grown


def main() -> None:
    times_s: dict[str, dict[Path, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        published, grown = make_workspaces(Path(folder))
        for commands in plan_rounds(published):
            for name, arguments in commands.items():
                for workspace in (published, grown):
                    times_s[name][workspace].append(cpu_time_s(workspace, *arguments))
    baseline_s = median(times_s[BASELINE][published])
    print(f"{'':28}{'CPU s':>8}{'/ query':>9}{'slowest':>9}{f'CPU s x{GROWTH}':>11}{'growth':>8}")
    for name, taken in times_s.items():
        small_s, large_s = median(taken[published]), median(taken[grown])
        print(
            f"{name:28}{small_s:8.2f}{small_s / baseline_s:9.2f}"
            f"{max(taken[published]) / baseline_s:9.2f}{large_s:11.2f}{large_s / small_s:8.2f}"
        )


if __name__ == "__main__":
    main()
