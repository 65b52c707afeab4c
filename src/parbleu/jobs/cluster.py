"""Scores for shards of files. Each Dask worker reads its own, and returns a scoreboard."""

from __future__ import annotations

import logging
import os
import signal
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from parbleu.counting.chooser import BY_ROW, Choice, choice_for, settled
from parbleu.counting.threads import threads_for
from parbleu.errors import EmptyInputError, InputError, require
from parbleu.jobs.request import Files, Listener, Request, conclude, open_source
from parbleu.metrics.metric import scorer_of
from parbleu.readers.specs import expanded, split_spec
from parbleu.scoring.scoreboard import Scoreboard, Scored
from parbleu.segments.checks import Names

_MAX_NOTICES = 10


def score_on_cluster(request: Request, address: str, listener: Listener) -> list[Scored]:
    """The request's inputs are patterns. `address` is a scheduler's, or `local`."""
    distributed = require("distributed", extra="dask")
    shards = [request._replace(files=files) for files in _shards(request.files)]
    names = Names(_systems(request.files), request.files.references, "a shard's line")
    with _closing_unless_stopped() as stack:
        cluster = address
        if address == "local":
            workers = min(threads_for(scorer_of(request.metrics[0]).method.threads), len(shards))
            cluster = stack.enter_context(_local_cluster(distributed, workers))
        try:
            client = stack.enter_context(distributed.Client(cluster))
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None

        def count(choices: Collection[Choice], some: list[Request] = shards) -> Scoreboard:
            futures = client.map(_count_shard, some, choices=list(choices), pure=False)
            try:
                parts = client.gather(futures)
            except distributed.KilledWorker as error:
                raise InputError(f"Workers keep dying on one shard: {error}") from None
            board, notices = Scoreboard(request.metrics, names), []
            for part in parts:
                if isinstance(part, Exception):
                    raise part
                board.merge(part[0])
                notices += part[1]
            # Each starts with its shard's name, and one shard can stand for all.
            distinct = {notice.partition(": ")[2] or notice: notice for notice in notices[::-1]}
            for notice in sorted(distinct.values(), key=notices.index)[:_MAX_NOTICES]:
                listener.notify(notice)
            return board

        guess = BY_ROW
        if any(scorer_of(metric).chooser.is_auto for metric in request.metrics):
            guess = choice_for(count([BY_ROW], shards[:1]).overall((0, 0)).tally)
        board = settled(count, guess)
    return conclude(board, request, listener)


@contextmanager
def _closing_unless_stopped() -> Iterator[ExitStack]:
    """Workers and tasks end with the process. Closing them first takes seconds, and is noisy."""
    with ExitStack() as stack:
        try:
            yield stack
        except KeyboardInterrupt:
            logging.disable()
            stack.pop_all()
            raise


def _local_cluster(distributed: Any, workers: int) -> Any:
    with _out_of_the_terminals_reach():
        return distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # or it still takes port 8787
            silence_logs=50,
        )


@contextmanager
def _out_of_the_terminals_reach() -> Iterator[None]:
    """Threads and processes that start here leave Ctrl-C and a hangup for this one to answer."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    signals = {signal.SIGINT, signal.SIGHUP}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    # This process frees the workers' semaphores after a stop, and would warn that it had to.
    sys.warnoptions.append("ignore:resource_tracker")
    try:
        resource_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, signals)  # starting it unblocks one
        yield
    finally:
        sys.warnoptions.pop()
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _shards(files: Files) -> list[Files]:
    """The patterns' matches pair up in sorted order."""
    if not files.references or "-" in files.systems or files.test_set:
        raise InputError(
            "--cluster needs patterns of files: 'shards/*.parquet:ref' -i 'shards/*.parquet:hyp'"
        )
    matches = {spec: _expand(spec) for spec in (*files.references, *files.systems)}
    if len(set(map(len, matches.values()))) > 1:
        counts = ", ".join(f"{spec} matches {len(paths)}" for spec, paths in matches.items())
        raise InputError(f"Each pattern must match a file for each shard, but {counts}.")
    return [
        files._replace(
            references=[matches[spec][shard] for spec in files.references],
            systems=[matches[spec][shard] for spec in files.systems],
            may_be_piped=False,
        )
        for shard in range(len(matches[files.references[0]]))
    ]


def _expand(spec: str) -> list[str]:
    """Workers have their own working directories."""
    return [
        os.path.abspath(path) + (f":{column}" if column else "")
        for path, column in map(split_spec, expanded([spec]))
    ]


def _systems(files: Files) -> Sequence[str]:
    """With none named, the one system is in the references' tables."""
    return files.systems or files.references[:1]


def _count_shard(
    request: Request, choices: list[Choice]
) -> tuple[Scoreboard, list[str]] | Exception:
    """Bad input comes back as a value, which spares the user the workers' tracebacks."""
    notices: list[str] = []
    metrics = [metric.replace(threads=1) for metric in request.metrics]  # the cluster has the cores
    board = Scoreboard(metrics, Names(_systems(request.files)))
    try:
        source = open_source(request.files, Listener(notices.append))
        if len(source.names.systems) != len(_systems(request.files)):
            raise InputError("With --cluster, each -i names one system. Add its :COLUMN.")
        for chunk in source.chunks():
            board.merge(board.counted(chunk, choices))
    except EmptyInputError:
        pass
    except (InputError, ImportError) as error:
        return error
    return board, notices
