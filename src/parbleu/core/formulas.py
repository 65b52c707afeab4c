"""Counts to a score. One compiled copy serves a single sentence and a million resamples alike."""

from collections.abc import Callable, Sequence

import cython
from cython import Py_ssize_t, cast, double, pointer
from cython.cimports.cpython.ref import Py_INCREF
from cython.cimports.cpython.tuple import PyTuple_New, PyTuple_SET_ITEM
from cython.cimports.libc.float import DBL_MIN
from cython.cimports.libc.math import INFINITY, exp, floor, log, rint
from cython.cimports.libc.stdint import int64_t
from cython.cimports.parbleu.core import layout
from cython.cimports.parbleu.core.layout import MAX_ORDER, MAX_WIDTH, const_int64

ORDER_LIMIT = MAX_ORDER
SMOOTHINGS = {
    "none": layout.NO_SMOOTHING,
    "floor": layout.FLOOR,
    "add-k": layout.ADD_K,
    "add-k-all": layout.ADD_K_TO_ALL,
    "exp": layout.EXP,
    "exp-length": layout.EXP_LENGTH,
    "epsilon": layout.COCO_EPSILON,
}


class BleuCounts:
    """Where things are among BLEU's counts."""

    HYP_LENGTH: int = layout.HYP_LENGTH
    REF_LENGTH = slice(layout.REF_LENGTH, layout.REF_FRACTION + 1)  # see `mean_length`
    MATCHES = slice(layout.FIRST_ORDER, None, 2)
    TOTALS = slice(layout.FIRST_ORDER + 1, None, 2)


class ChrfCounts:
    TOTALS, REF_TOTALS, MATCHES = slice(0, None, 3), slice(1, None, 3), slice(2, None, 3)


class TerCounts:
    EDITS: int = layout.EDITS
    REF_LENGTH = BleuCounts.REF_LENGTH


# Mean lengths are summed as integers, so that no split of a corpus changes the sum. The unit is
# exact for up to 16 references, and within 2e-10 of a token for more.
FRACTION_UNIT = 720720 * 4096
_unit = cython.declare(int64_t, FRACTION_UNIT)


def mean_length(whole: int, fraction: int) -> int | float:
    """A sum of reference lengths, as an integer where it is one."""
    units, rest = divmod(fraction, FRACTION_UNIT)
    return whole + (fraction / FRACTION_UNIT if rest else units)


