"""The error that a user's mistake raises, and the checks on plain options."""

from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

LARGEST_ALPHA = 0.5


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause."""


def listed(items: Iterable[Any], most: int = 5) -> str:
    """The first few items, quoted, for a message."""
    names = [repr(str(item)) for item in items]
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def check_choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {listed(choices, len(choices))}, not {value!r}.")
    return value


def check_count(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def check_between(name: str, value: Any, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low < float(value) < high:
        raise InputError(f"{name} must be a number above {low:g} and below {high:g}, not {value!r}.")
    return float(value)
