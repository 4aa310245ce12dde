"""Sizes that are the same for all specimens, and that a paper therefore gives only in its text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from cfstdb.reading.extraction.grid import mark_doubtful
from cfstdb.reading.extraction.sentences import CITATION
from cfstdb.reading.headers import EFFECTIVE_LENGTH, SIZE

# By symbol: the roles of the columns that make the text needless, and the words for the size.
_SIZES = {
    "D": ({"diameter_mm", "width_mm", SIZE}, r"(?<!inner )(?<!internal )diameter|外径|(?<!内)直径"),
    "t": ({"thickness_mm"}, r"(?:wall|tube) thickness|(?<=and )thickness|壁厚"),
    "L": ({"length_mm", EFFECTIVE_LENGTH, "depth_mm"}, r"length|height|长度|高度|柱高|柱长"),
}
_ONE_VALUE = (
    r"(?:{}) ?(?:\(?[A-Za-z]{{1,2}}\)?)?(?: of (?:the |all |each )+[a-z]+)? ?"
    r"(?:of|was|is|=|均?为) ?(\d+(?:\.\d+)?) ?mm(?! ?(?:,|and|or|to|和|、) ?(?:\w ?= ?)?\d)"
)
_ABOUT_THE_COLUMNS = re.compile(r"column|specimen|tube|试件|钢管|外径", re.IGNORECASE)
_ABOUT_OTHER_THINGS = re.compile(
    r"cylinder|cube|prism|coupon|aggregate|\bbars?\b|spiral|gauge|LVDT|mesh|试块|骨料|碎石|应变片",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class StatedSize:
    title: str
    """Marked as doubtful, so that `import` reads the size only when the curator names it."""
    value: str
    sentence: str


def stated_sizes(sentences: list[str], tabulated: set[str]) -> Iterator[StatedSize]:
    """Yield each size that no `tabulated` role gives, if the text gives just one value for it."""
    own = [
        text
        for text in sentences
        if _ABOUT_THE_COLUMNS.search(text)
        and not (_ABOUT_OTHER_THINGS.search(text) or CITATION.search(text))
    ]
    for symbol, (roles, words) in _SIZES.items():
        by_value = defaultdict(list)
        for text in own if roles.isdisjoint(tabulated) else ():
            for value in re.findall(_ONE_VALUE.format(words), text):
                by_value[value].append(text)
        if len(by_value) == 1:
            value, texts = by_value.popitem()
            yield StatedSize(mark_doubtful(f"{symbol} in the text (mm)"), value, texts[0])
