"""What the jobs on files are asked, and how they answer while they work."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from parbleu.counting.threads import threads_for
from parbleu.errors import InputError, Notify
from parbleu.metrics.metric import Metric, scorer_of
from parbleu.readers import Corpus, open_corpus
from parbleu.readers.specs import Output, has_placeholders
from parbleu.scoring.scoreboard import Scoreboard, Scored
from parbleu.segments.checks import Names, Notice, deliver
from parbleu.segments.chunks import Chunk, Source
from parbleu.segments.signs import Strip


class Listener(NamedTuple):
    notify: Notify
    progress: Callable[[str, float | None], None] = lambda text, fraction: None


class Files(NamedTuple):
    """Each input is a path, a pattern, FILE:COLUMN, or - for standard input.

    With no systems, the output is what is piped in, or else in the references' own table.
    Only `jobs.sets` follows {set}, {system} and {run} in a path, and the columns of a long table.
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
    documents: str | None = None
    scores: Sequence[str] = ()  # each NAME=SCORES
    sets: Sequence[str] = ()  # to keep, by name or pattern
    # The columns of a long table that say whose output each row has.
    system: str | None = None
    run: str | None = None
    outputs: Sequence[Output] = ()  # what to call each of the systems, if not by its file
    is_one_set: bool = False  # they are those that {set} picked out

    def beside_outputs(self) -> list[str]:
        """The inputs that all the systems usually share."""
        return [*self.references, *self.labels, *filter(None, (self.source, self.documents))]

    @property
    def has_patterns(self) -> bool:
        specs = *self.systems, *self.beside_outputs(), self.test_set or "", self.language_pair or ""
        # Scores follow the systems' names, if there are any.
        scores = [
            one for one in self.scores if "{set}" in one or not (self.systems or self.references)
        ]
        return any(has_placeholders(one) and not os.path.exists(one) for one in (*specs, *scores))

    @property
    def is_one_source(self) -> bool:
        return not (self.has_patterns or self.system or self.run or self.sets)


class Request(NamedTuple):
    files: Files
    metrics: Sequence[Metric[Any]]
    ignored: Sequence[str] = ()  # causes to give no notice of
    signed_nrefs: str | None = None  # from a signature that is being rerun
    level: str = "segment"  # or document, to score whole ones
    threads: int | None = None  # if there is no metric to say

    @property
    def signed_level(self) -> str | None:
        return None if self.level == "segment" else self.level

    @property
    def strips(self) -> list[Strip]:
        return [scorer_of(metric).method.strip for metric in self.metrics]

    @property
    def threads_to_use(self) -> int:
        metrics = self.metrics
        return threads_for(scorer_of(metrics[0]).method.threads if metrics else self.threads)


def open_source(files: Files, listener: Listener) -> Source:
    unread = [_open(files, listener.notify)]

    def chunks() -> Iterator[Chunk]:
        corpus = unread.pop() if unread else _open(files, lambda _: None)
        for chunk in corpus.chunks():
            listener.progress(f"{chunk.start:,} segments", corpus.fraction_read())
            yield chunk

    [corpus] = unread
    names = Names(corpus.system_names, corpus.reference_names, "id" if corpus.has_ids else "line")
    runs = {output.name: output.system for output in corpus.outputs if output.run is not None}
    return Source(names, chunks, corpus.can_be_read_twice, runs=runs)


def conclude(board: Scoreboard, request: Request, listener: Listener) -> list[Scored]:
    """The results, once the notices are given."""
    scored = board.results()
    deliver(notices_of(board, request), listener.notify)
    return scored


def notices_of(board: Scoreboard, request: Request) -> Iterator[Notice]:
    """Take the board's results first."""
    yield from (one for one in board.notices() if one.cause not in request.ignored)
    nrefs = board.overall((0, 0)).tally.nrefs
    if request.signed_nrefs and nrefs not in request.signed_nrefs.split(","):
        yield Notice(
            "nrefs",
            f"The signature has nrefs:{request.signed_nrefs}, and this input nrefs:{nrefs}. "
            "Scores with different references do not compare.",
        )


def _open(files: Files, notify: Notify) -> Corpus:
    shared: dict[str, Any] = {
        "labels": files.labels,
        "encodings": files.encodings,
        "by_position": files.by_position,
        "line_ids": files.line_ids,
        "notify": notify,
        **{name: getattr(files, name) for name in ("documents", "scores", "outputs")},
    }
    if not files.test_set:
        if not (files.references or files.scores):
            raise InputError("Name the references: parbleu score REF -i HYP. Or use -t with -l.")
        if files.origlang or files.subset:
            raise InputError("--origlang and --subset go with -t. For your own files, use --by.")
        shared |= {"source": files.source, "key": files.key, "num_refs": files.num_refs}
        shared |= {"partial": files.partial, "may_be_piped": files.may_be_piped}
        shared |= {"system": files.system, "run": files.run, "is_one_set": files.is_one_set}
        return open_corpus(files.references, files.systems, **shared)
    if files.references or files.key or files.source or files.partial or files.system:
        raise InputError("-t brings its own references and source, in order. Leave out the others.")
    if not files.systems and not files.may_be_piped:
        raise InputError("Name the system's output with -i, or pipe it in.")
    from parbleu.readers.testsets import open_test_set

    shared |= {"origlang": files.origlang, "subset": files.subset}
    return open_test_set(files.test_set, files.language_pair, files.systems or ["-"], **shared)
