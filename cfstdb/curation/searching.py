"""Finding papers by author, year, title or DOI, and tests by their papers and labels."""

import re
import unicodedata
from functools import lru_cache
from urllib.parse import unquote

import pandas as pd
from anyascii import anyascii
from rapidfuzz import fuzz, process

from cfstdb.db.database import Database
from cfstdb.db.frames import records

_DOI = re.compile(r"10\.\d{4,9}/\S*[^\s.,;]")
_BETWEEN_AUTHORS = re.compile(r"\bet\b(\W*al\b)?|\band\b|等")
_BETWEEN_TERMS = re.compile(r"[\s,;&]+")
_CHINESE = r"\u3400-\u9fff"
# Chinese has no spaces, so each character counts as a word.
_WORD = re.compile(rf"[{_CHINESE}]|[a-z]+|[0-9]+")
_NEAR_PERCENT = 75
_MOST_NEAR = 3
_LISTED_TESTS = """
SELECT DISTINCT t.specimen_id, t.specimen_key, t.source, t.label, s.source AS listed_by
FROM v_tests t JOIN memberships m ON m.specimen_id = t.specimen_id
JOIN sources s ON s.id = m.source_id ORDER BY t.specimen_id, listed_by
"""


class Search:
    """A typed text, and what it finds.

    Each typed term must begin a word of a paper's name, authors, year, title or journal. Case,
    accents, punctuation, "and" and "et al." do not count. A term that is an author's name must be
    a whole word, so that Li does not find Liu. A text that holds a DOI finds only by that.
    """

    def __init__(self, database: Database, typed: str) -> None:
        self._database, self.typed = database, typed.strip()
        papers = database.query("SELECT * FROM v_sources")
        self._papers = papers.set_index(papers["source"].to_numpy()).sort_index()
        doi = _DOI.search(unicodedata.normalize("NFKC", unquote(typed)).casefold())
        self._doi = doi[0] if doi else None
        self._terms = [doi[0]] if doi else _split_terms(typed)

    def papers(self) -> pd.DataFrame:
        """Return the rows of v_sources that hold every term, by name."""
        return self._papers[self._terms_in_papers().all(axis="columns")]

    def named_papers(self) -> pd.DataFrame:
        """Return the paper whose name is the text, or else those that only spell it otherwise."""
        names = self._papers["source"]
        if self.typed in names.index:
            return self._papers.loc[[self.typed]]
        return self._papers[names.map(_normalise) == _normalise(self.typed)]

    def tests(self) -> pd.DataFrame:
        """Return a row for each test and each paper that lists it, with `is_found`.

        A term that the paper lacks may begin a word of the test's label.
        """
        tests = self._database.query(_LISTED_TESTS)
        in_papers = self._terms_in_papers().loc[tests["listed_by"]].set_axis(tests.index)
        labels = tests["label"].fillna("").map(_normalise).astype(str)
        in_labels = _find_terms(labels, self._terms)
        return tests.assign(is_found=(in_papers | in_labels).all(axis="columns"))

    def near_names(self) -> list[str]:
        """Return the names of the papers whose words are most like those typed."""
        words = _normalise(self.typed).split()
        if self._doi or not words:
            return []

        def likeness_percent(text: str) -> float:
            known = text.split()
            best = (process.extractOne(word, known, scorer=fuzz.ratio) for word in words)
            weighted = (len(word) * hit[1] for word, hit in zip(words, best, strict=True) if hit)
            return sum(weighted) / sum(map(len, words))

        likeness = pd.DataFrame(
            {
                "anywhere": self._join_fields("source", "citation").map(likeness_percent),
                "in_name": self._join_fields("source").map(likeness_percent),
            },
            dtype=float,
        )
        near = likeness[likeness["anywhere"] >= _NEAR_PERCENT]
        return list(near.nlargest(_MOST_NEAR, ["anywhere", "in_name"]).index)

    def advice(self) -> str:
        """Return a sentence on what to try when nothing is found."""
        if near := self.near_names():
            return f"Did you mean {' or '.join(map(repr, near))}?"
        if self._doi:
            return "Many papers are held without their DOI, so try an author or the title."
        return "Try fewer words, such as the first author's surname in Latin letters."

    def _terms_in_papers(self) -> pd.DataFrame:
        """Return whether each paper (a row) holds each term (a column)."""
        if self._doi:
            dois = self._papers["doi"].fillna("").astype(str).str.casefold()
            is_equal = dois == self._doi
            return (is_equal if is_equal.any() else dois.str.startswith(self._doi)).to_frame(0)
        names = set(" ".join(self._join_fields("source", "authors")).split())
        terms = [f"{term} " if term.strip() in names else term for term in self._terms]
        texts = self._join_fields("source", "authors", "year", "title", "journal")
        is_unparsed = self._papers[["authors", "title"]].isna().any(axis="columns")
        return _find_terms(texts.mask(is_unparsed, self._join_fields("source", "citation")), terms)

    def _join_fields(self, *names: str) -> "pd.Series[str]":
        """Return these fields of each paper as one text, in which no term can span two."""
        texts = [
            " |".join(_normalise(str(paper[name] or "")) for name in names) + " "
            for paper in records(self._papers[list(names)])
        ]
        return pd.Series(texts, self._papers.index, dtype=str)


def _find_terms(texts: "pd.Series[str]", terms: list[str]) -> pd.DataFrame:
    found = {place: texts.str.contains(term, regex=False) for place, term in enumerate(terms)}
    return pd.DataFrame(found, texts.index, dtype=bool)


def _split_terms(typed: str) -> list[str]:
    """Return the normalised terms of a search. `C-1` is one term, of two words."""
    return [*filter(None, map(_normalise, _BETWEEN_TERMS.split(_fold(typed))))]


@lru_cache(maxsize=2**14)
def _normalise(text: str) -> str:
    """Return the words of a text, with a space before each."""
    return "".join(f" {word}" for word in _WORD.findall(_fold(text)))


def _fold(text: str) -> str:
    """Return a text in lower-case ASCII and Chinese, without apostrophes, "and" or "et al."."""
    latin = re.sub(f"[^{_CHINESE}]+", lambda run: anyascii(run[0]), text)
    return _BETWEEN_AUTHORS.sub(" ", latin.lower().replace("'", ""))
