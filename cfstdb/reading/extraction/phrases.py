"""The letters of a PDF page as phrases: runs of words on one line, with their scripts attached."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from cfstdb.reading.extraction.symbol_fonts import decode_character
from cfstdb.reading.sheets import raised

# Distances are in ems: multiples of the size of the type.
_SAME_BASELINE = 0.08
_SAME_LINE = 0.35
_WORD_SPACE = 0.12
_COLUMN_GAP = 0.5
"""Words that are closer than this are one phrase, and so one cell."""
_MONOSPACED_GAP = 0.75
_SCRIPT_SIZE = 0.87
_SCRIPT_SHIFT = 0.6
_SCRIPT_REACH = 0.45
_OVERPRINT = 0.15
_LARGEST_SKEW = 0.09
"""Of a crooked scan, as a slope: about 5°."""
_MINUS_WIDTH = (0.2, 1.1)
_MINUS_REACH = 0.35

_MONOSPACED_FONT = re.compile(r"courier|mono", re.IGNORECASE)
_DECIMALS = re.compile(r"\.\d")
"""Chinese type leaves a space before the point."""
_ENDS_IN_DECIMALS = re.compile(r"^[\d×. ]*\d\.\d\d?$")
_WORD_FOR_TABLE = re.compile(r"table|表", re.IGNORECASE)


@dataclass(frozen=True)
class Phrase:
    """Words that stand together on one line.

    Positions are in points, rightwards and downwards as the text is read.
    """

    text: str
    left: float
    right: float
    baseline: float
    size: float
    foot: float
    """The bottom of its box, which moves with a script even where the baseline does not."""
    widest_space: float = _COLUMN_GAP

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def followed_by(self, other: "Phrase", text: str) -> "Phrase":
        return replace(self, text=self.text + text, right=max(self.right, other.right))


Line = list[Phrase]


def phrases_by_direction(characters: Iterable[dict[str, Any]]) -> Iterator[list[Phrase]]:
    """Group pdfplumber's `chars` into phrases, by the direction in which they run.

    A table that is printed sideways comes as a page of its own.
    """
    letters: dict[tuple[int, int], list[Phrase]] = defaultdict(list)
    for character in characters:
        run_x, run_y = map(abs, character["matrix"][:2])
        is_slanted = min(run_x, run_y) > _LARGEST_SKEW * max(run_x, run_y)  # as a watermark is
        if character["text"].strip() and not is_slanted:
            direction, letter = _upright_letter(character)
            letters[direction].append(letter)
    for found in letters.values():
        words = _attach_scripts(list(_letter_runs(found)))
        yield [phrase for line in lines_of(words) for phrase in _join_phrases(line)]


def drawn_minus_signs(
    characters: Sequence[dict[str, Any]], strokes: Iterable[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    """Yield a character for each short stroke that is drawn just before a digit, at mid-height."""
    digits = [character for character in characters if character["text"] in "0123456789."]
    largest = max((digit["size"] for digit in digits), default=0)
    for stroke in strokes:
        is_short = (
            stroke["height"] < stroke["width"] / 3 and stroke["width"] <= _MINUS_WIDTH[1] * largest
        )
        for digit in digits if is_short else ():
            size, height = digit["size"], (stroke["y0"] - digit["y0"]) / max(digit["height"], 1)
            is_before = -_WORD_SPACE <= (digit["x0"] - stroke["x1"]) / size <= _MINUS_REACH
            if is_before and 0.25 < height < 0.75 and stroke["width"] >= _MINUS_WIDTH[0] * size:
                yield digit | {"text": "−", "x0": stroke["x0"], "x1": digit["x0"]}


def lines_of(phrases: Iterable[Phrase], tolerance: float = _SAME_LINE) -> list[Line]:
    """Return the phrases as lines, top to bottom and each from left to right."""
    lines: list[Line] = []
    for phrase in sorted(phrases, key=lambda each: each.baseline):
        if lines and phrase.baseline - lines[-1][0].baseline <= tolerance * phrase.size:
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    return [sorted(line, key=lambda each: each.left) for line in lines]


def _upright_letter(character: dict[str, Any]) -> tuple[tuple[int, int], Phrase]:
    """Return the letter, turned upright, and the direction in which it runs on the page."""
    run_x, run_y, _, _, origin_x, origin_y = character["matrix"]
    dx, dy = (0, 1 if run_y > 0 else -1) if abs(run_y) > abs(run_x) else (1 if run_x > 0 else -1, 0)
    corners = [(character["x0"], character["y0"]), (character["x1"], character["y1"])]
    left, right = sorted(x * dx + y * dy for x, y in corners)
    top, foot = sorted(x * dy - y * dx for x, y in corners)
    font = str(character["fontname"])
    text = decode_character(character["text"], font)
    gap = _MONOSPACED_GAP if _MONOSPACED_FONT.search(font) else _COLUMN_GAP
    baseline = origin_x * dy - origin_y * dx
    return (dx, dy), Phrase(text, left, right, baseline, max(foot - top, 1), foot, gap)


def _letter_runs(letters: Sequence[Phrase]) -> Iterator[Phrase]:
    """Group letters that touch, in one size and on one baseline."""
    by_size = sorted(letters, key=lambda letter: round(letter.size, 1))
    for _, same_size in groupby(by_size, key=lambda letter: round(letter.size, 1)):
        for line in lines_of(same_size, _SAME_BASELINE):
            run = previous = line[0]
            for letter in line[1:]:
                # Some programs make bold type by printing a letter twice.
                if (
                    letter.text == previous.text
                    and letter.left - previous.left < _OVERPRINT * letter.size
                ):
                    continue
                if letter.left - run.right <= _WORD_SPACE * letter.size:
                    run = run.followed_by(letter, letter.text)
                else:
                    yield run
                    run = letter
                previous = letter
            yield run


def _attach_scripts(runs: list[Phrase]) -> list[Phrase]:
    """Attach each subscript and superscript to what it follows."""
    words: list[Phrase] = []
    by_height: dict[int, list[int]] = defaultdict(list)
    for run in sorted(runs, key=lambda each: (each.left, each.baseline)):
        height, reach = round(run.baseline), round(run.size) + 1
        near = (place for y in range(height - reach, height + reach + 1) for place in by_height[y])
        bases = [place for place in near if _is_script_of(run, words[place])]
        if not bases:
            by_height[height].append(len(words))
            words.append(run)
            continue
        place = min(bases, key=lambda each: abs(words[each].baseline - run.baseline))
        base = words[place]
        is_raised = min(run.baseline - base.baseline, run.foot - base.foot + 0.1 * base.size) < (
            -_WORD_SPACE * base.size
        )
        words[place] = base.followed_by(run, raised(run.text) if is_raised else run.text)
    return words


def _is_script_of(run: Phrase, base: Phrase) -> bool:
    return (
        run.size <= _SCRIPT_SIZE * base.size
        and abs(run.baseline - base.baseline) <= _SCRIPT_SHIFT * base.size
        and base.left < run.left <= base.right + _SCRIPT_REACH * base.size
    )


def _join_phrases(line: Line) -> Iterator[Phrase]:
    phrase = line[0]
    for word in line[1:]:
        gap = (word.left - phrase.right) / phrase.size
        is_decimals = phrase.text[-1].isdigit() and _DECIMALS.match(word.text)
        is_spaced = gap > _WORD_SPACE and not is_decimals
        is_table_number = _WORD_FOR_TABLE.fullmatch(phrase.text) and word.text[0].isdigit()
        is_next_number = _ENDS_IN_DECIMALS.search(phrase.text) and word.text[0].isdigit()
        if (gap <= phrase.widest_space and not (is_spaced and is_next_number)) or is_table_number:
            phrase = phrase.followed_by(word, " " * is_spaced + word.text)
        else:
            yield phrase
            phrase = word
    yield phrase
