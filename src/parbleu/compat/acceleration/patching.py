"""How to tell that a library's code is the code that was verified, and how to change it."""

from __future__ import annotations

import ast
import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from functools import _lru_cache_wrapper
from itertools import takewhile
from operator import attrgetter
from types import CodeType, FunctionType, ModuleType
from typing import Any

from parbleu.compat.acceleration.startup.sitecustomize import FAST, SLOW, note

_LIBRARIES = ("sacrebleu", "nltk", "fractions", "evaluate_modules")
_SHORTCUT = "_parbleu_count"


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def read_source(module: ModuleType, name: str | None = None) -> bytes:
    """The module's own file, or the one of this name beside it."""
    path = str(module.__file__)
    with open(os.path.join(os.path.dirname(path), name) if name else path, "rb") as file:
        return file.read()


def is_verified(
    library: str, package: ModuleType, files: Iterable[str], verified: Mapping[str, str]
) -> bool:
    """`verified` has a digest of the files for each version. A fork often keeps the version."""
    expected = verified.get(package.__version__)
    if expected is None:
        note(SLOW, library, "this version is not verified")
    elif expected != digest(*(read_source(package, name) for name in files)):
        note(SLOW, library, "its files differ from the release")
    else:
        return True
    return False


def is_original(function: Any) -> bool:
    """Whether a library defined it, and not the program, which may have copied the name."""
    if isinstance(function, _lru_cache_wrapper):
        function = function.__wrapped__
    home = function.__globals__.get("__name__", "") if type(function) is FunctionType else ""
    return home.partition(".")[0] in _LIBRARIES


class Originals:
    """Functions that our counting stands in for, any of which a program may replace."""

    def __init__(self, names: str) -> None:
        self.names = frozenset(names.split())
        # With `__name__` too, the getter returns a tuple even for a single name.
        self._get = attrgetter("__name__", *self.names)
        self._checked: tuple[Any, ...] = ()

    def are_intact(self, owner: object) -> bool:
        try:
            found = self._get(owner)
        except AttributeError:
            return False
        if found != self._checked:
            if not all(map(is_original, found[1:])):
                return False
            self._checked = found
        return True


def note_call(library: str, metric: str, counts: object) -> None:
    """With no counts, the call goes to the original code."""
    if counts is None:
        note(SLOW, library, f"some calls of {metric}")
    else:
        note(FAST, library, metric)


def add_shortcut(
    module: ModuleType,
    name: str,
    kind: type[ast.stmt],
    count: Callable[..., Any],
    takes: str,
    gives: str,
) -> None:
    """Let `count` do the work of a function's first run of statements of one kind.

    It is for a function that counts and then computes, all in one body, which becomes:

        if (counted := count(TAKES)) is not None:
            GIVES = counted
        else:
            THOSE STATEMENTS

    The function stays the same object, so whoever has imported it has the faster one.
    """
    function = getattr(module, name)
    if not is_original(function) or _SHORTCUT in function.__code__.co_names:
        return
    definitions = ast.parse(read_source(module)).body
    [definition] = [
        one for one in definitions if isinstance(one, ast.FunctionDef) and one.name == name
    ]
    body = definition.body
    start = next(i for i, statement in enumerate(body) if isinstance(statement, kind))
    counting = list(takewhile(lambda statement: isinstance(statement, kind), body[start:]))

    branch: Any = ast.parse(f"if (_ := {_SHORTCUT}({takes})) is not None: {gives} = _").body[0]
    for node in ast.walk(branch):
        ast.copy_location(node, body[start])
    branch.orelse, body[start : start + len(counting)] = counting, [branch]

    tree = ast.Module([definition], [])
    compiled = compile(tree, function.__code__.co_filename, "exec", dont_inherit=True)
    setattr(module, _SHORTCUT, count)
    [function.__code__] = [one for one in compiled.co_consts if isinstance(one, CodeType)]
