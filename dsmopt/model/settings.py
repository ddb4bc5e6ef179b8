"""The settings of the small parameters: a kind, then numbers, as in `Zero 0.1` or `SVD 200`."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache

from dsmopt.errors import DsmoptError, did_you_mean

MAX_SVD_RANK = 5000

# In a form, each of these stands for a number.
_NUMBERS: Mapping[str, tuple[str, Callable[[float], bool]]] = {
    "m": ("any number", lambda x: True),
    "p": ("a number from -2 to 2", lambda x: abs(x) <= 2),
    "f": ("a number from 0", lambda x: x >= 0),
    "u": ("a number from 0 to 1", lambda x: 0 <= x <= 1),
    "δ": ("a number above 0", lambda x: x > 0),
    "k": ("a whole number from 1", lambda x: x >= 1 and x.is_integer()),
    "r": (f"a whole number from 1 to {MAX_SVD_RANK}", lambda x: 1 <= x <= MAX_SVD_RANK and x.is_integer()),
    "b": ("a whole number from 10 to 100000", lambda x: 10 <= x <= 100_000 and x.is_integer()),
    "n": ("a whole number from 1 to 1000", lambda x: 1 <= x <= 1000 and x.is_integer()),
    "s": ("a whole number from 0 to 100", lambda x: 0 <= x <= 100 and x.is_integer()),
}


@dataclass(frozen=True)
class Setting:
    """A setting in parts: `SVD 300 Exp 0.5` has the words SVD and Exp, and the numbers 300 and 0.5."""

    text: str
    words: tuple[str, ...]
    numbers: tuple[float, ...]

    @property
    def kind(self) -> str:
        return self.words[0] if self.words else ""

    def after(self, word: str, default: float) -> float:
        """The number that follows `word`."""
        parts = self.text.split()
        return float(parts[parts.index(word) + 1]) if word in parts else default


def _as_number(part: str) -> float | None:
    if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|\.\d+)(e[-+]?\d+)?", part) or re.fullmatch(r"[1-9]\d{0,2},\d{3}", part):
        return None  # 1,000 could be one or a thousand
    value = float(part.replace(",", ".")) + 0.0
    return value if math.isfinite(value) else None


def _fit(parameter: str, text: str, parts: list[str], form: list[str]) -> Setting | None:
    spelt, words, numbers = [], [], []
    for part, slot in zip(parts, form, strict=True):
        if slot in _NUMBERS and (value := _as_number(part)) is not None:
            numbers.append((value, *_NUMBERS[slot]))
            spelt.append(repr(value).removesuffix(".0"))
        elif slot not in _NUMBERS and part == slot.casefold():
            words.append(slot)
            spelt.append(slot)
        else:
            return None
    for value, allowed, is_allowed in numbers:
        if not is_allowed(value):
            raise DsmoptError(f"In the {parameter} setting {text!r}, {value:g} must be {allowed}.")
    return Setting(" ".join(spelt), tuple(words), tuple(value for value, _, _ in numbers))


@cache
def read_setting(parameter: str, forms: tuple[str, ...], text: str) -> Setting:
    """A setting as a user wrote it, whatever its case and spacing."""
    parts = text.casefold().replace("−", "-").replace("_", " ").split()
    for form in map(str.split, forms):
        if len(form) == len(parts) and (setting := _fit(parameter, text, parts, form)):
            return setting
    shown = [" ".join("<number>" if slot in _NUMBERS else slot for slot in form.split()) for form in forms]
    advice = did_you_mean(text, shown) if len(shown) > 12 else ""
    raise DsmoptError(f"{text!r} is not a setting of {parameter}.{advice or ' It takes: ' + ', '.join(shown) + '.'}")


@cache
def parse(setting: str) -> Setting:
    """The parts of a setting that is in its canonical spelling."""
    words = [part for part in setting.split() if part[0].isalpha()]
    numbers = [float(part) for part in setting.split() if not part[0].isalpha()]
    return Setting(setting, tuple(words), tuple(numbers))
