"""Work on many test sets at once, with one notice for each cause however many sets have it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from parbleu.counting.threads import parallel_map
from parbleu.errors import InputError, Notify
from parbleu.scoring.standings import WHOLE
from parbleu.segments.checks import Notice, deliver
from parbleu.segments.chunks import Source

Outcome = TypeVar("Outcome")


class SetSource(NamedTuple):
    name: Any  # None if it is the only one
    open: Callable[[Notify], Source]
    size: int = 0  # in any unit. A set whose size is not known gets all the threads


class Roster(NamedTuple):
    """The outputs that any set has, and the systems that some of them are runs of."""

    outputs: list[str]
    runs: dict[str, list[str]]

    @classmethod
    def of(cls, sources: Sequence[Source], order: Sequence[str] = ()) -> Roster:
        """In `order`, and then as they appear."""
        found = dict.fromkeys(output for source in sources for output in source.names.systems)
        outputs = list(dict.fromkeys([*filter(found.__contains__, order), *found]))
        owners = {output: system for source in sources for output, system in source.runs.items()}
        runs: dict[str, list[str]] = {}
        for output in filter(owners.__contains__, outputs):
            runs.setdefault(owners[output], []).append(output)
        return cls(outputs, runs)


class HeldNotices:
    """One set's notices, held back until all the sets are read."""

    def __init__(self) -> None:
        self.texts: dict[str, dict[str, None]] = {}  # by cause

    def notify(self, text: str) -> None:
        """Two notices have one cause if they differ only in files, numbers and examples."""
        said = (text.partition(": ")[2] or text).partition(" such as ")[0]
        self.texts.setdefault(re.sub(r"\S+[./]\w\S*|[\d,]+", "", said), {})[text] = None

    def deliver(self, notices: Iterable[Notice]) -> None:
        found = list(notices)
        deliver(found, lambda _: None)  # it raises for those that are errors
        for notice in found:
            self.texts.setdefault(notice.cause, {notice.text: None})


def over_sets(
    work: Callable[[Any, Source, HeldNotices], Outcome],
    sets: Sequence[SetSource],
    threads: int,
    notify: Notify,
) -> list[Outcome]:
    """`work` takes a set's name, its source and where to put notices.

    A set that is large beside the rest shares its rows among the threads. The others take one each.
    """
    held = [HeldNotices() for _ in sets]

    def run(number: int) -> Outcome:
        name, opened, _ = sets[number]
        try:
            return work(name, opened(held[number].notify), held[number])
        except InputError as error:
            raise about_set(error, name) from None

    fair = sum(one.size for one in sets) / (2 * threads)
    small = [number for number, one in enumerate(sets) if 0 < one.size <= fair]
    small = sorted(small, key=lambda number: -sets[number].size) if len(small) >= threads else []
    done = dict(zip(small, parallel_map(run, small, threads if small else 1), strict=True))
    outcomes = [done[number] if number in done else run(number) for number in range(len(sets))]
    _tell([one.name for one in sets], held, notify)
    return outcomes


def as_sets(name: Any, parts: Mapping[Any, Outcome]) -> dict[Any, Outcome]:
    """The sets that one source gives. A named source that has groups gives those alone."""
    groups = {label: part for label, part in parts.items() if label is not WHOLE}
    if name is None or not parts:
        return dict(parts)
    return groups or {name: parts[WHOLE]}


def about_set(error: InputError, name: Any) -> InputError:
    return error if name is None else InputError(f"In the set {name!r}: {error}")


def named_in(source: Source, name: Any) -> Source:
    """With the set after each system's name, for notices."""
    systems = [f"{system} ({name})" for system in source.names.systems]
    return source if name is None else source._replace(names=source.names._replace(systems=systems))


def listed(names: Sequence[Any]) -> str:
    more = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
    return ", ".join(map(str, names[:3])) + more


def no_mean_for(systems: Sequence[str]) -> str:
    return f"There is no mean for {listed(systems)}: a mean needs every run on every set."


def _tell(names: Sequence[Any], held: Sequence[HeldNotices], notify: Notify) -> None:
    causes: dict[str, list[tuple[Any, str]]] = {}
    for name, notices in zip(names, held, strict=True):
        for cause, texts in notices.texts.items():
            causes.setdefault(cause, []).extend((name, text) for text in texts)
    for (name, text), *others in causes.values():
        sets = list(dict.fromkeys(other for other, it in others if other != name))
        files = len({it for _, it in others} - {text})
        if name is not None and str(name) not in text and len(others) < len(names) - 1:
            text = f"In the set {name!r}: {text}"
        if sets and (files or len(sets) < len(names) - 1):
            text += f" Likewise in the set{'s' * (len(sets) > 1)} {listed(sets)}."
        elif files:
            text += f" Likewise for {files:,} more input{'s' * (files > 1)}."
        notify(text)
