"""A PDF as a paper: its tables, its title and its DOI."""

import logging
import re
from collections.abc import Collection, Iterator
from itertools import groupby, zip_longest
from pathlib import Path
from statistics import median
from typing import Any

import pdfplumber
from pdfplumber.page import Page
from pdfplumber.pdf import PDF
from pdfplumber.utils.exceptions import MalformedPDFException, PdfminerException

from cfstdb.errors import CfstError
from cfstdb.reading.extraction.front_matter import REFERENCES, cite, is_title, whole_doi
from cfstdb.reading.extraction.grid import Grid, Paper, is_data
from cfstdb.reading.extraction.page_tables import page_grids
from cfstdb.reading.extraction.phrases import (
    Line,
    Phrase,
    drawn_minus_signs,
    lines_of,
    phrases_by_direction,
)
from cfstdb.reading.vocabulary import plain

MAX_PAGES = 200
_STAMP_LETTERS = 400
"""A scan may carry a line of real text, such as a library's stamp."""
_TITLE_SIZE = 1.15
"""Of the body's type."""
_MOST_SHARE_ACROSS = 0.5
"""Of the lines of a page in two columns, those that cross its middle."""
_PARAGRAPH_GAP_EM = 1.9
_SHORT_LINE_EM = 4
CONVERT_IT = "Convert the PDF to Markdown with MinerU, Docling or Marker, and extract from that."


def read_pdf(path: Path, pages: Collection[int] = ()) -> Paper:
    """Read a PDF as a paper.

    `pages` count from 1; none means all.
    """
    logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it remarks on every odd font
    try:
        with pdfplumber.open(path) as pdf:
            return _paper(path.name, pdf, sorted(pages or range(1, len(pdf.pages) + 1)))
    except (PdfminerException, MalformedPDFException) as error:
        raise CfstError(
            f"{path.name} is damaged, locked with a password or not a PDF. Open it in a viewer and "
            "save or print it as a new PDF."
        ) from error


def _paper(name: str, pdf: PDF, numbers: list[int]) -> Paper:
    if not numbers or numbers[-1] > len(pdf.pages):
        raise CfstError(f"{name} has {len(pdf.pages)} pages. --pages counts them from 1.")
    if len(numbers) > MAX_PAGES:
        raise CfstError(f"That is over the limit of {MAX_PAGES} pages. Name some with --pages.")
    grids: list[Grid] = []
    scanned, paragraphs = [], list[str]()
    for number in numbers:
        page = pdf.pages[number - 1]
        if len(page.chars) < _STAMP_LETTERS and _is_picture(page):
            scanned.append(number)
        signs = drawn_minus_signs(page.chars, [*page.lines, *page.rects, *page.curves])
        for phrases in phrases_by_direction([*page.chars, *signs]):
            grids += page_grids(phrases, number)
            paragraphs += _paragraphs(phrases)
        page.close()
    if scanned == numbers and not grids:
        raise CfstError(f"{name} has no text: it is a scan. {CONVERT_IT}")
    first_page = max(phrases_by_direction(pdf.pages[0].chars), key=len, default=[])
    title, doi = _title(first_page, pdf.metadata), _doi(first_page, pdf.metadata)
    citation = cite(title, [*map(_text_of, lines_of(first_page))], doi)
    return Paper(grids, paragraphs, citation, doi, scanned_pages=tuple(scanned))


def _is_picture(page: Page) -> bool:
    return any(
        2 * image["width"] * image["height"] > page.width * page.height for image in page.images
    )


def _paragraphs(phrases: list[Phrase]) -> Iterator[str]:
    """Yield the text of a page in the order of reading, without its rows of numbers."""
    centre = (min(p.left for p in phrases) + max(p.right for p in phrases)) / 2
    across = sum(p.left < centre < p.right for p in phrases)
    is_one_column = across > _MOST_SHARE_ACROSS * len(lines_of(phrases))
    for is_left in (True, False):
        column = [p for p in phrases if (is_one_column or p.left < centre) == is_left]
        lines = [line for line in lines_of(column) if not is_data([p.text for p in line])]
        margin, text = median([line[-1].right for line in lines] or [0]), ""
        for line, below in zip_longest(lines, lines[1:]):
            text = f"{text[:-1] if re.search('[a-z]-$', text) else text + ' '}{_text_of(line)}"
            size = line[0].size
            is_short = line[-1].right < margin - _SHORT_LINE_EM * size
            if (
                is_short
                or not below
                or below[0].baseline - line[0].baseline > _PARAGRAPH_GAP_EM * size
            ):
                yield text.strip()
                text = ""


def _text_of(line: Line) -> str:
    return " ".join(phrase.text for phrase in line)


def _title(phrases: list[Phrase], metadata: dict[str, Any]) -> str:
    """Return the file's own title if page 1 prints it, or else the largest type on the topic."""
    lines = lines_of(phrases)
    stated = " ".join(str(metadata.get("Title", "")).split())
    if is_title(stated) and plain(stated) in plain(" ".join(map(_text_of, lines))):
        return stated
    body_size = median([p.size for p in phrases for _ in p.text] or [0])
    large = [p for line in lines for p in line if p.size >= _TITLE_SIZE * body_size and p.text[1:]]
    blocks = [
        (size, _text_of([*block]))
        for size, block in groupby(large, key=lambda phrase: round(phrase.size, 1))
    ]
    titles = [block for block in blocks if is_title(block[1])]
    return max(titles, key=lambda block: block[0])[1] if titles else ""


def _doi(phrases: list[Phrase], metadata: dict[str, Any]) -> str:
    """Return the DOI in the file's properties, or the only one on its first page.

    Other pages cite other papers.
    """
    if stated := next(filter(None, (whole_doi(str(value)) for value in metadata.values())), ""):
        return stated
    end = min((p.baseline for p in phrases if REFERENCES.fullmatch(p.text)), default=float("inf"))
    found = {whole_doi(p.text) for p in phrases if p.baseline < end} - {""}
    return found.pop() if len(found) == 1 else ""
