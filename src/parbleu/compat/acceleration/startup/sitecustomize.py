"""What every Python under `parbleu run` imports as it starts.

It may be any Python 3, with or without parbleu, so this file stands alone, keeps to old syntax,
and imports nothing more until one of the libraries is imported.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

REPORT_VARIABLE = "PARBLEU_RUN_REPORT"  # names the file that collects the notes of all processes
FAST, SLOW = "fast", "slow"
STARTED = ("started", "", "")
FOLDER = os.path.dirname(os.path.abspath(__file__))

notes: "set[tuple[str, str, str]]" = set()

_report = os.environ.get(REPORT_VARIABLE)
_LIBRARIES = {
    "sacrebleu": "sacreBLEU",
    "nltk.translate.bleu_score": "NLTK",
    "nltk.translate.chrf_score": "NLTK",
}


def library_of(module: str) -> "str | None":
    if module.startswith("evaluate_modules."):  # the scripts that evaluate.load fetches
        return "evaluate" if module.endswith((".nmt_bleu", ".tokenizer_13a")) else None
    return _LIBRARIES.get(module)


def note(outcome: str, library: str, detail: str) -> None:
    """Written at once, since the workers of a pool are killed rather than ended."""
    if (outcome, library, detail) in notes:
        return
    notes.add((outcome, library, detail))
    if _report:
        line = "\t".join([outcome, library, " ".join(detail.split())]) + "\n"
        try:
            with open(os.open(_report, os.O_WRONLY | os.O_APPEND), "wb") as file:
                file.write(line.encode("utf-8", "replace"))
        except OSError:  # this process has outlived the command, or is on another machine
            pass


def watch_imports() -> None:
    if not any(hasattr(finder, "is_parbleus") for finder in sys.meta_path):
        sys.meta_path.insert(0, _ImportWatcher())


def speed_up(name: str, module: "Any") -> None:
    from importlib import import_module

    library = str(library_of(name))
    failure = "Python {}.{} at {} needs a parbleu of its own, as new as this one"
    failure = failure.format(sys.version_info[0], sys.version_info[1], sys.executable)
    try:
        _find_parbleu()
        patches = import_module("parbleu.compat.acceleration." + library.lower())
        failure = "it is not as expected"
        patches.speed_up(module)
    except Exception as error:  # the program runs as it would have without us
        note(SLOW, library, failure + ": " + (str(error) or repr(error)))


class _ImportWatcher:
    """Lets the other finders find a library, and has `speed_up` follow its import."""

    is_parbleus = True

    def __init__(self) -> None:
        self._looking_for: set[str] = set()  # another finder may ask us in turn

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if not library_of(name) or name in self._looking_for:
            return None
        from importlib.machinery import SourceFileLoader

        finders = [one for one in sys.meta_path if hasattr(one, "find_spec")]
        self._looking_for.add(name)
        try:
            spec = next(filter(None, (one.find_spec(name, path, target) for one in finders)), None)
        finally:
            self._looking_for.discard(name)
        loader: Any = spec and spec.loader
        if isinstance(loader, SourceFileLoader):  # which serves this module alone

            def exec_module(module: "Any") -> None:
                del loader.exec_module
                loader.exec_module(module)
                speed_up(name, module)

            vars(loader)["exec_module"] = exec_module
        return spec


def _find_parbleu() -> None:
    """If this Python has no parbleu of its own, lend it ours, and no package that is beside it."""
    from importlib import util

    own = util.find_spec("parbleu")
    if own and own.origin:  # a mere folder of that name has none
        return
    ours = os.path.normpath(os.path.join(FOLDER, "..", "..", "..", "__init__.py"))
    spec: Any = util.spec_from_file_location("parbleu", ours)
    sys.modules["parbleu"] = util.module_from_spec(spec)
    try:
        spec.loader.exec_module(sys.modules["parbleu"])
    except Exception:
        for name in [one for one in sys.modules if one.partition(".")[0] == "parbleu"]:
            del sys.modules[name]
        raise ImportError("this one is compiled for another Python") from None


def _make_way() -> None:
    """Leave sys.path as it would have been, and run the sitecustomize that this one hid."""
    sys.path[:] = [one for one in sys.path if os.path.abspath(one) != FOLDER]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


if __name__ == "sitecustomize":
    note(*STARTED)
    watch_imports()
    _make_way()
