"""Named formulas: looking them up, telling duplicates, and adding users' own."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import asdict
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


class Catalogue(Generic[Setting]):
    """The settings of VecSim or Weight. `respell` turns the key of another spelling into that of a name."""

    def __init__(self, parameter: str, entries: Iterable[Setting], respell: Callable[[str], str]) -> None:
        self.parameter = parameter
        self.added: dict[str, Setting] = {}
        self._respell = respell
        self._by_name = {entry.name: entry for entry in entries}
        self._names = {spelling_key(name): name for name in self._by_name}
        self._representatives: dict[str, str] = {}

    def __iter__(self) -> Iterator[Setting]:
        return iter(self._by_name.values())

    def __getitem__(self, name: str) -> Setting:
        if isinstance(name, OwnFormula):
            return name.entry
        entry = self._by_name.get(name) or self._by_name.get(self._find(name))
        if entry is None:
            raise DsmoptError(
                f"{name!r} is not a setting of {self.parameter}.{did_you_mean(name, self._by_name)}"
                f" `dsmopt list {self.parameter}` shows them all."
            )
        return entry

    def __contains__(self, name: str) -> bool:
        return isinstance(name, OwnFormula) or bool(self._find(name))

    def setting(self, name: str) -> str:
        """Return a name as it is spelt in results. That of a user's own entry keeps its present definition."""
        entry: Any = self[name]
        is_own = isinstance(name, OwnFormula) or entry.name in self.added
        return OwnFormula(type(entry), asdict(entry)) if is_own else entry.name

    def add(self, entry: Setting) -> None:
        """Add a user's entry, or replace the one that they added under that name."""
        if not re.fullmatch(r"[^\W\d][\w.-]*", entry.name):
            raise DsmoptError(f"A name is a letter followed by letters, digits, '-' and '.', not {entry.name!r}.")
        if (taken := self._find(entry.name)) and entry.name not in self.added:
            raise DsmoptError(f"{self.parameter} already has the setting {taken}. Choose another name.")
        _ = entry.identity  # a faulty formula fails here, not in the middle of a study
        self.added[entry.name] = self._by_name[entry.name] = entry
        self._names[spelling_key(entry.name)] = entry.name
        self._representatives = {}

    def representative(self, name: str) -> str:
        """The first setting that computes the same as `name`."""
        if not self._representatives:
            first: dict[Hashable, str] = {}
            self._representatives = {entry.name: first.setdefault(entry.identity, entry.name) for entry in self}
        return self._representatives[self[name].name]

    def _find(self, name: str) -> str:
        key = spelling_key(name)
        return self._names.get(key) or self._names.get(self._respell(key), "")
