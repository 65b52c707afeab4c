"""Sums of counts over random resamples of the units, a few resamples at a time.

A resample is a row of weights, one for each unit, so a single matrix product sums every count
of every system and metric. Memory does not grow with the number of resamples.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.integer[Any]]
Sums = NDArray[np.int64]

_WEIGHTS_AT_ONCE = 1 << 23
_DRAWS_AT_ONCE = 1 << 16
_TILE = 1024  # units in one product, which then fits the cache
_ONE_THREAD = 1 << 18  # multiplications, up to which OpenBLAS wakes no threads
_MOST_DRAWS = 255  # of one unit in one resample. The chance of more is below 1e-500


class Resamples(NamedTuple):
    """For each resample, a row of every column's sum."""

    drawn: Sums  # over its units
    swapped: Sums  # over those of them in which two systems are to trade outputs


class CountTable:
    """Blocks of counts side by side, with a row for each unit."""

    def __init__(self, blocks: Sequence[Counts]) -> None:
        used = [block.any(axis=0) for block in blocks]
        self._is_used = np.concatenate(used)
        self._counts = np.hstack([block[:, kept] for block, kept in zip(blocks, used, strict=True)])
        self.units = len(self._counts)
        self.totals: Sums = np.concatenate([block.sum(axis=0, dtype=np.int64) for block in blocks])
        largest = max(int(self._counts.max(initial=0)), -int(self._counts.min(initial=0)))
        fits_a_float = largest * min(self.units, _MOST_DRAWS * _TILE) < 2**53
        self._type = np.float64 if fits_a_float else np.int64  # floats multiply much faster

    def weighted_sums(self, weights: NDArray[Any]) -> Sums:
        used = np.zeros((len(weights), self._counts.shape[1]), np.int64)
        for start in range(0, self.units, _TILE):
            tile = slice(start, start + _TILE)
            used += _product(
                *(it.astype(self._type) for it in (weights[:, tile], self._counts[tile]))
            )
        sums = np.zeros((len(weights), len(self._is_used)), np.int64)
        sums[:, self._is_used] = used
        return sums


def _product(weights: NDArray[Any], counts: NDArray[Any]) -> Sums:
    """A small one is taken in parts, since BLAS's threads would cost several times its work."""
    rows = _ONE_THREAD // max(counts.size, 1)
    step = rows if rows >= 4 else len(weights)
    parts = [weights[start : start + step] @ counts for start in range(0, len(weights), step)]
    return np.concatenate(parts, dtype=np.int64, casting="unsafe")


def compact(counts: Counts) -> Counts:
    """The same counts in the narrowest type that holds them."""
    if counts.min(initial=0) < 0 or (largest := counts.max(initial=0)) >= 2**32:
        return counts
    return counts.astype(np.min_scalar_type(largest), copy=False)


def bootstrap(
    table: CountTable,
    count: int,
    seed: int,
    *,
    swaps: bool,
    stream: Sequence[int] = (),
    at_once: int | None = None,
) -> Iterator[Resamples]:
    """Draw units with replacement, as sacreBLEU does. With `swaps`, toss a coin for each.

    One seed gives unrelated draws in each `stream`.
    """
    units, coins = (np.random.default_rng([seed, *side, *stream]) for side in ((), (1,)))
    size, sides = table.units, 1 + swaps

    def weights(rows: int) -> NDArray[np.uint8]:
        cells = units.integers(size, size=(rows, size))
        cells += np.arange(rows)[:, None] * (sides * size)
        if swaps:
            cells += coins.integers(2, size=cells.shape, dtype=bool) * size
        return np.bincount(cells.ravel(), minlength=sides * cells.size).astype(np.uint8)

    def draw(rows: int) -> Resamples:
        drawn = np.concatenate([*map(weights, batches(rows, max(_DRAWS_AT_ONCE // size, 1)))])
        sums = table.weighted_sums(drawn.reshape(-1, size)).reshape(rows, sides, -1)
        return Resamples(sums.sum(axis=1), sums[:, 1:].sum(axis=1))

    return map(draw, batches(count, at_once or resamples_at_once(size)))


def randomisation(
    table: CountTable, count: int, seed: int, *, stream: Sequence[int], at_once: int
) -> Iterator[Resamples]:
    """Keep every unit, and toss a coin for each, as sacreBLEU does."""
    coins = np.random.default_rng([seed, *stream])

    def draw(rows: int) -> Resamples:
        swapped = table.weighted_sums(coins.integers(2, size=(rows, table.units), dtype=bool))
        return Resamples(np.broadcast_to(table.totals, swapped.shape), swapped)

    return map(draw, batches(count, at_once))


def interval(scores: NDArray[np.float64]) -> tuple[float, float]:
    """The middle 95%, cut where sacreBLEU cuts it."""
    ranked, tail = np.sort(scores), len(scores) // 40
    return float(ranked[tail]), float(ranked[-1 - tail])


def resamples_at_once(size: int) -> int:
    """NumPy makes coins 32 at a time, so batches of a multiple of 32 leave its stream unchanged."""
    return 32 * min(max(_WEIGHTS_AT_ONCE // (32 * size), 1), 8)


def batches(count: int, most: int) -> Iterator[int]:
    return (min(most, count - start) for start in range(0, count, most))
