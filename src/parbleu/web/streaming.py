"""Long work answers as it goes: a line of JSON for each event, and then any file's bytes."""

from __future__ import annotations

import json
import logging
import threading
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue
from typing import Any

from flask import Response
from werkzeug.exceptions import HTTPException

from parbleu.errors import InputError, MissingExtraError
from parbleu.jobs.request import Listener
from parbleu.report.messages import Messages
from parbleu.web.rewording import PageError, remark_on
from parbleu.web.uploads import Uploads

_SECONDS_BETWEEN_SIGNS_OF_LIFE = 0.25  # a closed tab is noticed only by writing to it


class _AbandonedError(Exception):
    """Nobody is waiting for the answer any more."""


class Events:
    """What a job can tell the page."""

    def __init__(self, uploads: Uploads, locale: str) -> None:
        self.uploads, self.locale = uploads, locale
        self._queue: SimpleQueue[bytes | None] = SimpleQueue()
        self._said: set[str] = set()
        self._is_abandoned = self._has_sent_a_file = False

    def send(self, **event: Any) -> None:
        if self._is_abandoned:
            raise _AbandonedError
        self._queue.put(json.dumps(event).encode() + b"\n")

    def send_file(self, name: str, content: bytes) -> None:
        """This must be the job's last event."""
        self._has_sent_a_file = True
        self.send(download=name)
        self._queue.put(content)

    def listener(self, stage: str, after: str = "") -> Listener:
        """Reports progress as `stage`. Once all is read it reports `after`, with no fraction."""

        def progress(_: str, fraction: float | None) -> None:
            is_read = after and fraction == 1
            self.send(stage=after if is_read else stage, fraction=None if is_read else fraction)

        self.send(stage=stage, fraction=None)
        return Listener(lambda notice: self._tell("notice", notice), progress)

    def _tell(self, kind: str, cause: Exception | str) -> None:
        said = self.uploads.without_folder(str(cause))
        remark = remark_on(cause if isinstance(cause, PageError) else said, self.locale)
        if remark.text and said not in self._said and not self._is_abandoned:
            self._said.add(said)
            text, file = self._with_or_translated(remark.text), self.uploads.named_in(said)
            self.send(kind=kind, text=text, offers=remark.offers, file=file)

    def _with_or_translated(self, text: str) -> str:
        """A notice about the references names them all: "a.txt or b.txt"."""
        word = Messages("calculator", self.locale)("page.or")
        for name in self.uploads.names:
            text = text.replace(f" or {name}", f" {word} {name}")
        return text

    def respond(self, job: Callable[[Events], None]) -> Response:
        threading.Thread(target=self._work, args=[job], daemon=True).start()
        response = Response(self._lines(), mimetype="application/octet-stream")
        response.call_on_close(self._abandon)
        return response

    def _work(self, job: Callable[[Events], None]) -> None:
        try:
            self.uploads.refuse_if_too_large()
            job(self)
        except (InputError, MissingExtraError) as error:
            self._tell("error", error)
        except HTTPException:
            self._tell("error", PageError("error.request"))
        except Exception:
            if not self._is_abandoned:
                logging.getLogger("parbleu").exception("The calculator could not finish a job.")
            self._tell("error", PageError("error.unexpected"))
        finally:
            self.uploads.remove()
            self._queue.put(None)

    def _lines(self) -> Iterator[bytes]:
        while True:
            try:
                line = self._queue.get(timeout=_SECONDS_BETWEEN_SIGNS_OF_LIFE)
            except Empty:
                line = b"" if self._has_sent_a_file else b"\n"
            if line is None:
                return
            yield line

    def _abandon(self) -> None:
        self._is_abandoned = True
        self.uploads.remove()
