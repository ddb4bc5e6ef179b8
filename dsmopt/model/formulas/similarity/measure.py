"""What a similarity measure is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from dsmopt.errors import DsmoptError
from dsmopt.model.formulas.expression import ONE, ZERO, Node, apply, descendants
from dsmopt.model.formulas.formula import Language
from dsmopt.model.formulas.similarity.language import LANGUAGE, WORDS

# The last part of a variant's name: an odd function t, and its partner g.
TRANSFORMS = {
    "No": ("z", "z"),
    "Sqrt": ("Sqrt(z)", "Sq(z)"),
    "Sq": ("Sq(z)", "Sqrt(z)"),
    "Cu": ("Cu(z)", "cbrt(z)"),
    "Lb": ("Lb(z)", "UnLb(z)"),
    "Sigm": ("Sigm(z)", "UnSigm(z, n)"),
}
SIX = tuple(TRANSFORMS)
FIVE = SIX[1:]


def transform(x: str, j: int = 1) -> dict[str, str]:
    """The definitions of t and g, and of G, which is g in the variants with j = 2."""
    t, g = TRANSFORMS[x]
    return {"t(z)": t, "g(z)": g, "G(z)": "g(z)" if j == 2 else "z"}


@dataclass(frozen=True)
class Measure:
    """A pair's score: `formula`, or 1/(1 + |formula|) for a distance."""

    name: str
    formula: str
    definitions: Mapping[str, str] = field(default_factory=dict)
    distance: bool = False
    symmetric: bool = True
    keep: str = ""  # how many of a word's largest weights the formula sees, in terms of u
    weight: str = ""  # the scheme that replaces the Weight setting
    family: str = ""

    @cached_property
    def language(self) -> Language:
        return LANGUAGE.extended(self.definitions)

    @cached_property
    def score(self) -> Node:
        node = self.language.parse(self.formula)
        if node.free & WORDS:
            raise DsmoptError(f"In {self.formula!r}, u and v must stand inside a sum such as shared(…) or total(…).")
        if not self.distance:
            return node
        if node.op == "quotient":  # here x/0 is an infinite distance, unless x is 0
            node = apply("where", apply("==", node.args[0], ZERO), ZERO, apply("divide", *node.args))
        return apply("divide", ONE, ONE + apply("abs", node))

    @cached_property
    def kept(self) -> Node | None:
        # Positions follow feature order, which smoothed rows have only once a cut has written them out.
        has_positions = any(node.op == "position" for node in descendants([self.score]))
        return self.language.parse(self.keep or "n") if self.keep or has_positions else None

    @cached_property
    def identity(self) -> tuple[Node, Node | None, str]:
        return self.score, self.kept, self.weight

    @cached_property
    def corpus_facts(self) -> frozenset[str]:
        """Which of c, R, N and W the formula needs. Ready-made vectors have none."""
        return frozenset(node.op for node in descendants([self.score])) & {"c", "R", "N", "W"}
