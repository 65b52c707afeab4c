"""Waiting for another program so that, to whoever started us, we seem to be that program."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence

# Schedulers and launchers send the last two before they stop a job.
_PASSED_ON = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGALRM", "SIGUSR1", "SIGUSR2")
_FROM_KEYS = ("SIGINT", "SIGQUIT")  # a terminal sends these to the child as well as to us
_PR_SET_PDEATHSIG = 1


def run(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """The exit status, or minus the signal that ended it. Open files pass to it, for `<(...)`."""
    if sys.platform == "linux":
        return _run_on_linux(command, environment)
    return _run_elsewhere(command, environment)


def end_as(status: int) -> int:
    """Die of the signal that the child died of: a shell's loop goes on after a mere exit."""
    if status < 0 and sys.platform != "win32":
        import resource

        # A core dump of ours would overwrite the child's.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    return status if status >= 0 else 128 - status


def _run_on_linux(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Here a signal tells who sent it, so Ctrl-C reaches the child once, and `kill -INT` too."""
    awaited = {*_numbers(_PASSED_ON), signal.SIGCHLD}
    # We may have inherited an ignored SIGCHLD, and would then never learn that the child ended.
    on_child = signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    try:
        child = subprocess.Popen(
            command, env=environment, close_fds=False, preexec_fn=_preparation(mask)
        )
        while child.poll() is None:
            sent = signal.sigwaitinfo(awaited)
            is_from_keys = not sent.si_pid and sent.si_code > 0 and _has_a_key(sent.si_signo)
            if not (sent.si_signo == signal.SIGCHLD or is_from_keys or sent.si_pid == child.pid):
                child.send_signal(sent.si_signo)
        # Discard the signals that arrived as the child ended.
        while signal.sigtimedwait(awaited, 0):
            pass
        return child.returncode
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGCHLD, on_child)


def _preparation(mask: set[int | signal.Signals]) -> Callable[[], None]:
    import ctypes

    prctl = ctypes.CDLL(None).prctl

    def prepare() -> None:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))  # the one signal that we cannot pass on

    return prepare


def _run_elsewhere(command: Sequence[str], environment: Mapping[str, str]) -> int:
    child = subprocess.Popen(command, env=environment, close_fds=False)

    def pass_on(number: int, _: object) -> None:
        if not _has_a_key(number):
            child.send_signal(number)

    before = {number: signal.signal(number, pass_on) for number in _numbers(_PASSED_ON)}
    try:
        return child.wait()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _numbers(names: Sequence[str]) -> list[int]:
    return [getattr(signal, name) for name in names if hasattr(signal, name)]


def _has_a_key(number: int) -> bool:
    return number in _numbers(_FROM_KEYS)
