"""Checks on the values of settings. Each returns the value that it accepts."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from enum import Enum
from operator import index
from typing import Any

from parbleu.errors import InputError


class Unset(Enum):
    UNSET = "unset"


UNSET = Unset.UNSET
PadIds = int | Sequence[int] | Unset | None


def flag(name: str, value: Any, default: bool = False) -> bool:
    if value not in (None, True, False):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return default if value is None else bool(value)


def one_of(name: str, value: Any, options: Collection[str], default: str | None = None) -> str:
    value = default if value is None else value
    if not isinstance(value, str) or value not in options:
        raise InputError(f"{name} must be one of {', '.join(options)}; got {value!r}.")
    return value


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
    return index(value)


def number(name: str, value: Any, most: float = 1e12) -> float:
    is_scalar = hasattr(value, "__float__") and not getattr(value, "ndim", 0)
    if not is_scalar or math.isnan(value) or not 0 <= value <= most:
        raise InputError(f"{name} must be a number from 0 to {most:g}, not {value!r}.")
    return float(value)


def token_ids(name: str, value: Any) -> tuple[int, ...]:
    """None, one id or several."""
    if value is None:
        return ()
    value = value.tolist() if hasattr(value, "tolist") else value
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return tuple(sorted({whole_number(name, one, -(2**63), 2**63 - 1) for one in values}))
