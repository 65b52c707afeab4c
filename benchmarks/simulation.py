"""Comparisons whose truth is known, made from systems' counts and run through parbleu's own code.

A pool is an array of BLEU's counts, with the axes system, segment and count. Each run of a
simulation takes the next of its pairs of systems.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, cycle, islice
from typing import Any

import numpy as np

import parbleu
from parbleu.analysis.comparison import MetricComparison
from parbleu.analysis.evidence import Entry, Evidence, Measured
from parbleu.analysis.plan import Testing, systems_of
from parbleu.analysis.study import Study
from parbleu.metrics.metric import scorer_of
from parbleu.metrics.signature import Signature

BLEU = parbleu.BLEU(threads=1)
TRIALS = 199  # so that 0.05 is one of the p-values that can occur

Array = Any
Outputs = Mapping[str, Array]
Sample = Callable[[np.random.Generator], tuple[Array, Array]]  # rows, and their documents


def pool_of(systems: Sequence[Any], references: Any) -> Array:
    found = parbleu.compare(dict(enumerate(systems)), references, test=None, resamples=1)
    return np.array(list(found["BLEU"].counts.values()), np.int64)


def score(counts: Array) -> Array:
    """Of the last axis."""
    rows = np.ascontiguousarray(counts.reshape(-1, counts.shape[-1]), np.int64)
    return scorer_of(BLEU).score_rows(rows).reshape(counts.shape[:-1])


def compared(sets: Sequence[Outputs], documents: Array = None, **settings: Any) -> MetricComparison:
    """One set's comparison, or the macro-average's. `documents` are numbered from 0."""
    ids = [] if documents is None else list(map(str, range(documents.max() + 1)))

    def evidence(outputs: Outputs) -> Evidence:
        entries = {name: Entry(float(score(it.sum(axis=0))), it) for name, it in outputs.items()}
        measured = Measured(BLEU, entries, scorer_of(BLEU).score_rows, Signature())
        return Evidence(measured.segments, {"BLEU": measured}, (), documents, ids)

    testing = Testing(**settings)
    study = Study([BLEU], testing, lambda notice: None, lambda board: [])
    systems = systems_of(sets[0], testing.runs)
    return study.of_evidence(dict(enumerate(map(evidence, sets))), systems)["BLEU"]


def everything(documents: Array) -> Sample:
    return lambda _: (np.arange(len(documents)), documents)


def some_documents(documents: Array, count: int) -> Sample:
    """Drawn with replacement, so that the pool's own scores are the truth."""
    members = [np.flatnonzero(documents == one) for one in range(documents.max() + 1)]

    def sample(rng: np.random.Generator) -> tuple[Array, Array]:
        drawn = [members[one] for one in rng.integers(len(members), size=count)]
        return np.concatenate(drawn), np.arange(count).repeat(list(map(len, drawn)))

    return sample


def false_positives(
    pools: Sequence[Array], sample: Sample, runs: int, *, ids: bool, **settings: Any
) -> float:
    """Swapping each document between two systems by a coin leaves no true difference.

    Several pools are translations of one text, and a document is swapped in all or in none.
    """
    rng, found = _random(pools[0], 1), 0
    draws = {"resamples": 1, "trials": TRIALS}
    settings |= {"resamples": TRIALS} if settings.get("test") == "bootstrap" else draws
    for seed, pair in _pairs(pools, runs):
        rows, documents = sample(rng)
        swaps = rng.random(documents.max() + 1)[documents] < 0.5
        sets = [_swapped(*pool[pair][:, rows], swaps) for pool in pools]
        found += (
            compared(sets, documents if ids else None, seed=seed, **settings).pairs[0].significant
        )
    return found / runs


def coverage(
    pools: Sequence[Array], sample: Sample, runs: int, *, ids: bool, **settings: Any
) -> tuple[float, float]:
    """How often an interval holds the true score, and the true difference."""
    rng, held = _random(pools[0], 2), []
    truths = [score(pool.sum(axis=1)) for pool in pools]
    for seed, pair in _pairs(pools, runs):
        rows, documents = sample(rng)
        sets = [dict(zip("ab", pool[pair][:, rows], strict=True)) for pool in pools]
        found = compared(sets, documents if ids else None, seed=seed, trials=1, **settings)
        a, b = np.mean([truth[pair] for truth in truths], axis=0)
        one, other, both = *found.systems.values(), found.pair("a", "b")
        held.append(
            [it.low <= true <= it.high for it, true in ((one, a), (other, b), (both, a - b))]
        )
    first, second, difference = np.mean(held, axis=0)
    return (first + second) / 2, difference


def power(pool: Array, size: int, runs: int, **settings: Any) -> float:
    """On independent rows. One system gets a row's better output a little more often than the
    other: by 2.3 standard errors, which is where tests differ most in power."""
    rng, found = _random(pool, 3), 0
    for seed, pair in _pairs([pool], runs):
        a, b = pool[pair]
        both = (a + b).sum(axis=0) * 8
        gains = score(both + (a - b)) - score(both - (a - b))
        lead = 2.3 * np.sqrt((gains**2).mean() / size) / abs(gains).mean()
        rows = rng.integers(len(a), size=size)
        swaps = (gains[rows] > 0) != (rng.random(size) < (1 + lead) / 2)
        outputs = _swapped(a[rows], b[rows], swaps)
        found += (
            compared([outputs], seed=seed, resamples=1, trials=999, **settings).pairs[0].significant
        )
    return found / runs


def with_training_runs(
    pool: Array, documents: Array, counts: tuple[int, int], spread: float, runs: int
) -> tuple[float, float, float]:
    """False positives with every training run and with the first alone, and the runs' sd.

    Two equal systems are made from the first two of the pool. A run takes a share of its segments
    from the third, and the share's standard deviation is `spread`.
    """
    rng, found = _random(pool, 4), []
    names = {
        name: [f"{name}{n}" for n in range(count)] for name, count in zip("ab", counts, strict=True)
    }
    for seed in range(runs):
        systems = _swapped(pool[0], pool[1], rng.random(documents.max() + 1)[documents] < 0.5)
        outputs = {
            run: np.where(
                rng.random((len(documents), 1)) < rng.normal(0.4, spread), pool[2], systems[name]
            )
            for name in names
            for run in names[name]
        }
        over_runs = compared([outputs], documents, seed=seed, runs=names, resamples=400)
        firsts = {name: outputs[names[name][0]] for name in names}
        alone = compared([firsts], documents, seed=seed, resamples=1, trials=TRIALS)
        found.append(
            (
                over_runs.pairs[0].significant,
                alone.pairs[0].significant,
                over_runs.systems["a"].sd ** 2,
            )
        )
    with_all, with_first, variance = np.mean(found, axis=0)
    return with_all, with_first, variance**0.5


def _pairs(pools: Sequence[Array], runs: int) -> Iterator[tuple[int, list[int]]]:
    return enumerate(islice(cycle(map(list, combinations(range(min(map(len, pools))), 2))), runs))


def _swapped(a: Array, b: Array, swaps: Array) -> Outputs:
    return {"a": np.where(swaps[:, None], b, a), "b": np.where(swaps[:, None], a, b)}


def _random(pool: Array, purpose: int) -> np.random.Generator:
    """Each pool has its own luck, so that figures from several can be averaged."""
    return np.random.default_rng([purpose, int(pool.sum())])
