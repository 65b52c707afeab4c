"""What parbleu raises and warns with, from any layer."""

from __future__ import annotations

import importlib
import sys
import warnings
from collections.abc import Callable
from typing import Any

Notify = Callable[[str], None]  # takes a notice: `warn` in Python, stderr in the command


class InputError(ValueError):
    """Input or settings that cannot be scored. The message gives the cause and the cure."""


class EmptyInputError(InputError):
    """Input with no segments, which among many shards is no fault."""


class InputWarning(UserWarning):
    """A notice: the input was scored, but its owner should know something about it."""


class MissingExtraError(ImportError):
    """A feature needs packages that an extra installs."""


def warn(message: str) -> None:
    """Point at the caller's own line, however deep in the package we are."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("parbleu."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, InputWarning, stacklevel=level)


def require(module: str, *, extra: str) -> Any:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs {module}, which comes with parbleu's '{extra}' extra. "
            f'In your clone of parbleu, run: pip install ".[{extra}]"'
        ) from error
