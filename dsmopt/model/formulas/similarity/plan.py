"""Turning a batch of formulas into a few passes over the data, in which each sum is taken once."""

from dataclasses import dataclass, field
from functools import cache, lru_cache

from dsmopt.model.formulas.expression import SUMMARIES, Node, apply, descendants
from dsmopt.model.formulas.program import Program
from dsmopt.model.formulas.similarity.fused import OF_PAIR, OF_WORD
from dsmopt.model.formulas.similarity.language import WORDS, U, V, mirrored, total, where_absent

OF_ONE_WORD = ("total", "mean", "c", "R")


def _is_summary(node: Node) -> bool:
    return node.op in SUMMARIES or not node.args


def _is_term_input(node: Node) -> bool:
    return not node.args or node.op in ("rank", "position") or not node.free & WORDS


@lru_cache(maxsize=4096)
def finish(nodes: tuple[Node, ...]) -> Program:
    """The arithmetic that turns sums into scores."""
    return Program(nodes, _is_summary)


@lru_cache(maxsize=1024)
def terms(sums: tuple[Node, ...]) -> Program:
    """The arithmetic inside some sums, for each feature."""
    return Program([each.args[0] for each in sums], _is_term_input)


@cache
def about_u(node: Node) -> Node:
    """A word's sum is taken once for all rows, under the name that it has for u."""
    return mirrored(node) if node.op in OF_ONE_WORD and "v" in node.symbols else node


@cache
def union_parts(node: Node) -> tuple[Node, ...] | None:
    """A sum over the union is: the shared features, plus each word's total, less its shared part.

    None if a feature that one word lacks still depends on that word, so that the union must be walked.
    """
    term = node.args[0]
    only_u, only_v = where_absent(term, V), where_absent(term, U)
    if "v" in only_u.symbols or "u" in only_v.symbols or "h" in term.symbols:
        return None
    return apply("shared", term), total(only_u, U), apply("shared", only_u), total(only_v, V), apply("shared", only_v)


@dataclass
class Round:
    """Sums that need only the results of earlier rounds."""

    totals: list[Node] = field(default_factory=list)
    shared: list[Node] = field(default_factory=list)
    walked: list[Node] = field(default_factory=list)


@lru_cache(maxsize=256)
def is_fused(nodes: tuple[Node, ...]) -> bool:
    """Whether the fused sums are all that these formulas need."""
    needed = (about_u(node) for node in finish(nodes).inputs if node.op not in ("c", "R", "n", "N", "W", "h"))
    return all(node in OF_WORD or node in OF_PAIR for node in needed)


@lru_cache(maxsize=256)
def rounds(nodes: tuple[Node, ...], same_features: bool) -> list[Round]:
    """The passes for these formulas. If every pair has the `same_features`, its union is its shared part."""
    planned: list[Round] = []

    @cache
    def ready_after(node: Node) -> int:
        if node in OF_WORD or node in OF_PAIR or node.op not in SUMMARIES or node.op in ("c", "R"):
            return 0
        if about_u(node) is not node:
            return ready_after(about_u(node))
        if node.op == "union" and not same_features and (parts := union_parts(node)):
            return max(map(ready_after, parts))
        level = max(map(ready_after, descendants(node.args[:1])))
        planned.extend(Round() for _ in range(level + 1 - len(planned)))
        on_shared = same_features or node.op in ("shared", "largest_shared")
        stage = planned[level]
        (stage.totals if node.op == "total" else stage.shared if on_shared else stage.walked).append(node)
        return level + 1

    for node in finish(nodes).inputs:
        ready_after(node)
    return planned