def add_mean_length(counts: pointer[int64_t], total: int64_t, references: int64_t) -> cython.void:
    counts[layout.REF_LENGTH] += total // references
    counts[layout.REF_FRACTION] += (total % references * _unit + references // 2) // references


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _ref_length(counts: pointer[const_int64]) -> double:
    return counts[layout.REF_LENGTH] + cast(double, counts[layout.REF_FRACTION]) / _unit


def as_tuple(counts: pointer[const_int64], width: Py_ssize_t) -> tuple[int, ...]:
    numbers = PyTuple_New(width)
    for i in range(width):
        number: object = counts[i]
        Py_INCREF(number)
        PyTuple_SET_ITEM(numbers, i, number)
    return numbers


@cython.cclass
class Formula:
    """Scores `width` counts, which hold n-grams of `order` kinds.

    This one calls a Python function with them. The subclasses run without the GIL.
    """

    def __init__(self, width: int, function: Callable[..., float]) -> None:
        if not 0 <= width <= 3 * layout.MAX_KINDS:
            raise ValueError("The width is out of range.")
        self.order, self.width, self.function = 0, width, function
        self.settings: object = function

    def score(self, values: Sequence[int]) -> float:
        counts = cython.declare(int64_t[MAX_WIDTH])
        self.read(values, counts)
        return self.evaluate(counts)

    def score_rows(self, rows: const_int64[:, :], scores: double[:]) -> None:
        """The counts are the last `width` of each row, so a tally may come first."""
        skipped = rows.shape[1] - self.width
        if skipped < 0 or rows.shape[0] != scores.shape[0]:
            raise ValueError("The counts do not fit this formula.")
        counts = cython.declare(int64_t[MAX_WIDTH])
        with cython.nogil, cython.boundscheck(False), cython.wraparound(False):
            for row in range(rows.shape[0]):
                for i in range(self.width):
                    counts[i] = rows[row, skipped + i]
                scores[row] = self.evaluate(counts)

    def evaluate(self, counts: pointer[const_int64]) -> double:
        with cython.gil:
            return self.function(*as_tuple(counts, self.width))

    def add_orders(
        self,
        counts: pointer[int64_t],
        matches: pointer[const_int64],
        hyp_sizes: pointer[const_int64],
        ref_sizes: pointer[const_int64],
    ) -> cython.void:
        """Add one pair to `counts`, given its matches and each side's n-grams for each order."""

    def read(self, values: object, counts: pointer[int64_t]) -> cython.int:
        items = tuple(cast(object, values))
        for i in range(self.width):
            counts[i] = items[i]
        return 0


@cython.cclass
class BleuFormula(Formula):
    """BP * exp(sum of w_n * log p_n). `metrics.conventions` says what the quirks are for."""

    def __init__(
        self,
        weights: Sequence[float],
        smooth: str,
        value: float,
        effective_order: bool,
        scores_no_match: bool,
        empty_order_is_perfect: bool,
        needs_reference: bool,
        like_nltk: bool,
        like_codexglue: bool,
    ) -> None:
        if not 1 <= len(weights) <= MAX_ORDER:
            raise ValueError("The order is out of range.")
        self.order, self.width = len(weights), layout.FIRST_ORDER + 2 * len(weights)
        self.weights: double[MAX_ORDER]
        for n in range(self.order):
            self.weights[n] = weights[n]
        self.smoothing, self.value = SMOOTHINGS[smooth], value
        self.effective_order, self.scores_no_match = effective_order, scores_no_match
        self.empty_order_is_perfect, self.like_nltk = empty_order_is_perfect, like_nltk
        self.needs_reference, self.like_codexglue = needs_reference, like_codexglue
        quirks = scores_no_match, empty_order_is_perfect, needs_reference, like_nltk, like_codexglue
        self.settings = tuple(weights), smooth, value, effective_order, quirks

    def smoothed(self, values: Sequence[int]) -> list[float | None]:
        """The precisions that enter the mean, from 0 to 1; None for an order that is left out."""
        counts, precisions = cython.declare(int64_t[MAX_WIDTH]), cython.declare(double[MAX_ORDER])
        self.read(values, counts)
        self._smooth(counts, precisions)
        smoothed: list[float | None] = []
        for n in range(self.order):
            smoothed.append(precisions[n] if precisions[n] >= 0 else None)
        return smoothed

    def brevity_penalty(self, values: Sequence[int]) -> float:
        counts = cython.declare(int64_t[MAX_WIDTH])
        self.read(values, counts)
        return exp(self._log_penalty(counts))

    def evaluate(self, counts: pointer[const_int64]) -> double:
        precisions = cython.declare(double[MAX_ORDER])
        self._smooth(counts, precisions)
        log_sum: double = 0
        all_weight: double = 0
        used_weight: double = 0
        for n in range(self.order):
            weight = self.weights[n]
            all_weight += weight
            if weight == 0 or precisions[n] < 0:
                continue
            if precisions[n] == 0:
                return 0
            log_sum += weight * log(precisions[n])
            used_weight += weight
        if not used_weight or (self.needs_reference and not _ref_length(counts)):
            return 0
        return 100 * exp(self._log_penalty(counts) + log_sum * (all_weight / used_weight))

    def _smooth(self, counts: pointer[const_int64], precisions: pointer[double]) -> cython.void:
        """Set each order's precision, or -1 where effective order leaves it out."""
        orders, length = counts + layout.FIRST_ORDER, counts[layout.HYP_LENGTH]
        hopeless = not length or not (orders[0] or self.scores_no_match)
        halved: double = 1
        for n in range(self.order):
            matches: double = orders[2 * n]
            total: double = orders[2 * n + 1]
            if self.smoothing == layout.ADD_K_TO_ALL or (self.smoothing == layout.ADD_K and n):
                matches, total = matches + self.value, total + self.value
            elif self.smoothing == layout.COCO_EPSILON and (total or not self.effective_order):
                matches, total = matches + 1e-15, total + 1e-9

            if not total and self.effective_order:
                precisions[n] = -1
            elif self.like_codexglue:
                precisions[n] = (matches + DBL_MIN) / (total + DBL_MIN)
            elif hopeless:
                precisions[n] = 0
            elif not total:
                precisions[n] = 1 if self.empty_order_is_perfect else 0
            elif matches:
                precisions[n] = matches / total
            elif self.smoothing == layout.FLOOR:
                precisions[n] = self.value / total
            elif self.smoothing == layout.EXP:
                halved /= 2
                precisions[n] = halved / total
            elif self.smoothing == layout.EXP_LENGTH:
                halved /= 2
                precisions[n] = halved / (self.value / log(length)) / total if length > 1 else 0
            else:
                precisions[n] = DBL_MIN if self.like_nltk else 0

            if not self.like_nltk:
                precisions[n] = min(precisions[n], 1)
            elif precisions[n] == 0 and not hopeless:
                precisions[n] = 1  # NLTK passes over a zero that smoothing left

    def _log_penalty(self, counts: pointer[const_int64]) -> double:
        length: double = counts[layout.HYP_LENGTH]
        ref_length = _ref_length(counts)
        if self.smoothing == layout.COCO_EPSILON:
            length, ref_length = length + 1e-15, ref_length + 1e-9
        length, ref_length = length + self.like_codexglue, ref_length + self.like_codexglue
        if length >= ref_length:
            return 0
        return 1 - ref_length / length if length else -INFINITY

    def add_orders(
        self,
        counts: pointer[int64_t],
        matches: pointer[const_int64],
        hyp_sizes: pointer[const_int64],
        ref_sizes: pointer[const_int64],
    ) -> cython.void:
        counts[layout.HYP_LENGTH] += hyp_sizes[0]
        counts[layout.REF_LENGTH] += ref_sizes[0]
        fewest: int64_t = self.like_nltk  # NLTK gives every segment an n-gram of each order
        for n in range(self.order):
            counts[layout.FIRST_ORDER + 2 * n] += matches[n]
            counts[layout.FIRST_ORDER + 2 * n + 1] += max(hyp_sizes[n], fewest)


@cython.cclass
class ChrfFormula(Formula):
    """The F-score of precision and recall, each averaged over the orders that both sides have.

    Each order has three counts: the hypothesis's n-grams, the reference's, and the matches.
    """

    def __init__(self, order: int, beta: float, eps_smoothing: bool) -> None:
        if not 1 <= order <= 2 * MAX_ORDER:
            raise ValueError("The order is out of range.")
        self.order, self.width = order, 3 * order
        self.recall_weight, self.eps_smoothing = beta * beta, eps_smoothing

    def evaluate(self, counts: pointer[const_int64]) -> double:
        precisions: double = 0
        recalls: double = 0
        f_scores: double = 0
        shared_orders: cython.int = 0
        for n in range(self.order):
            hyp_size, ref_size = counts[3 * n], counts[3 * n + 1]
            matches: double = counts[3 * n + 2]
            precision = matches / hyp_size if hyp_size else 1e-16
            recall = matches / ref_size if ref_size else 1e-16
            if self.eps_smoothing:
                is_defined: cython.bint = self.recall_weight * precision + recall > 0
                f_scores += self._f_score(precision, recall) if is_defined else 1e-16
            elif hyp_size and ref_size:
                precisions += precision
                recalls += recall
                shared_orders += 1
        if self.eps_smoothing:
            return 100 * f_scores / self.order
        if not precisions:
            return 0
        return 100 * self._f_score(precisions / shared_orders, recalls / shared_orders)

    def _f_score(self, precision: double, recall: double) -> double:
        denominator = self.recall_weight * precision + recall
        return (1 + self.recall_weight) * precision * recall / denominator if denominator else 0

    def add_orders(
        self,
        counts: pointer[int64_t],
        matches: pointer[const_int64],
        hyp_sizes: pointer[const_int64],
        ref_sizes: pointer[const_int64],
    ) -> cython.void:
        for n in range(self.order):
            counts[3 * n] += hyp_sizes[n] if ref_sizes[n] else 0
            counts[3 * n + 1] += ref_sizes[n]
            counts[3 * n + 2] += matches[n]


@cython.cclass
class TerFormula(Formula):
    """Edits for every hundred words of reference."""

    def __init__(self) -> None:
        self.order, self.width = 0, 3

    def evaluate(self, counts: pointer[const_int64]) -> double:
        edits, ref_length = counts[layout.EDITS], _ref_length(counts)
        if not ref_length:
            return 100 if edits else 0
        return 100 * (edits / ref_length)


@cython.cclass
class MeanFormula(Formula):
    """The mean of sentence scores. They are summed in fixed point, so no split changes the sum.

    `decimals` is for a tool that rounds each score first.
    """

    def __init__(self, sentence: Formula, decimals: int | None = None) -> None:
        self.sentence, self.steps = sentence, 0 if decimals is None else 10**decimals
        self.unit = self.steps or _unit
        self.order, self.width = sentence.order, sentence.width + layout.MEAN_WIDTH

    def add_score(self, counts: pointer[int64_t]) -> cython.int:
        """For the counts of one row."""
        score, mean = self.evaluate(counts), counts + self.sentence.width
        mean[0], mean[1] = 1, cast(int64_t, floor(score))
        mean[2] = cast(int64_t, rint((score - mean[1]) * self.unit))
        return 0

    def evaluate(self, counts: pointer[const_int64]) -> double:
        mean = counts + self.sentence.width
        if mean[0] > 1:
            return (cast(double, mean[1]) * self.unit + mean[2]) / mean[0] / self.unit
        score = self.sentence.evaluate(counts)
        return rint(score * self.steps) / self.steps if self.steps else score

    def add_orders(
        self,
        counts: pointer[int64_t],
        matches: pointer[const_int64],
        hyp_sizes: pointer[const_int64],
        ref_sizes: pointer[const_int64],
    ) -> cython.void:
        self.sentence.add_orders(counts, matches, hyp_sizes, ref_sizes)
