"""What a weighting scheme is, and the statistics that its formula may use."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from dsmopt.model.formulas.expression import ZERO, Node, apply, substitute
from dsmopt.model.formulas.formula import Language

LANGUAGE = Language(
    symbols={
        "a": "the cell's count",
        "R": "the word's total",
        "C": "the feature's total",
        "N": "the grand total",
        "n": "the number of words that have the feature",
        "Na": "the sum of Ca over the kept features",
        "F": "the number of kept features",
        "W": "the number of words",
        "T": "the word's total over all relations",
        "G": "the grand total over all relations",
        "Z": "the sum of n over the kept features",
        "L": "the sum of the word's kept cells",
        "Lavg": "the mean of L over the words",
        "H": "the feature's entropy, the sum of -(a/C)*lb(a/C) down its column",
        "M": "the largest kept cell",
        "K": "the length of the column of 0.5 + 0.5*a/M",
    },
    definitions={
        "b": "R - a",
        "c": "C - a",
        "d": "N - R - C + a",
        "E": "R*C/N",
        "Ca": "sqrt(C)*sqrt(sqrt(C))",  # C^0.75, but exact at 16, 81, …, where ca must be 0
        "ca": "Ca - a",
        "da": "Na - R - Ca + a",
        "X": "a*N/(R*C)",
        "Xa": "a*Na/(R*Ca)",
        "D": "a*d - b*c",
        "V": "R*C*(N - R)*(N - C)",
        "tf": "lb(1 + a)",
        "h": "-lb(a/N)",
        "wdf": "a/(a + 1)*min(R, C)/(min(R, C) + 1)",
        "ngd": "(lb(1 + max(R, C)) - lb(1 + a))/(lb(1 + N) - lb(1 + min(R, C)))",
        "g(p)": "-p/lb(p)",
        "pen(a, b, c, d)": "3.29*sqrt(1/a + 1/b + 1/c + 1/d)",
        "xln(x, y)": "where(x == 0, 0, x*ln(y))",
        "round(x)": "floor(x + 0.5)",
    },
)


@dataclass(frozen=True)
class Scheme:
    """A cell's weight: `formula`, but 0 where `zero_if` holds or the result is not finite."""

    name: str
    formula: str
    zero_if: str = ""
    definitions: Mapping[str, str] = field(default_factory=dict)
    counts: tuple[tuple[str, str], ...] = ()  # statistics replaced before anything else is computed
    reused: tuple[str, ...] = ()  # parts that neighbouring schemes have too, and that are worth keeping
    family: str = ""

    @cached_property
    def identity(self) -> Node:
        weight = self._parse(self.formula)
        return apply("where", self._parse(self.zero_if), ZERO, weight) if self.zero_if else weight

    @cached_property
    def parts(self) -> tuple[Node, ...]:
        return tuple(node for text in self.reused if text and (node := self._parse(text)).args)

    @cached_property
    def sweep_order(self) -> tuple[Hashable, ...]:
        """Sorting by this puts the schemes that reuse each other's parts together."""
        return self.counts, self.parts[0].key if self.parts else "", self.identity.key

    @property
    def language(self) -> Language:
        return LANGUAGE.extended(self.definitions)

    @property
    def guarded(self) -> str:
        """The formula with its condition, for use inside another."""
        return f"where({self.zero_if}, 0, {self.formula})" if self.zero_if else f"({self.formula})"

    def _parse(self, text: str) -> Node:
        return _replaced(_parse(text, tuple(self.definitions.items())), self.counts)


@cache
def _language(definitions: tuple[tuple[str, str], ...]) -> Language:
    return LANGUAGE.extended(dict(definitions))


@cache
def _parse(text: str, definitions: tuple[tuple[str, str], ...]) -> Node:
    return _language(definitions).parse(text)


def _replaced(node: Node, counts: tuple[tuple[str, str], ...]) -> Node:
    return substitute(node, {name: _parse(text, ()) for name, text in counts})
