"""Gives the real sacreBLEU, NLTK and evaluate our counting, and leaves them their arithmetic.

`startup/sitecustomize.py` waits for a library's import, and then calls `speed_up` in the module
of the same name here.
"""

import sys
from collections.abc import Collection

from parbleu.compat.acceleration.startup import sitecustomize as hook


def accelerate() -> None:
    """Speed up sacreBLEU, NLTK and evaluate in this process, whenever they are imported.

    No number changes: a call or a version that is not verified goes to the original code.
    """
    hook.watch_imports()
    for name, module in list(sys.modules.items()):
        if hook.library_of(name) and module is not None:
            hook.speed_up(name, module)


def accelerated() -> str:
    """A sentence on what this process has had accelerated so far, and what not."""
    return summary({hook.STARTED, *hook.notes})


def summary(notes: Collection[tuple[str, str, str]]) -> str:
    fast, slow = _listed(notes, hook.FAST), _listed(notes, hook.SLOW)
    if fast or slow:
        return f"accelerated {fast or 'nothing'}" + (slow and f"; left as it was: {slow}")
    if hook.STARTED in notes:
        return "accelerated nothing: no BLEU, chrF or TER was asked of sacreBLEU, NLTK or evaluate"
    return "accelerated nothing: the command started no Python, or none that reads our PYTHONPATH"


def _listed(notes: Collection[tuple[str, str, str]], outcome: str) -> str:
    details: dict[str, list[str]] = {}
    for _, library, detail in sorted(
        (note for note in notes if note[0] == outcome), key=lambda note: str(note).lower()
    ):
        details.setdefault(library, []).append(detail)
    return ", ".join(f"{library} ({', '.join(some)})" for library, some in details.items())
