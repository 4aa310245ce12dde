"""Fonts that put Greek letters and signs at the codes of Latin letters and digits."""

import re
import unicodedata

from cfstdb.reading.extraction.grid import fold_full_width
from cfstdb.reading.sheets import DOUBT_MARK

_GREEK = dict(zip("abgdezhuiklmnjprstfxcvDFGLS«", "αβγδϵζηθικλμνξπρστφχψωΔΦΓΛΣε", strict=True))
_DECODED_FONTS = {
    "Universal-GreekwithMathPi": _GREEK | dict(zip("~!@#", "()[]", strict=True)),
    "Universal-NewswithCommPi": {"8": "′"},
    "MathematicalPi-One": _GREEK | dict(zip("123569", "+−×=±′", strict=True)),
    "EuropeanPi-Two": {"A": "√"},
    "AdvP4C4E74": dict(zip("ðÞ¼þ", "()=+", strict=True)),
}
_SYMBOL_FONT = re.compile(r"symbol|greek|mathematical.?pi|math.?pack", re.IGNORECASE)
_UNMAPPED = re.compile(r"\(cid:\d+\)|[\ufffd\ue000-\uf8ff\x00-\x08\x0e-\x1f]")


def decode_character(text: str, font: str) -> str:
    """Return the character that a reader sees, marked as doubtful if its font hides which it is."""
    # An embedded font is named like `ABCDEF+Times`.
    if decoded := _DECODED_FONTS.get(font.rpartition("+")[2], {}).get(text):
        return decoded
    if _UNMAPPED.search(text):
        return DOUBT_MARK
    if _SYMBOL_FONT.search(font) and text.isascii() and text.isalnum():
        return text + DOUBT_MARK
    if unicodedata.name(text[0], "").startswith(("MATHEMATICAL", "LATIN SMALL LIGATURE")):
        return unicodedata.normalize("NFKC", text)
    return fold_full_width(text)
