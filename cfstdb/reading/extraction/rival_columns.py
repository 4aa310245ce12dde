"""Columns of a draft that may hold the same quantity. The curator chooses, never the program."""

import re
from collections.abc import Iterator
from itertools import combinations

from cfstdb.reading.extraction.grid import CHINESE, Paper
from cfstdb.reading.extraction.header_titles import LABEL, is_force, is_measured, legible_part
from cfstdb.reading.extraction.joining import Specimen, agree
from cfstdb.reading.harmless import is_prediction
from cfstdb.reading.headers import Rank, name_and_unit, parse_header

_CUBES_OR_PRISMS = re.compile(r"\b(cube|prism)s?\b", re.IGNORECASE)
_LEAST_VALUES_TO_MERGE = 3


def is_headed_as_measured(title: str) -> bool:
    """Return True for a header such as `Nexp` or `试验值`."""
    header = parse_header(title)
    return header is not None and header.rank is Rank.MEASURED


def is_calculated(title: str) -> bool:
    """Return True for a header that names a code, a formula or a simulation."""
    header = parse_header(title)
    is_simulated = header is not None and "origin" in header.implies
    return is_simulated or is_prediction(name_and_unit(legible_part(title))[0])


def may_be_test_load(title: str) -> bool:
    """Return True for the header of a load that it does not call calculated."""
    return is_force(title) and not is_calculated(title)


def merge_repeated_columns(specimens: list[Specimen]) -> None:
    """Make one column of two that different tables head differently, and fill alike."""
    titles = dict.fromkeys(title for each in specimens for title in each.cells if title != LABEL)
    for pair in combinations(titles, 2):
        kept, dropped = sorted(
            pair,
            key=lambda title: (
                not is_headed_as_measured(title),
                not parse_header(title),
                not is_measured(title),
            ),
        )
        both = [each for each in specimens if {kept, dropped} <= each.cells.keys()]
        in_one_table = any({*pair} <= t.columns.keys() for each in both for t in each.tables)
        is_varied = len({each.cells[kept] for each in both}) >= _LEAST_VALUES_TO_MERGE
        if (
            is_varied
            and not in_one_table
            and all(agree(e.cells[kept], e.cells[dropped]) for e in both)
        ):
            for each in (each for each in specimens if dropped in each.cells):
                each.cells.setdefault(kept, each.cells.pop(dropped))


def unsure_titles(specimens: list[Specimen], paper: Paper) -> Iterator[str]:
    """Yield the headers that `import` would read, though the paper may mean something else.

    A plain `Nu` beside another load may be the calculated one. Where a paper is Chinese or speaks
    of cubes, a plain `fc` is often an axial strength that was derived from them. An `fcu` that
    stands in another table than an `fc` may be a result, such as the confined strength.
    """
    speaks_of_cubes = any(
        CHINESE.search(text) or _CUBES_OR_PRISMS.search(text) for text in paper.paragraphs
    )
    for specimen in specimens:
        headers = {title: h for title in specimen.cells if (h := parse_header(title))}
        loads = [*filter(may_be_test_load, specimen.cells)]
        if len(loads) > 1 and not any(map(is_headed_as_measured, loads)):
            yield from (title for title in loads if title in headers)
        strengths = {title: h for title, h in headers.items() if h.role == "fc_mpa"}
        is_stated = any(h.implies for h in strengths.values()) or "fc_type" in {
            h.role for h in headers.values()
        }
        if len(strengths) > 1 and not any(
            strengths.keys() <= table.columns.keys() for table in specimen.tables
        ):
            yield from (title for title, header in strengths.items() if header.implies)
        if speaks_of_cubes and not is_stated:
            yield from (title for title, header in strengths.items() if not header.leaves_open)
