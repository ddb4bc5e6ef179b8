"""Expressions in which equal parts are one object, so that a batch of formulas computes each part once."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from operator import attrgetter

import numpy as np

from dsmopt.model.formulas.functions import FUNCTIONS, ODD

_COMMUTATIVE = {"+", "*", "min", "max", "==", "!="}
_KEEPS_SIGN = {"+", "*", "divide", "quotient", "min", "max", "total", "shared", "union", *ODD}
# These take a value for each feature and give one for the word or the pair.
SUMMARIES = {"total", "shared", "union", "largest", "largest_shared", "mean", "c", "R"}


class Node:
    """An operation on other nodes, a symbol (no arguments) or a number. Build one with `apply`, `symbol`, `number`."""

    __slots__ = ("args", "free", "key", "non_negative", "op", "symbols", "value")

    def __init__(self, op: str, args: tuple["Node", ...], value: float | None) -> None:
        self.op, self.args, self.value = op, args, value
        self.key: str = f"{op}({','.join(arg.key for arg in args)})" if args else op
        own = frozenset([op] if not args and value is None else [])
        self.symbols: frozenset[str] = own.union(*(arg.symbols for arg in args))
        # The symbols outside any summary.
        self.free: frozenset[str] = frozenset() if op in SUMMARIES else own.union(*(arg.free for arg in args))
        self.non_negative: bool = (
            op in ("abs", "sqrt", "n")
            or (value is not None and value >= 0)
            or (op == "*" and args[0] is args[1])
            or (op in _KEEPS_SIGN and all(arg.non_negative for arg in (args[:1] if op in SUMMARIES else args)))
        )

    def __repr__(self) -> str:
        return self.key

    def __add__(self, other: "Node") -> "Node":
        return apply("+", self, other)

    def __sub__(self, other: "Node") -> "Node":
        return apply("-", self, other)

    def __mul__(self, other: "Node") -> "Node":
        return apply("*", self, other)


_node = cache(Node)


def symbol(name: str) -> Node:
    return _node(name, (), None)


def number(value: float) -> Node:
    value = float(value) + 0.0
    return _node(repr(value), (), value)


ZERO, ONE = number(0), number(1)


@cache
def apply(op: str, *args: Node) -> Node:
    """The node for `op` of `args`, in a normal form that gives the same floating-point values."""
    if op in FUNCTIONS and all(arg.value is not None for arg in args):
        with np.errstate(all="ignore"):
            return number(FUNCTIONS[op](*(np.float64(arg.value) for arg in args)))
    if op in ("or", "and"):
        flat = {part for arg in args for part in (arg.args if arg.op == op else (arg,))}
        flat.discard(ZERO if op == "or" else ONE)
        if (decided := ONE if op == "or" else ZERO) in flat:
            return decided
        args = tuple(sorted(flat, key=attrgetter("key")))
    elif op in _COMMUTATIVE:
        args = tuple(sorted(args, key=lambda arg: (arg.value is None, arg.key)))
    return _without_neutrals(op, args) or _with_signs_outside(op, args) or _node(op, args, None)


def _without_neutrals(op: str, args: tuple[Node, ...]) -> Node | None:
    first, last = args[0], args[-1]
    if (op == "+" and first is ZERO) or (op == "*" and first is ONE) or (op in ("or", "and") and len(args) == 1):
        return last
    if (op == "-" and last is ZERO) or (op in ("divide", "quotient", "^") and last is ONE):
        return first
    if op == "-" and first is ZERO:
        return apply("negative", last)
    if (op in ("*", "quotient") and ZERO in args) or (first is ZERO and (op in ODD or op in SUMMARIES or op == "rank")):
        return ZERO
    if op == "^" and last.value in (2, 3, 4, 5):
        return apply("^", first, number(last.value - 1)) * first
    if op == "where" and (first.value is not None or args[1] is last):
        return last if first is ZERO else args[1]
    return None


def _with_signs_outside(op: str, args: tuple[Node, ...]) -> Node | None:
    first = args[0]
    if op in ODD and first.op in ("abs", "negative"):
        return apply(first.op, apply(op, *first.args, *args[1:]))
    if op == "abs" and first.non_negative:
        return first
    if op == "abs" and first.op in ("negative", "Sq"):
        inner = first.args[0]
        return inner * inner if first.op == "Sq" else apply("abs", inner)
    if op == "*" and first is args[1] and first.op in ("abs", "negative"):
        return first.args[0] * first.args[0]
    if op == "Sq" and first.non_negative:
        return first * first
    if op == "Sqrt" and first.non_negative:
        return apply("sqrt", first)
    return None


def substitute(node: Node, replacements: Mapping[str, Node], *, in_summaries: bool = True) -> Node:
    """Replace symbols, all at once."""
    if (node.symbols if in_summaries else node.free).isdisjoint(replacements):
        return node
    if not node.args:
        return replacements[node.op]
    return apply(node.op, *(substitute(arg, replacements, in_summaries=in_summaries) for arg in node.args))


def descendants(roots: Iterable[Node]) -> Iterator[Node]:
    """Every node once, arguments first."""
    seen: set[Node] = set()

    def visit(node: Node) -> Iterator[Node]:
        if node not in seen:
            seen.add(node)
            for arg in node.args:
                yield from visit(arg)
            yield node

    for root in roots:
        yield from visit(root)
