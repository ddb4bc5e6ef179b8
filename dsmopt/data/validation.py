"""Pydantic's errors in our words."""

from collections.abc import Iterable

from pydantic import ValidationError

from dsmopt.errors import did_you_mean


def first_problem(error: ValidationError, known_keys: Iterable[str] = ()) -> tuple[list[str], str]:
    """The keys that lead to the first mistake, and a sentence on it. An unknown key is set against `known_keys`."""
    first = error.errors()[0]
    keys = [key for key in first["loc"] if isinstance(key, str) and key.isidentifier()]
    match first["type"]:
        case "value_error":
            problem = first["msg"].removeprefix("Value error, ")
        case "extra_forbidden":
            problem = f"unknown key.{did_you_mean(str(first['loc'][-1]), known_keys)}"
        case "missing":
            problem = "this is required"
        case "too_short":
            problem = "the list is empty"
        case "model_type" | "dict_type":
            problem = f"this must be a table, written [{'.'.join(keys)}]"
        case _:
            problem = f"{first['msg'].replace('Input should', 'this should')}, not {first['input']!r}"
    return keys, problem if problem.endswith((".", "?")) else f"{problem}."
