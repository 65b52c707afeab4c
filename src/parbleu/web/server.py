"""Serving the calculator, on this machine alone."""

from __future__ import annotations

import errno
import logging
import socket
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress

import waitress

from parbleu.errors import InputError, MissingExtraError
from parbleu.web.app import MAX_REQUEST_BYTES, create_app
from parbleu.web.rewording import remark_on
from parbleu.web.sentences import EXAMPLES, sentence_parts

_LOOPBACK = "127.0.0.1"
_THREADS = 8  # a browser has up to six requests open


def serve(port: int, on_listening: Callable[[str], None]) -> None:
    """Until it is interrupted. Port 0 is any free one, and `on_listening` gets the address."""
    listener = _listening(port)
    with tempfile.TemporaryDirectory(prefix="parbleu-", ignore_cleanup_errors=True) as scratch:
        logging.getLogger("waitress").setLevel(logging.ERROR)
        server = waitress.create_server(
            create_app(scratch),
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=MAX_REQUEST_BYTES,
            recv_bytes=1 << 20,
        )
        on_listening(f"http://{_LOOPBACK}:{listener.getsockname()[1]}/")
        _warm_up()
        # In this thread, waitress would answer Ctrl-C by waiting for every job to end.
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        while thread.is_alive():
            thread.join(1)  # on Windows, only a wait with a limit can be interrupted


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else "cannot be opened"
        raise InputError(
            f"Port {port} {cause}. If the calculator is running already, open "
            f"http://{_LOOPBACK}:{port}/. Otherwise name another, or any free one with --port 0."
        ) from None


def _warm_up() -> None:
    """jieba takes a second to load, which passes while the browser opens and not at a keystroke."""
    for (hypothesis, *references), choices in EXAMPLES.values():
        with suppress(MissingExtraError):
            texts = {"hypothesis": hypothesis, "references": references}
            sentence_parts({**choices, **texts}, "en", lambda _: None)
    remark_on("", "en")  # which compiles every pattern
