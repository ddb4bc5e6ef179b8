"""The vocabulary of similarity formulas, and how its sums reduce to sums over a word or the shared features."""

from functools import cache, partial

from dsmopt.errors import DsmoptError
from dsmopt.model.formulas.expression import ONE, ZERO, Node, apply, substitute, symbol
from dsmopt.model.formulas.formula import Language

U, V, DIMENSION = symbol("u"), symbol("v"), symbol("n")
WORDS = frozenset("uv")

FORMS_EXPLAINED = {
    "total": "the sum over one word's non-zero features",
    "shared": "the sum over the features where both words are non-zero",
    "union": "the sum over the features where either word is non-zero",
    "every": "the sum over all n features",
    "largest": "the maximum over the features where either word is non-zero",
    "largest_shared": "the maximum over the features where both are non-zero; 0 if there is none",
    "size": "the number of the word's non-zero features",
    "mean": "the mean of the word's n weights, zeros included",
    "rank": "the weight's place among the word's non-zero weights, largest first; ties share their mean place",
    "position": "as rank, but ties go in feature order",
    "c": "the word's corpus frequency, as counted",
    "R": "the word's corpus frequency, after any Freq transform",
}


@cache
def mirrored(node: Node) -> Node:
    """The same with the two words exchanged."""
    return substitute(node, {"u": V, "v": U})


@cache
def where_absent(term: Node, *words: Node) -> Node:
    """A term's value at a feature that these words lack."""
    return substitute(term, {word.op: ZERO for word in words}, in_summaries=False)


def total(term: Node, word: Node) -> Node:
    return apply("total", term, word)


def _only_word(term: Node) -> Node | None:
    words = term.symbols & WORDS
    return symbol(*words) if len(words) == 1 else None


def _total(term: Node) -> Node:
    word = _only_word(term)
    if word is None:
        raise DsmoptError("total(…) sums over one word, u or v. For both, use shared(…) or union(…).")
    return total(term, word)


def _of_word(op: str, word: Node) -> Node:
    if word not in (U, V):
        raise DsmoptError(f"{op}(…) takes u or v.")
    return total(ONE, word) if op == "size" else apply(op, word)


def _every(term: Node) -> Node:
    """A sum over all features that visits only the non-zero ones."""
    if word := _only_word(term):
        return total(term, word) + (DIMENSION - total(ONE, word)) * where_absent(term, word)
    factors = {_only_word(factor): factor for factor in term.args} if term.op == "*" else {}
    if factors.keys() == {U, V}:
        # Each factor is a constant plus a sparse part. A full vector needs no constant, which would only cost digits.
        alpha, beta = (
            apply("where", apply("<", total(ONE, word), DIMENSION), where_absent(factors[word], word), ZERO)
            for word in (U, V)
        )
        p, q = factors[U] - alpha, factors[V] - beta
        return apply("shared", p * q) + beta * total(p, U) + alpha * total(q, V) + DIMENSION * alpha * beta
    neither = DIMENSION - (total(ONE, U) + total(ONE, V) - apply("shared", ONE))
    return apply("union", term) + neither * where_absent(term, U, V)


LANGUAGE = Language(
    symbols={
        "u": "the first word's weight of a feature",
        "v": "the second word's weight of a feature",
        "n": "the number of features",
        "h": "the number of features where both words are non-zero",
        "N": "the size of the corpus in tokens",
        "W": "the number of words",
    },
    definitions={
        "S(x)": "total(x)",
        "A(x)": "total(abs(x))",
        "Q(x)": "total(x^2)",
        "norm(x)": "sqrt(Q(x))",
        "dot": "shared(u*v)",
        "delta": "abs(u - v)",
        "lo": "min(u, v)",
        "hi": "max(u, v)",
        "m": "(u + v)/2",
        "w1": "abs(u) + abs(v)",
        "a": "u - mean(u)",
        "b": "v - mean(v)",
        "both_positive": "lo > 0",
    },
    division="quotient",
    forms={
        "total": _total,
        "every": _every,
        **{op: partial(apply, op) for op in ("shared", "union", "largest", "largest_shared")},
        **{op: partial(_of_word, op) for op in ("size", "mean", "rank", "position", "c", "R")},
    },
)
