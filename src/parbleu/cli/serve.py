"""Open a BLEU calculator in your browser, in English or Chinese. Only this machine can reach it.

example:
  parbleu serve
"""

from __future__ import annotations

import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from parbleu.cli import options
from parbleu.errors import Notify, require

_PORT = 8642


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(quiet=False)
    ports = options.count(0, 65535)
    about = f"default: {_PORT}; 0 takes any free one"
    parser.add_argument("--port", type=ports, default=_PORT, metavar="N", help=about)
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(arguments: Namespace, notify: Notify) -> Iterable[str]:
    for module in ("flask", "waitress", "xlsxwriter"):
        require(module, extra="web")
    from parbleu.web.server import serve

    def announce(address: str) -> None:
        print(f"The calculator is at {address} until you press Ctrl-C.", flush=True)
        if not arguments.no_browser:  # some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(arguments.port, announce)
    return ()
