"""What the jobs on files are asked, and how they answer while they work."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from parbleu.errors import InputError, Notify
from parbleu.metrics.metric import Metric
from parbleu.readers import Corpus, open_corpus
from parbleu.scoring.scoreboard import Scoreboard, Scored
from parbleu.segments.checks import Names, deliver
from parbleu.segments.chunks import Chunk, Source


class Listener(NamedTuple):
    notify: Notify
    progress: Callable[[str, float | None], None] = lambda text, fraction: None


class Files(NamedTuple):
    """Each input is a path, a pattern, FILE:COLUMN, or - for standard input.

    With no systems, the output is what is piped in, or else in the references' own table.
    """

    references: Sequence[str]
    systems: Sequence[str]
    source: str | None = None
    labels: Sequence[str] = ()
    key: str | None = None
    encodings: Sequence[str] = ()
    num_refs: int | None = None
    # A named test set, in place of references and a source.
    test_set: str | None = None
    language_pair: str | None = None
    origlang: str | None = None
    subset: str | None = None
    partial: bool = False
    by_position: bool = False
    line_ids: bool = False
    may_be_piped: bool = False


class Request(NamedTuple):
    files: Files
    metrics: Sequence[Metric[Any]]
    ignored: Sequence[str] = ()  # causes to give no notice of
    signed_nrefs: str | None = None  # from a signature that is being rerun


def open_source(files: Files, listener: Listener) -> Source:
    unread = [_open(files, listener.notify)]

    def chunks() -> Iterator[Chunk]:
        corpus = unread.pop() if unread else _open(files, lambda _: None)
        for chunk in corpus.chunks():
            listener.progress(f"{chunk.start:,} segments", corpus.fraction_read())
            yield chunk

    [corpus] = unread
    names = Names(corpus.system_names, corpus.reference_names, "id" if corpus.has_ids else "line")
    return Source(names, chunks, corpus.can_be_read_twice)


def conclude(board: Scoreboard, request: Request, listener: Listener) -> list[Scored]:
    """The results, once the notices are given."""
    scored = board.results()
    deliver((one for one in board.notices() if one.cause not in request.ignored), listener.notify)
    nrefs = scored[-1].results[0].stats.tally.nrefs
    if request.signed_nrefs not in (None, nrefs):
        listener.notify(
            f"The signature has nrefs:{request.signed_nrefs}, and this input nrefs:{nrefs}. "
            "Scores with different references do not compare."
        )
    return scored


def _open(files: Files, notify: Notify) -> Corpus:
    shared: dict[str, Any] = {
        "labels": files.labels,
        "encodings": files.encodings,
        "by_position": files.by_position,
        "line_ids": files.line_ids,
        "notify": notify,
    }
    if not files.test_set:
        if not files.references:
            raise InputError("Name the references: parbleu score REF -i HYP. Or use -t with -l.")
        if files.origlang or files.subset:
            raise InputError("--origlang and --subset go with -t. For your own files, use --by.")
        shared |= {"source": files.source, "key": files.key, "num_refs": files.num_refs}
        shared |= {"partial": files.partial, "may_be_piped": files.may_be_piped}
        return open_corpus(files.references, files.systems, **shared)
    if files.references or files.key or files.source or files.partial:
        raise InputError("-t brings its own references and source, in order. Leave out the others.")
    if not files.systems and not files.may_be_piped:
        raise InputError("Name the system's output with -i, or pipe it in.")
    from parbleu.readers.testsets import open_test_set

    shared |= {"origlang": files.origlang, "subset": files.subset}
    return open_test_set(files.test_set, files.language_pair, files.systems or ["-"], **shared)
