"""The Markdown that MinerU, Docling or Marker made of a paper."""

import html
import re

from markdown_it import MarkdownIt
from pylatexenc.latex2text import LatexNodes2Text

from cfstdb.reading.extraction.documents import read_html, read_text
from cfstdb.reading.extraction.grid import Paper
from cfstdb.reading.sheets import raised

_DISPLAYED_FORMULA = re.compile(r"^\$\$\n.*?\n\$\$$", re.DOTALL | re.MULTILINE)
_FORMULA = re.compile(r"\$\$?((?:(?!</t[dh]>)[^$\n])+)\$\$?|\\\((.+?)\\\)|<math[^>]*>(.+?)</math>")
_STYLE = re.compile(r"\\(?: ?:|math(?:bf|it|sf|tt|cal|bb|scr|frak)\b)")
"""A space, and the faces that would turn letters into mathematical symbols."""
_SUPERSCRIPT = re.compile(r"\^\{*([^{}]*)\}+|\^(.)")
_HTML_TABLE = re.compile(r"(?:<html><body>)?(<table.*?</table>)(?:</body></html>)?", re.DOTALL)
_LINE_END_IN_CELL = re.compile(r"(?<=[^>\s])\s*\n\s*(?=[^<\s])")
_TIMES_SIGN = re.compile(r"(?<=[^\W_])\*(?=[^\W_])")
"""As emphasis, it would make 1084.0400 of 108*4.0*400."""
_LATEX = LatexNodes2Text(keep_braced_groups=True, keep_braced_groups_minlen=0)


def read_markdown(markdown: str) -> Paper:
    """Read Markdown as a paper. Its tables may be HTML or pipe tables, with LaTeX in them."""
    text = _FORMULA.sub(
        _formula_as_html, _DISPLAYED_FORMULA.sub("", markdown.replace("\r\n", "\n"))
    )
    text = _HTML_TABLE.sub(_as_own_block, _TIMES_SIGN.sub("&ast;", text))
    page = MarkdownIt("commonmark", {"breaks": True}).enable("table").render(text)
    return (
        read_html(f"<html><body>{page}</body></html>") if "<table" in page else read_text(markdown)
    )


def _as_own_block(table: re.Match[str]) -> str:
    """Put a table on one line between blank ones, so that no text around it is taken for HTML."""
    return f"\n\n{' '.join(_LINE_END_IN_CELL.sub('<br>', table[1]).split())}\n\n"


def _formula_as_html(formula: re.Match[str]) -> str:
    latex = html.unescape(next(filter(None, formula.groups())))
    # Converters put a space between any two characters of a formula, even digits.
    text = "".join(_LATEX.latex_to_text(_STYLE.sub(" ", latex)).split())
    text = _SUPERSCRIPT.sub(lambda script: raised(script[1] or script[2] or ""), text)
    return "".join(f"&#{ord(character)};" for character in text if character not in "_{}")
