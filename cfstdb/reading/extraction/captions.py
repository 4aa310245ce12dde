"""The caption above a table and the notes below it, among the lines of a document."""

import re
from collections.abc import Sequence
from itertools import takewhile

from cfstdb.reading.extraction.grid import CAPTION
from cfstdb.reading.number_parsing import FOOTNOTE_MARKS

_NOTE = re.compile(
    rf"(?i:not(es?|ation)\b|where\b)|注|[{FOOTNOTE_MARKS}]|[a-h] ?[A-Z]|\(?[a-h\d]\)"
    rf"|[^ ]{{1,8}} ?[:=]"
)
_NAME_AT_THE_END = re.compile(r"(.+?) ?(表 ?\d+)")
_MOST_CAPTION_LINES = 3
_LONGEST_CAPTION = 300


def name_and_caption(above: Sequence[str]) -> tuple[str, str]:
    """Return a table's name, such as `Table 2`, and its caption in each language that it has."""
    near = takewhile(lambda line: len(line) <= _LONGEST_CAPTION, above[::-1][:_MOST_CAPTION_LINES])
    lines = [
        f"{parts[2]} {parts[1]}" if (parts := _NAME_AT_THE_END.fullmatch(line)) else line
        for line in near
    ]
    for place, line in enumerate(lines):
        if named := CAPTION.match(line):
            before = "".join(lines[place + 1 : place + 2])
            other = CAPTION.match(before)
            is_translated = other and other["name"].startswith("表") and not line.startswith("表")
            words = [other["rest"]] if other and is_translated else []
            words += [named["rest"], *reversed(lines[:place])]
            return named["name"].title(), " ".join(filter(None, words)) or before
    return "", "" if not lines or _NOTE.match(lines[0]) else lines[0]


def footnotes(below: Sequence[str]) -> tuple[str, ...]:
    """Return the first lines below a table, as long as they begin like notes."""
    return tuple(takewhile(_NOTE.match, below))
