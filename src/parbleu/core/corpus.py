"""Loops over the n-grams of many segments at once, for pairwise scores, Self-BLEU and NIST.

`counting.ngrams` builds the arrays and vouches for the numbers in them.
"""

import cython
from cython import Py_ssize_t, cast, pointer, sizeof
from cython.cimports.cpython.ref import PyObject
from cython.cimports.libc.stdint import int64_t, uint8_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.parbleu.core import layout
from cython.cimports.parbleu.core.cuts import Cut, keep
from cython.cimports.parbleu.core.formulas import Formula
from cython.cimports.parbleu.core.layout import MAX_WIDTH, Tokens, const_int64
from cython.cimports.parbleu.core.memory import Buffer
from cython.cimports.parbleu.core.numbering import Pairs, Vocabulary


@cython.boundscheck(False)
def number_tokens(cuts: tuple[Cut, ...], numbers: uint32_t[::1]) -> None:
    """Number the tokens of all segments, end to end, from 1."""
    _check_room(cuts, numbers.shape[0])
    vocabulary: Vocabulary = Vocabulary()
    count: Py_ssize_t = len(cuts)
    with cython.nogil:
        vocabulary.reset(numbers.shape[0])
        for i in range(count):
            vocabulary.add(_tokens_of(cuts, i), cython.address(numbers[vocabulary.count]))


@cython.boundscheck(False)
@cython.wraparound(False)
def distinct_tokens(cuts: tuple[Cut, ...], numbers: uint32_t[::1]) -> Cut:
    """Each token once. The numbers from `number_tokens` become places in that, from 0."""
    _check_room(cuts, numbers.shape[0])
    text_memory: Buffer = Buffer()
    bound_memory: Buffer = Buffer()
    bounds = cast(pointer[uint32_t], bound_memory.zeros(numbers.shape[0] + 1, sizeof(uint32_t)))
    text = cast(pointer[uint8_t], text_memory.reserve(0, 1))
    count: Py_ssize_t = len(cuts)
    at: Py_ssize_t = 0
    found: Py_ssize_t = 0
    with cython.nogil:
        for i in range(count):
            tokens = _tokens_of(cuts, i)
            for j in range(tokens.count):
                if numbers[at] <= at:
                    numbers[at] = numbers[numbers[at] - 1]
                else:
                    size = tokens.bounds[j + 1] - tokens.bounds[j]
                    text = cast(pointer[uint8_t], text_memory.reserve(bounds[found] + size, 1))
                    memcpy(text + bounds[found], tokens.text + tokens.bounds[j], size)
                    numbers[at], bounds[found + 1] = found, bounds[found] + size
                    found += 1
                at += 1
    distinct = Tokens(text=text, bounds=bounds, count=found, notes=0)
    return keep(cython.address(distinct), "words")


@cython.cfunc
def _check_room(cuts: tuple[Cut, ...], room: Py_ssize_t) -> cython.int:
    for cut in cuts:
        room -= cast(Cut, cut, typecheck=True).tokens.count
    if room < 0:
        raise ValueError("The array is too short for these segments.")
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _tokens_of(cuts: tuple[Cut, ...], i: Py_ssize_t) -> pointer[Tokens]:
    return cython.address(cast(Cut, layout.tuple_item(cast(pointer[PyObject], cuts), i)).tokens)


@cython.boundscheck(False)
def number_keys(keys: uint64_t[::1], numbers: uint32_t[::1]) -> None:
    """Give equal keys equal numbers, from 1."""
    pairs: Pairs = Pairs()
    count = min(keys.shape[0], numbers.shape[0])
    with cython.nogil:
        pairs.number(cython.address(keys[0]), count, cython.address(numbers[0]))


@cython.boundscheck(False)
@cython.wraparound(False)
def number_occurrences(grams: uint32_t[::1], owners: uint32_t[::1], items: uint32_t[::1]) -> None:
    """Give the k-th use of an n-gram in a segment the same number in every segment.

    That turns clipping into set intersection: two segments match in the items that they share.
    """
    memory: Buffer = Buffer()
    size = grams.shape[0] + 1
    # Two tables: where each n-gram was last used, and for the item that is its k-th use in a
    # segment, the item that is its next.
    latest = cast(pointer[uint32_t], memory.zeros(2 * size, sizeof(uint32_t)))
    successor = latest + size
    with cython.nogil:
        for i in range(grams.shape[0]):
            gram, item = grams[i], grams[i]
            if latest[gram] and owners[latest[gram] - 1] == owners[i]:
                previous = items[latest[gram] - 1]
                successor[previous] = successor[previous] or i + 1
                item = successor[previous]
            items[i], latest[gram] = item, i + 1


@cython.boundscheck(False)
@cython.wraparound(False)
def count_shared(items: uint32_t[::1], owners: uint32_t[::1], found: uint32_t[::1]) -> None:
    """For each segment: the k-th use of an n-gram matches if another has a k-th use too."""
    memory: Buffer = Buffer()
    is_shared = cast(pointer[uint8_t], memory.zeros(items.shape[0] + 1, 1))
    with cython.nogil:
        for i in range(items.shape[0]):
            is_shared[items[i]] = items[i] != i + 1  # an item's number is its first position
        for i in range(items.shape[0]):
            found[owners[i]] += is_shared[items[i]]


@cython.boundscheck(False)
@cython.wraparound(False)
def score_pairs(
    formula: Formula,
    items: const_int64[::1],
    item_edges: const_int64[::1],
    holders: uint32_t[::1],
    holder_edges: const_int64[::1],
    hyp_sizes: const_int64[:, ::1],
    pool_sizes: const_int64[:, ::1],
    scores: cython.double[:, ::1],
) -> None:
    """Score each hypothesis against each member of a pool, at a cost of one step a match.

    Hypothesis i has items[item_edges[i]:item_edges[i + 1]]. An item's `holders` are the cells
    (member * order + n) of the members that have it too.
    """
    memory: Buffer = Buffer()
    cells = scores.shape[1] * formula.order
    matches = cast(pointer[int64_t], memory.reserve(cells, sizeof(int64_t)))
    counts = cython.declare(int64_t[MAX_WIDTH])
    with cython.nogil:
        for i in range(scores.shape[0]):
            memset(matches, 0, cells * sizeof(int64_t))
            for at in range(item_edges[i], item_edges[i + 1]):
                for holder in range(holder_edges[items[at]], holder_edges[items[at] + 1]):
                    matches[holders[holder]] += 1
            for j in range(scores.shape[1]):
                memset(counts, 0, formula.width * sizeof(int64_t))
                formula.add_orders(
                    counts,
                    matches + j * formula.order,
                    cython.address(hyp_sizes[i, 0]),
                    cython.address(pool_sizes[j, 0]),
                )
                scores[i, j] = formula.evaluate(counts)
