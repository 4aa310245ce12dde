"""Why the filters of the Tests page leave no test, and which of them to drop."""

from collections.abc import Sequence
from dataclasses import dataclass

from cfstdb.columns.derived import title_of
from cfstdb.curation.searching import Search
from cfstdb.db.database import Database
from cfstdb.db.views import ADDED_COLUMNS
from cfstdb.web.filters import CHOICES, Subset
from cfstdb.web.forms import Form
from cfstdb.web.labels import caption


@dataclass(frozen=True)
class WayOn:
    """A link that drops some filters."""

    text: str
    values: dict[str, str]
    """The controls that it changes."""
    count: int
    """How many tests it gives."""


@dataclass(frozen=True)
class NoTests:
    reason: str
    ways_on: list[WayOn]


def explain_no_tests(subset: Subset, form: Form, database: Database) -> NoTests:
    """Name the filters that no test meets together, and count the tests without each of them."""
    if not subset.count_with(database, []):
        return NoTests("There is no usable test yet. `cfstdb seed` loads the published ones.", [])
    # Leave out each filter without which there is still no test. Those that remain are to blame.
    # The choices come first and are tried last, since they give the plainest reason.
    to_blame = list(subset.conditions)
    for control in reversed(list(subset.conditions)):
        if not subset.count_with(database, others := _without(to_blame, [control])):
            to_blame = others

    def way_on(text: str, dropped: Sequence[str]) -> WayOn:
        count = subset.count_with(database, _without(list(subset.conditions), dropped))
        return WayOn(text, {name: "all" if name == "tests" else "" for name in dropped}, count)

    ways = [way_on(f"Drop {_name_filter(form, each)}", [each]) for each in to_blame]
    ways = [way for way in ways if way.count] or [way_on("Drop every filter", [*subset.conditions])]
    return NoTests(_reason(to_blame, form, subset.search), ways)


def _reason(to_blame: list[str], form: Form, search: Search | None) -> str:
    if search and to_blame == ["search"]:
        if papers := list(search.papers()["source"]):
            return (
                f"{', '.join(papers)}: only simulations, or tests that are excluded or unusable. "
                "`cfstdb show --source` lists them."
            )
        return f"No paper or label matches {search.typed!r}. {search.advice()}"
    names = " and ".join(_name_filter(form, control) for control in to_blame)
    reason = f"No test meets {names}{' together' * (len(to_blame) > 1)}."
    if "tests" in to_blame and form.values["tests"] == "ordinary":
        reason += f" Ordinary means {ADDED_COLUMNS['ordinary'].lower()}."
    return reason


def _name_filter(form: Form, control: str) -> str:
    """Return a filter as the form shows it, such as `“L/D to 3”`."""
    value = form.values[control]
    if control == "search":
        return f"“Search: {value}”"
    if control == "tests" or control in CHOICES:
        return f"“{title_of(control)}: {caption(value)}”"
    name, _, end = control.rpartition("_")
    return f"“{title_of(name)} {end} {value}”"


def _without(controls: list[str], dropped: Sequence[str]) -> list[str]:
    return [control for control in controls if control not in dropped]
