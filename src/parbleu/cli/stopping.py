"""Ctrl-C, SIGTERM and SIGHUP all stop the command in the same way, by KeyboardInterrupt."""

import os
import signal
import time
from _thread import get_ident, start_new_thread

_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")
_SECONDS_TO_TIDY_UP = 10
_SECONDS_BETWEEN_NUDGES = 0.05


def stop_on_signals() -> None:
    """From now on a signal raises KeyboardInterrupt, with its number, in the calling thread."""
    raised: list[int] = []

    def interrupt(number: int, _: object) -> None:
        if not raised:  # a second one would break off the tidying up
            raised.append(number)
            raise KeyboardInterrupt(number)

    numbers = [getattr(signal, name) for name in _SIGNALS if hasattr(signal, name)]
    # A signal that is ignored, as under nohup, stays ignored.
    numbers = [one for one in numbers if signal.getsignal(one) != signal.SIG_IGN]
    for number in numbers:
        signal.signal(number, interrupt)
    if hasattr(signal, "pthread_kill"):
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer)
        start_new_thread(_nudge, (reader, numbers, get_ident(), raised))


def _nudge(wakeups: int, numbers: list[int], main_thread: int, raised: list[int]) -> None:
    """Repeat a signal until the main thread has heard it.

    Python runs a handler only when that thread is between two calls, or when the signal breaks
    into its wait. One that comes just before it waits on a pipe, or that another thread takes,
    would go unheard for as long as the pipe is silent.
    """
    while (number := os.read(wakeups, 1)[0]) not in numbers:
        pass
    deadline = time.monotonic() + _SECONDS_TO_TIDY_UP
    while time.monotonic() < deadline:
        if not raised:
            signal.pthread_kill(main_thread, number)
        time.sleep(_SECONDS_BETWEEN_NUDGES)
    os._exit(128 + number)
