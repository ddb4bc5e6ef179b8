"""Named formulas: looking them up, telling duplicates, and adding users' own."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict
from functools import cached_property
from itertools import chain
from typing import Any, Generic, Protocol, TypeVar

from dsmopt.errors import DsmoptError, did_you_mean


class NamedFormula(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def identity(self) -> Hashable:
        """Equal for entries that compute the same."""


Setting = TypeVar("Setting", bound=NamedFormula)


def spelling_key(name: str) -> str:
    """What is left of a name without case and separators."""
    return re.sub(r"[-._\s]", "", name).casefold()


class OwnFormula(str):
    """The name of a user's measure or scheme, with its definition.

    A configuration that holds one means the same in any process, whatever is given that name later.
    """

    entry: Any

    def __new__(cls, kind: type, fields: Mapping[str, Any]) -> "OwnFormula":
        own = super().__new__(cls, fields["name"])
        own.entry = kind(**fields)
        return own

    @property
    def fields(self) -> dict[str, Any]:
        """The definition, in a form that JSON keeps as it is."""
        return {name: value for name, value in asdict(self.entry).items() if value != ()}

    def __reduce__(self) -> tuple[type, tuple]:
        return OwnFormula, (type(self.entry), self.fields)

    def __eq__(self, other: object) -> bool:
        return self.entry == other.entry if isinstance(other, OwnFormula) else str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


_in_scope: ContextVar[tuple[OwnFormula, ...]] = ContextVar("in_scope", default=())


@contextmanager
def in_scope(formulas: Iterable[OwnFormula]) -> Iterator[None]:
    """Let these formulas' names be read meanwhile, in this thread. A study lends its own in this way."""
    token = _in_scope.set(tuple(formulas))
    try:
        yield
    finally:
        _in_scope.reset(token)


class Catalogue(Generic[Setting]):
    """The settings of VecSim or Weight. `respell` turns the key of another spelling into that of a name.

    Its own entries never change. A user's name is looked up in the scope, and then among the `registered` ones.
    """

    def __init__(self, parameter: str, entries: Iterable[Setting], respell: Callable[[str], str]) -> None:
        self.parameter = parameter
        self.registered: dict[str, OwnFormula] = {}
        self._respell = respell
        self._by_name = {entry.name: entry for entry in entries}
        self._names = {spelling_key(name): name for name in self._by_name}
        self.kind = type(next(iter(self._by_name.values())))

    def __iter__(self) -> Iterator[Setting]:
        return chain(self._by_name.values(), (own.entry for own in self.own()))

    def __getitem__(self, name: str) -> Setting:
        if entry := self._by_name.get(name):
            return entry
        setting = self.setting(name)
        return setting.entry if isinstance(setting, OwnFormula) else self._by_name[setting]

    def __contains__(self, name: str) -> bool:
        return bool(self._find(name))

    def is_built_in(self, name: str) -> bool:
        return name in self._by_name

    def setting(self, name: str) -> str:
        """Return a name as it is spelt in results. That of a user's own entry keeps its present definition."""
        if found := self._find(name):
            return found
        raise DsmoptError(
            f"{name!r} is not a setting of {self.parameter}.{did_you_mean(name, [entry.name for entry in self])}"
            f" `dsmopt list {self.parameter}` shows them all."
        )

    def own(self) -> list[OwnFormula]:
        """Return the user's formulas whose names can be read now."""
        in_scope = {str(own): own for own in _in_scope.get() if isinstance(own.entry, self.kind)}
        return list((self.registered | in_scope).values())

    def define(self, name: str, **fields: Any) -> OwnFormula:
        """Return a user's formula, once its name and text are checked."""
        if not re.fullmatch(r"[^\W\d][\w.-]*", name):
            raise DsmoptError(f"A name is a letter followed by letters, digits, '-' and '.', not {name!r}.")
        if (taken := self._find(name)) and not (isinstance(taken, OwnFormula) and taken == name):
            raise DsmoptError(f"{self.parameter} already has the setting {taken}. Choose another name.")
        own = OwnFormula(self.kind, {**fields, "name": name, "definitions": dict(fields.get("definitions") or {})})
        _ = own.entry.identity  # a faulty formula fails here, not in the middle of a study
        return own

    def representative(self, name: str) -> str:
        """Return the first setting that computes the same as `name`."""
        identity = self[name].identity
        alike = (own for own in self.own() if own.entry.identity == identity)
        return self._first_of.get(identity) or next(alike, name)

    @cached_property
    def _first_of(self) -> dict[Hashable, str]:
        return {entry.identity: name for name, entry in reversed(self._by_name.items())}

    def _find(self, name: str) -> str:
        if isinstance(name, OwnFormula) or name in self._by_name:
            return name
        key = spelling_key(name)
        found = self._names.get(key) or self._names.get(self._respell(key))
        return found or next((own for own in self.own() if spelling_key(own) == key), "")
