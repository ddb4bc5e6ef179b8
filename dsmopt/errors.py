"""What dsmopt raises and warns about when the cause lies in the user's input."""

import inspect
import traceback
import warnings
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches


class DsmoptError(ValueError):
    """A mistake that the user can mend. The message gives the cause and the remedy."""


class NotApplicableError(DsmoptError):
    """Settings that are valid alone but mean nothing together, or on this kind of source."""


class UnknownWordError(DsmoptError, KeyError):
    """A query about a word that has no vector."""

    __str__ = ValueError.__str__  # KeyError would put the message in quotes


class DsmoptWarning(UserWarning):
    """Input that was usable, but that the user should look at."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence with the near matches of `name`, led by a space; empty if there are none."""
    spellings = {candidate.casefold(): candidate for candidate in known}
    matches = get_close_matches(name.casefold(), spellings, n=4)
    return f" Did you mean {', '.join(spellings[match] for match in matches)}?" if matches else ""


def check_choice(name: str, given: object, choices: Collection[str]) -> None:
    if given not in choices:
        raise DsmoptError(f"{name} must be one of {', '.join(choices)}, not {given!r}.")


def listed(things: Sequence[object], limit: int = 5) -> str:
    more = f" and {len(things) - limit:,} more" if len(things) > limit else ""
    return ", ".join(map(str, things[:limit])) + more


def warn(message: str) -> None:
    """Warn, in the name of the user's line that led here."""
    callers = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(inspect.currentframe()))
    level = next((level for level, module in enumerate(callers, 1) if module.partition(".")[0] != "dsmopt"), 1)
    warnings.warn(message, DsmoptWarning, stacklevel=level)
