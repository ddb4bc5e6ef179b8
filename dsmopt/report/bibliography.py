"""The works that a paragraph cites, as plain references, as BibTeX, and as citations in LaTeX."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from dsmopt.report.latex import escaped

_REFERENCE = re.compile(r"(?P<authors>.+?) \((?P<year>\d{4})\)\. (?P<title>.+?[.?]) (?P<venue>.+)\.")
_AUTHOR = re.compile(r"(?:and )?([^,]+, (?:[ -]?\w\.)+),? ?")
_PAGES = r"(?:, (?P<pages>\d+–\d+))?"
_VENUES = {  # BibTeX's types, each with the fields that it takes from a reference's last part
    "phdthesis": r"PhD thesis, (?P<school>.+)",
    "inproceedings": rf"(?:In |(?=Proceedings|Advances))(?P<booktitle>.+?){_PAGES}",
    "article": rf"(?P<journal>[^,]+), (?P<volume>\d+)(?:\((?P<number>[^)]+)\))?{_PAGES}",
    "misc": r"(?P<howpublished>.+)",
}
_PREAMBLE = (
    "% The references are in methods.bib. With natbib, the citations name their authors.\n"
    + "".join(rf"\providecommand{{\{command}}}{{\cite}}" for command in ("citep", "citet", "citealp"))
    + "\n"
)


@dataclass(frozen=True)
class Work:
    """A work whose reference is written as "Surname, I. and Surname, I. (2019). Title. Where it appeared."."""

    reference: str

    @property
    def _fields(self) -> dict[str, str]:
        if not (parts := _REFERENCE.fullmatch(self.reference)):
            raise ValueError(f"This is not written as a reference: {self.reference}")
        return parts.groupdict()

    @property
    def _surname(self) -> str:
        return self.reference.partition(",")[0]

    @property
    def key(self) -> str:
        return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", self._surname).lower()) + self._fields["year"]

    @property
    def citation(self) -> str:
        """A pattern for the work in a sentence: "Holm, 1979", "Dobó (2019)" or "Bruni, Tran and Baroni 2014"."""
        others, year = r"(?: et al\.|(?:, [\w-]+)* and [\w-]+)?", self._fields["year"]
        return rf"\b{re.escape(self._surname)}{others},? (?:{year}|\({year}\))"

    @property
    def bibtex(self) -> str:
        fields = self._fields
        entry, venue = next(
            (name, found) for name in _VENUES if (found := re.fullmatch(_VENUES[name], fields["venue"]))
        )
        written = {
            "author": escaped(" and ".join(_AUTHOR.findall(fields["authors"]))),
            "title": f"{{{escaped(fields['title'].removesuffix('.'))}}}",
            "year": fields["year"],
            **{name: escaped(text) for name, text in venue.groupdict().items() if text},
        }
        return (
            f"@{entry}{{{self.key},\n" + "".join(f"  {name} = {{{text}}},\n" for name, text in written.items()) + "}\n"
        )


def cited(paragraph: str, references: Iterable[str]) -> list[Work]:
    """Return the works that the paragraph cites, each once, in alphabetical order."""
    by_key = {work.key: work for work in map(Work, references) if re.search(work.citation, paragraph)}
    return [by_key[key] for key in sorted(by_key)]


def as_latex(paragraph: str, works: Iterable[Work]) -> str:
    """Return the paragraph for LaTeX, where it cites the works' BibTeX entries."""
    text = escaped(paragraph)
    for work in works:
        text = re.sub(rf"\({work.citation}\)", rf"\\citep{{{work.key}}}", text)
        text = re.sub(rf"{work.citation}(?<=\))", rf"\\citet{{{work.key}}}", text)
        text = re.sub(work.citation, rf"\\citealp{{{work.key}}}", text)
    return f"{_PREAMBLE}{text}\n"
