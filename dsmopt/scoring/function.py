"""A user's function of a model as what a search maximises."""

import inspect
import math
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import CodeType
from typing import Any

import cloudpickle
import joblib
import numpy as np

from dsmopt.engine.computed import model_of
from dsmopt.engine.engine import Engine
from dsmopt.engine.model import Model
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config
from dsmopt.scoring.names import FUNCTION
from dsmopt.scoring.objective import Objective

_LONGEST_REASON = 300


class FunctionObjective(Objective):
    """It has no sets, and is the same in both phases. The function is called once for each configuration."""

    def __init__(self, function: Callable[[Model], float]) -> None:
        self.sets, self.tasks, self.metrics, self.metric = [], [], [FUNCTION], FUNCTION
        self.columns, self.is_coarse = ("score", FUNCTION), True
        self.function = function
        self.last_error: Exception | None = None
        self.quickest_call: float | None = None  # in seconds
        self._outcomes: dict[Config, tuple[float, str]] = {}

    def __reduce__(self) -> tuple[Any, tuple]:
        """A lambda or a notebook's function can travel to workers too."""
        try:
            return _unpickled, (cloudpickle.dumps(self.function),)
        except Exception as error:
            raise DsmoptError(
                f"The function cannot be sent to workers ({error}). Leave out jobs and scheduler."
            ) from None

    def scores(self, engine: Engine, configs: Sequence[Config]) -> np.ndarray:
        values = np.array([self.outcome(engine, config)[0] for config in configs])
        return np.column_stack([values, values])

    def why_not(self, engine: Engine, config: Config) -> str | None:
        return engine.why_not(config) or self.outcome(engine, config)[1]

    def outcome(self, engine: Engine, config: Config) -> tuple[float, str]:
        """Return the function's value and "", or else NaN and what went wrong."""
        if config not in self._outcomes:
            began = time.monotonic()
            try:
                self._outcomes[config] = _checked(self.function(model_of(engine, config)))
            except Exception as error:
                self.last_error = error
                reason = f"The objective raised {type(error).__name__}: {error}"
                self._outcomes[config] = math.nan, reason[:_LONGEST_REASON]
            self.quickest_call = min(self.quickest_call or math.inf, time.monotonic() - began)
        return self._outcomes[config]


def _unpickled(function: bytes) -> FunctionObjective:
    return FunctionObjective(cloudpickle.loads(function))


def _checked(returned: Any) -> tuple[float, str]:
    if not hasattr(returned, "__float__") or np.ndim(returned):
        return math.nan, f"The objective returned a {type(returned).__name__}, not a number."
    value = float(returned)
    return (value, "") if math.isfinite(value) else (math.nan, f"The objective returned {value}.")


def function_digests(function: Callable[..., Any]) -> tuple[str, str]:
    """Return a digest of the function's code with that of the user's functions that it calls, and one of their data.

    Neither depends on names of files or numbers of lines, so a notebook's cell may be run again.
    """
    parts = list(_parts(function, getattr(function, "__module__", None), set()))
    code = [_instructions(part) for part in parts if isinstance(part, CodeType)]
    return joblib.hash(code), joblib.hash([_digest(part) for part in parts if not isinstance(part, CodeType)])


def _parts(value: Any, home: str | None, seen: set[int]) -> Iterator[Any]:
    """Yield the code objects and the data that a value consists of. Functions of other modules count as data."""
    if callable(value) and id(value) in seen:
        return
    if isinstance(value, partial):
        home, inner = getattr(value.func, "__module__", None), [value.func, *value.args, *value.keywords.values()]
    elif inspect.ismethod(value):
        owner = value.__self__
        methods = filter(inspect.isfunction, vars(type(owner)).values())
        inner = [value.__func__, *methods, vars(owner) if hasattr(owner, "__dict__") else owner]
    elif inspect.isfunction(value) and (not seen or value.__module__ in (home, "__main__")):
        cells = inspect.getclosurevars(value).nonlocals.values()
        names = sorted(set(_names(value.__code__)) & value.__globals__.keys())
        inner = [value.__code__, value.__defaults__, value.__kwdefaults__, *cells, *map(value.__globals__.get, names)]
    elif not seen and callable(value) and inspect.ismethod(value.__call__):
        inner = [value.__call__]
    else:
        yield value
        return
    seen |= {id(value)} if inspect.isfunction(value) else set()
    for each in inner:
        yield from _parts(each, home, seen)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _instructions(code: Any) -> Any:
    if isinstance(code, frozenset):  # its order changes from one process to the next
        return sorted(map(repr, code))
    if not isinstance(code, CodeType):
        return repr(code)
    return code.co_code, repr(code.co_names), [_instructions(constant) for constant in code.co_consts]


def _digest(value: object) -> str:
    try:
        return value.__name__ if inspect.ismodule(value) else joblib.hash(value)
    except Exception:  # a connection or the like, which only its identity can stand for
        return repr(value)
