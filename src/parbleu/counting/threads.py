"""Threads that last for one call, so that nothing is left running across a fork."""

from __future__ import annotations

import math
import os
from _thread import get_ident
from collections.abc import Callable, Iterable
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")


_busy: set[int] = set()  # threads at work in a parallel_map, whose own maps need no more threads


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _quota("/sys/fs/cgroup") or cores or 1)


@cache
def _quota(folder: str) -> int | None:
    """How many cores' time a Linux container may use. More threads would only be throttled."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):  # v2, v1
        try:
            allowed, period = map(int, " ".join(_read(f"{folder}/{one}") for one in names).split())
        except (OSError, ValueError):  # it is "max" where there is no quota
            continue
        return math.ceil(allowed / period) if allowed > 0 else None
    return None


def _read(path: str) -> str:
    with open(path, encoding="ascii") as file:
        return file.read()


def threads_for(wanted: int | None) -> int:
    """How many threads a map that starts here can have."""
    return 1 if get_ident() in _busy else wanted or usable_cores()


def parallel_map(
    function: Callable[[Item], Output], items: Iterable[Item], threads: int
) -> list[Output]:
    """`list(map(function, items))`, with the calling thread as one of the workers.

    Each worker fetches its next item itself, so a stream is never read ahead. After an error or
    Ctrl-C no more items start, and the error of the earliest item is raised.
    """
    if threads <= 1:
        return list(map(function, items))
    import threading

    numbered = enumerate(items)
    lock = threading.Lock()
    outputs: dict[int, Output] = {}
    errors: dict[float, BaseException] = {}

    def work() -> None:
        number: float = math.inf
        try:
            _busy.add(get_ident())
            while not errors:
                with lock:
                    entry = next(numbered, None)
                if entry is None:
                    return
                number = entry[0]
                outputs[entry[0]] = function(entry[1])
                number = math.inf
        except BaseException as error:
            errors[number] = error
        finally:
            _busy.discard(get_ident())

    helpers = [threading.Thread(target=work, daemon=True) for _ in range(threads - 1)]
    try:
        for helper in helpers:
            helper.start()
        work()
        if not any(isinstance(error, KeyboardInterrupt) for error in tuple(errors.values())):
            for helper in helpers:
                helper.join()
    except BaseException as error:
        errors[-1] = error
    if errors:
        interrupts = [
            error for error in tuple(errors.values()) if isinstance(error, KeyboardInterrupt)
        ]
        raise interrupts[0] if interrupts else errors[min(errors)]
    return [outputs[number] for number in range(len(outputs))]
