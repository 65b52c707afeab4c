"""The jobs that have no references: picking among candidates, and measuring their diversity."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from parbleu.analysis.selection import best_in
from parbleu.analysis.self_bleu import leave_one_out
from parbleu.errors import InputError
from parbleu.jobs.request import Listener
from parbleu.metrics.bleu import BLEU
from parbleu.metrics.metric import AdditiveMetric, pairs_of, scorer_of
from parbleu.readers import open_corpus
from parbleu.readers.nbest import read_nbest
from parbleu.readers.specs import expanded
from parbleu.segments.checks import Names, deliver, notices
from parbleu.segments.chunks import whole
from parbleu.segments.findings import Findings, added


class Candidates(NamedTuple):
    """A file, and what tells its sources apart if it does not say: a column, or a number each."""

    spec: str
    key: str | None = None
    size: int | None = None
    encodings: Sequence[str] = ()


class Pick(NamedTuple):
    id: str
    position: int
    text: str


class Diversity(NamedTuple):
    name: str
    scores: Any  # a NumPy array, with one for each text
    signature: str


def rerank(
    candidates: Candidates,
    metric: AdditiveMetric[Any],
    listener: Listener,
    *,
    without_gaps: bool = False,
) -> Iterator[Pick]:
    """`without_gaps`: the picks will be told apart by position alone."""
    spec, key, size, encodings = candidates
    lists = read_nbest(
        spec,
        key=key,
        size=size,
        encodings=encodings,
        without_gaps=without_gaps,
        notify=listener.notify,
    )
    findings: Findings = {}
    seen = 0
    for done, (name, texts) in enumerate(lists):
        listener.progress(f"{done:,} lists", None)
        position, found = _best(name, texts, metric)
        findings, seen = added(findings, found, seen), seen + len(texts)
        yield Pick(name, position, texts[position])
    # A rate is of the whole file, or one stray mark in a short list would refuse it.
    names, may_refuse = Names([spec], [spec], "candidate"), scorer_of(metric).method.may_refuse
    deliver(notices([findings], seen, names, may_refuse), listener.notify)


def _best(name: str, texts: list[str], metric: AdditiveMetric[Any]) -> tuple[int, Findings]:
    findings: Findings = {}
    try:
        pairs = pairs_of(metric, texts, texts, lambda found, _: findings.update(found))
    except InputError as error:
        raise InputError(f"In the list {name}: {error}") from None
    named = {
        key: found._replace(name=f"{found.position} of the list {name}")
        for key, found in findings.items()
    }
    return best_in(pairs, metric.higher_is_better), named


def self_bleu(
    specs: Sequence[str], encodings: Sequence[str], metric: BLEU, listener: Listener
) -> Iterator[Diversity]:
    """Each input is opened alone, since their lengths need not agree."""
    specs = expanded(specs)
    for spec in specs:
        corpus = open_corpus([], [spec], encodings=encodings, notify=listener.notify)
        names = [spec] if len(corpus.system_names) == 1 < len(specs) else corpus.system_names
        chunk = whole(list(corpus.chunks()))
        for name, texts in zip(names, chunk.systems, strict=True):
            if len(texts) < 2:
                raise InputError(f"{name}: Self-BLEU needs at least two texts; got {len(texts)}.")
            scores, signature = leave_one_out(metric, texts, name, listener.notify, chunk.ids)
            yield Diversity(name, scores, str(signature))
