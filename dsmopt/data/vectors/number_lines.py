"""A compiled parser for lines that hold a word and then numbers. Unusual lines are left to the caller."""

from fractions import Fraction

import numpy as np

from dsmopt.runtime.jit import compiled

_TAB, _CR, _SPACE, _PLUS, _MINUS, _ZERO, _NINE, _E = b"\t\r +-09e"
# Nothing here allocates, and counting references to the text would cost more than parsing it.
_kernel = compiled(_nrt=False, error_model="numpy")
_MAX_DIGITS = 19  # what 64 bits hold
_MAX_POWER = 64
_EXACT_POWERS = np.array([float(10**power) for power in range(23)])
# Each power of ten as the sum of two floats, which carries the precision that 19 digits need.
_POWERS = [Fraction(10) ** power for power in range(-_MAX_POWER, _MAX_POWER + 1)]
_POWERS_HIGH = np.array([float(power) for power in _POWERS])
_POWERS_LOW = np.array([float(power - Fraction(float(power))) for power in _POWERS])


@_kernel
def parse_lines(
    text: np.ndarray, line_ends: np.ndarray, separator: int, mark: int, values: np.ndarray, word_ends: np.ndarray
) -> None:
    """For each line, fill in its row of `values` and where its word ends: -1 for an unusual line."""
    start = 0
    for line, end in enumerate(line_ends):
        word_ends[line] = _parse_line(text, start, end, separator, mark, values[line])
        start = end + 1


@_kernel
def _parse_line(text: np.ndarray, start: int, end: int, separator: int, mark: int, row: np.ndarray) -> int:
    at = start
    while at < end and text[at] != separator and text[at] != _TAB:
        at += 1
    word_end = at
    if at == start or text[start] == _SPACE or text[at - 1] == _SPACE:
        return -1
    for column in range(len(row)):
        if text[at] != separator and text[at] != _TAB and text[at] != _SPACE:
            return -1
        at += 1
        while text[at] == _SPACE:
            at += 1
        at, row[column] = _parse_number(text, at, mark)
        if at < 0:
            return -1
    while text[at] == _SPACE or text[at] == _CR or text[at] == separator:
        at += 1
    return word_end if at == end else -1


@_kernel
def _parse_number(text: np.ndarray, at: int, mark: int) -> tuple[int, float]:
    """The end and the value of the number at `at`; the end is -1 if it is not a plain one."""
    negative = text[at] == _MINUS
    at += negative  # no branch: the sign is a coin toss
    first = at
    at, digits = _add_digits(text, at, np.uint64(0))
    length, power = at - first, 0
    if text[at] == mark:
        point = at
        at, digits = _add_digits(text, at + 1, digits)
        power = point + 1 - at
        length -= power
    if length == 0:
        return -1, 0.0
    while length > _MAX_DIGITS:  # leading zeros do not count
        if text[first] > _ZERO:
            return -1, 0.0
        length -= text[first] == _ZERO
        first += 1
    if text[at] | 32 == _E:
        sign = -1 if text[at + 1] == _MINUS else 1
        first = at + 1 + (text[at + 1] == _MINUS or text[at + 1] == _PLUS)
        at, exponent = _add_digits(text, first, np.uint64(0))
        if not 0 < at - first <= 3:
            return -1, 0.0
        power += sign * int(np.int64(exponent))
    if digits < np.uint64(1 << 53) and -len(_EXACT_POWERS) < power <= 0:
        value = np.int64(digits) / _EXACT_POWERS[-power]  # two exact floats, so one correct rounding
    elif abs(power) <= _MAX_POWER:
        value = _scaled(digits, power)
    else:
        return -1, 0.0
    return at, value * (1 - 2 * negative)


@_kernel
def _add_digits(text: np.ndarray, at: int, digits: np.uint64) -> tuple[int, np.uint64]:
    while _ZERO <= text[np.uint64(at)] <= _NINE:
        digits = digits * np.uint64(10) + np.uint64(text[np.uint64(at)] - _ZERO)
        at += 1
    return at, digits


@_kernel
def _scaled(digits: np.uint64, power: int) -> float:
    """digits × 10^power by Dekker's exact product, good to about 100 bits before the one rounding."""
    high = np.float64(digits)
    low = np.float64(np.int64(digits - np.uint64(high)))
    scale = _POWERS_HIGH[power + _MAX_POWER]
    product = high * scale
    (a, b), (c, d) = _halves(high), _halves(scale)
    lost = ((a * c - product) + a * d + b * c) + b * d
    return product + (lost + high * _POWERS_LOW[power + _MAX_POWER] + low * scale)


@_kernel
def _halves(value: float) -> tuple[float, float]:
    spread = value * 134217729.0
    top = spread - (spread - value)
    return top, value - top
