"""Reading formulas. The text that `dsmopt explain` prints is the text that is computed."""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from dsmopt.errors import DsmoptError, did_you_mean
from dsmopt.model.formulas.expression import Node, apply, number, symbol
from dsmopt.model.formulas.functions import NAMED, arity

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Pow: "^", ast.Or: "or", ast.And: "and"}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Eq: "==", ast.NotEq: "!="}
_REVERSED_COMPARISONS = {ast.Gt: "<", ast.GtE: "<="}


@cache
def _syntax(text: str) -> ast.expr:
    try:
        return ast.parse(text.strip().replace("^", "**"), mode="eval").body
    except SyntaxError as error:
        raise DsmoptError(f"Cannot read the formula {text!r}: {error.msg}.") from None


def _names_in(text: str) -> list[str]:
    return re.findall(r"[A-Za-z_]\w*", text)


@dataclass(frozen=True)
class Language:
    """The vocabulary of one kind of formula."""

    symbols: Mapping[str, str]  # each input, with its meaning
    definitions: Mapping[str, str]  # "E": "R*C/N", or with parameters "g(p)": "-p/lb(p)"
    division: str = "divide"
    forms: Mapping[str, Callable[[Node], Node]] = field(default_factory=dict)  # functions that build their own node

    def extended(self, definitions: Mapping[str, str]) -> "Language":
        return replace(self, definitions={**self.definitions, **definitions}) if definitions else self

    def parse(self, text: str) -> Node:
        try:
            return self._build(_syntax(text), {})
        except RecursionError:
            raise DsmoptError(f"A definition used in {text!r} refers to itself.") from None

    def glossary(self, text: str) -> dict[str, str]:
        """The definitions that `text` relies on, directly or not."""
        used: dict[str, str] = {}
        pending = _names_in(text)
        for name in pending:
            head, parameters = self._heads.get(name, ("", []))
            if head and head not in used:
                used[head] = self.definitions[head]
                pending += [inner for inner in _names_in(used[head]) if inner not in parameters]
        return used

    @cached_property
    def _heads(self) -> dict[str, tuple[str, list[str]]]:
        return {names[0]: (head, names[1:]) for head in self.definitions if (names := _names_in(head))}

    def _build(self, syntax: ast.expr, bound: Mapping[str, Node]) -> Node:
        match syntax:
            case ast.Constant(value=int() | float() as value):
                return number(value)
            case ast.Name(id=name):
                return bound.get(name) or self._call(name, [])
            case ast.Call(func=ast.Name(id=name), args=args, keywords=[]):
                return self._call(name, [self._build(arg, bound) for arg in args])
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return apply("negative", self._build(operand, bound))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS or isinstance(op, ast.Div):
                name = _OPERATORS.get(type(op), self.division)
                return apply(name, self._build(left, bound), self._build(right, bound))
            case ast.BoolOp(op=op, values=values):
                return apply(_OPERATORS[type(op)], *(self._build(value, bound) for value in values))
            case ast.Compare(left=left, ops=[op], comparators=[right]) if type(op) in _COMPARISONS:
                return apply(_COMPARISONS[type(op)], self._build(left, bound), self._build(right, bound))
            case ast.Compare(left=left, ops=[op], comparators=[right]) if type(op) in _REVERSED_COMPARISONS:
                return apply(_REVERSED_COMPARISONS[type(op)], self._build(right, bound), self._build(left, bound))
        raise DsmoptError(f"A formula holds numbers, names, calls and arithmetic, but not {ast.unparse(syntax)!r}.")

    def _call(self, name: str, args: list[Node]) -> Node:
        if name in self._heads:
            head, parameters = self._heads[name]
            _check_arity(name, len(parameters), args)
            return self._build(_syntax(self.definitions[head]), dict(zip(parameters, args, strict=True)))
        if name in self.symbols:
            _check_arity(name, 0, args)
            return symbol(name)
        if name in self.forms:
            _check_arity(name, 1, args)
            return self.forms[name](args[0])
        if name in NAMED:
            _check_arity(name, arity(name), args)
            return apply(name, *args)
        known = [*self._heads, *self.symbols, *self.forms, *NAMED]
        raise DsmoptError(f"The formula uses {name!r}, which is not defined.{did_you_mean(name, known)}")


def _check_arity(name: str, expected: int, args: list[Node]) -> None:
    if len(args) != expected:
        raise DsmoptError(f"In a formula, {name} takes {expected} arguments, not {len(args)}.")
