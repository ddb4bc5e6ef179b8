"""The benchmarks known by name. `bundled/sets.tsv` lists them, and `bundled/works.tsv` their references."""

import re
from dataclasses import dataclass

from dsmopt.data.benchmarks.downloads import bundled_table

_KINDS = {"synonymy": "questions", "categories": "categories"}


@dataclass(frozen=True)
class Builtin:
    size: int  # pairs, questions, or words in categories
    language: str
    rates: str  # similarity, relatedness, synonymy or categories
    credit: str  # as it is cited in a sentence, led by how this copy differs from its makers' set
    references: tuple[str, ...]
    terms: str
    file: str  # a folder of lists if it ends in a slash
    columns: str

    @property
    def kind(self) -> str:
        return _KINDS.get(self.rates, "pairs")


def _builtins() -> dict[str, Builtin]:
    works = {row["work"]: row for row in bundled_table("works.tsv")}
    builtins = {}
    for row in bundled_table("sets.tsv"):
        makers, _, originals = (part.split() for part in row["works"].partition("after"))
        credits = ["; ".join(works[work]["credit"] for work in makers)] if makers else []
        credits += [f"after {works[work]['credit']}" for work in originals]
        builtins[row["name"]] = Builtin(
            size=int(row["size"]),
            language=row["language"],
            rates=row["rates"],
            credit="; ".join(filter(None, [row["differs"], ", ".join(credits)])),
            references=tuple(works[work]["reference"] for work in makers + originals),
            terms=row["terms"],
            file=row["file"],
            columns=row["columns"],
        )
    return builtins


BENCHMARKS = _builtins()
_BY_LETTERS = {name.replace("-", ""): name for name in BENCHMARKS}


def canonical_name(text: str) -> str | None:
    """The built-in name that `text` spells, whatever its case and hyphens."""
    return _BY_LETTERS.get(re.sub("[-_ ]", "", text.lower()))
