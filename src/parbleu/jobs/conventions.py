"""One system's BLEU under every convention, or the settings behind a published number."""

from __future__ import annotations

from typing import Any

from parbleu.analysis.conventions import (
    ConventionScore,
    Match,
    find_matches,
    under_every_convention,
)
from parbleu.errors import InputError
from parbleu.jobs.request import Listener, Request, open_source
from parbleu.scoring.scoreboard import filled
from parbleu.segments.chunks import held
from parbleu.segments.rows import References


def every_convention(request: Request, listener: Listener) -> list[ConventionScore]:
    """The settings that the request's one BLEU was given hold under all of them."""
    return under_every_convention(*_text(request, listener), **request.metrics[0].settings)


def match(published: str, request: Request, listener: Listener) -> list[Match]:
    return find_matches(published, *_text(request, listener), **request.metrics[0].settings)


def _text(request: Request, listener: Listener) -> tuple[Any, References]:
    source = open_source(request.files, listener)
    if len(source.names.systems) > 1:
        raise InputError(f"Name one system; these are several: {', '.join(source.names.systems)}.")
    source, text = held(source)
    for notice in filled(request.metrics, source).notices():  # only the default's row is refused
        if notice.cause not in request.ignored:
            listener.notify(notice.text)
    return text.systems[0], References.from_streams(text.references)
