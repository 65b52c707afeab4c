"""Numbers for every n-gram of many segments, so that whole-corpus questions become array sums."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parbleu.core import corpus
from parbleu.core.cuts import Cut
from parbleu.counting.threads import Output, parallel_map, threads_for
from parbleu.errors import InputError

MAX_TOKENS = 1_000_000_000
_TOKENS_IN_A_SHARE, _MOST_SHARES = 30_000, 32
_TOKENS_IN_A_PART, _MOST_PARTS = 100_000, 64

Numbers = NDArray[np.uint32]
Scores = NDArray[np.float64]


class Ngrams(NamedTuple):
    """The n-grams of one order, an entry each, in the order of the text. Numbers start at 1."""

    owners: Numbers  # the segment that it is in
    prefixes: Numbers  # the number of its first n - 1 tokens, in the order before; 0 for a unigram
    grams: Numbers  # equal for equal n-grams
    items: Numbers  # equal for the k-th use of equal n-grams within their segments


def lengths_of(cuts: Sequence[Cut]) -> NDArray[np.int64]:
    return np.fromiter(map(len, cuts), np.int64, len(cuts))


def sizes_of(lengths: NDArray[np.int64], order: int) -> NDArray[np.int64]:
    """How many n-grams each segment has of each order."""
    return (lengths[:, None] - np.arange(order, dtype=np.int64)).clip(min=0)


class NumberedText:
    """The tokens of many segments, end to end, as numbers."""

    def __init__(self, cuts: Sequence[Cut], threads: int | None) -> None:
        self.lengths, self._threads = lengths_of(cuts), threads_for(threads)
        size = int(self.lengths.sum())
        if size > MAX_TOKENS:
            raise InputError(f"That is {size:,} tokens, and one call's limit is {MAX_TOKENS:,}.")
        self._tokens, self._owners = np.empty((2, size), np.uint32)
        self._low_bytes, self._goes_on = np.empty(size, np.uint8), np.zeros(size, np.bool_)
        self._number(tuple(cuts))

    def _number(self, cuts: tuple[Cut, ...]) -> None:
        """Parts are numbered apart, in the cache, and then their vocabularies together."""
        places = np.concatenate([[0], self.lengths.cumsum()])
        step = max(_TOKENS_IN_A_PART, len(self) // _MOST_PARTS)
        starts = sorted(set(places.searchsorted(np.arange(0, len(self), step)).tolist()))
        parts = [
            (slice(start, stop), slice(places[start], places[stop]))
            for start, stop in pairwise([*starts, len(cuts)])
        ]

        def number_apart(part: tuple[slice, slice]) -> Any:
            rows, tokens = part
            corpus.number_tokens(cuts[rows], self._tokens[tokens])
            owners = np.arange(rows.start, rows.stop, dtype=np.uint32).repeat(self.lengths[rows])
            self._owners[tokens], self._goes_on[tokens][:-1] = owners, owners[:-1] == owners[1:]
            return corpus.distinct_tokens(cuts[rows], self._tokens[tokens])

        def renumber(part: tuple[tuple[slice, slice], int]) -> None:
            (_, tokens), offset = part
            self._low_bytes[tokens] = self._tokens[tokens] = joint[offset:].take(
                self._tokens[tokens]
            )

        threads = min(len(parts), self._threads)
        vocabularies = parallel_map(number_apart, parts, threads)
        offsets = list(accumulate(map(len, vocabularies), initial=0))
        joint = np.empty(offsets.pop(), np.uint32)
        corpus.number_tokens(tuple(vocabularies), joint)
        parallel_map(renumber, zip(parts, offsets, strict=True), threads)

    def __len__(self) -> int:
        return len(self._tokens)

    def map_shares(
        self, function: Callable[[Iterator[Ngrams]], Output], order: int
    ) -> list[Output]:
        """Call `function` on each share of the n-grams, small enough to stay in the cache."""
        shares = min(1 << (len(self) // _TOKENS_IN_A_SHARE).bit_length(), _MOST_SHARES)
        parts = (self.ngrams(order, share, shares) for share in range(shares))
        return parallel_map(function, parts, min(shares, self._threads))

    def ngrams(self, order: int, share: int = 0, shares: int = 1) -> Iterator[Ngrams]:
        """Equal n-grams open with the same token, so threads can share them out by that.

        `shares` is a power of two.
        """
        ends = np.flatnonzero(self._low_bytes & np.uint8(shares - 1) == share)
        tokens, owners = self._tokens.take(ends), self._owners.take(ends)
        grams = number_pairs(tokens, tokens)
        prefixes = np.zeros_like(grams)
        for n in range(order):
            if n:
                extends = self._goes_on.take(ends)
                prefixes, owners, ends = grams[extends], owners[extends], ends[extends] + 1
                grams = number_pairs(prefixes, self._tokens.take(ends))
            items = np.empty_like(grams)
            corpus.number_occurrences(grams, owners, items)
            yield Ngrams(owners, prefixes, grams, items)


def number_pairs(firsts: Numbers, seconds: Numbers) -> Numbers:
    numbers = np.empty_like(firsts)
    corpus.number_keys(firsts.astype(np.uint64) << np.uint64(32) | seconds, numbers)
    return numbers
