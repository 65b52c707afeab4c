"""TER's edits: greedy shifts of phrases, then an edit distance within a band.

The band, the limits and the tie-breaks are Tercom's as sacreBLEU has them: they decide the score.
"""

import cython
from cython import Py_ssize_t, cast, pointer, sizeof
from cython.cimports.libc.math import ceil
from cython.cimports.libc.stdint import UINT64_MAX, int8_t, int32_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.parbleu.core.layout import Band, Shift
from cython.cimports.parbleu.core.memory import Buffer

HALF_BAND = cython.declare(Py_ssize_t, 25)
MAX_PHRASE = cython.declare(Py_ssize_t, 10)
MAX_OFFSET = cython.declare(Py_ssize_t, 50)
MAX_CANDIDATES = cython.declare(Py_ssize_t, 1000)
OUT_OF_BAND = cython.declare(int32_t, 1 << 28)


@cython.final
@cython.cclass
class Editor:
    """Row i of each table stands for i words of the hypothesis, column j for j of the reference.

    `forward` is the cost of reaching a cell and `backward` the cost from there to the end. So a
    shift is priced by computing, in `trial`, only the rows that it changes.
    """

    def __init__(self) -> None:
        self.band_memory, self.table_memory = Buffer(), Buffer()
        self.word_memory, self.trace_memory = Buffer(), Buffer()

    def edits(
        self,
        hypothesis: pointer[uint32_t],
        hyp_length: Py_ssize_t,
        reference: pointer[uint32_t],
        ref_length: Py_ssize_t,
    ) -> Py_ssize_t:
        if not hyp_length or not ref_length:
            return hyp_length + ref_length
        self.hyp_length, self.ref_length, self.candidates = hyp_length, ref_length, 0
        self._lay_out()
        memcpy(self.hypothesis, hypothesis, hyp_length * sizeof(uint32_t))
        memcpy(self.reference, reference, ref_length * sizeof(uint32_t))
        shifts: Py_ssize_t = 0
        while True:
            distance = self._fill_tables()
            self._align()
            best = self._best_shift(distance)
            if best.gain <= 0 or self.candidates >= MAX_CANDIDATES:
                return shifts + distance
            start, stop = self._shift(best)
            memcpy(self.hypothesis + start, self.shifted + start, (stop - start) * sizeof(uint32_t))
            shifts += 1

    def distance(
        self,
        hypothesis: pointer[uint32_t],
        hyp_length: Py_ssize_t,
        reference: pointer[uint32_t],
        ref_length: Py_ssize_t,
    ) -> Py_ssize_t:
        """The plain edit distance, with no band, 64 rows of the table at a time (Myers 1999).

        Neighbouring cells differ by at most one, so a column's steps up and down are two words.
        """
        places = cast(
            pointer[uint64_t], self.table_memory.reserve(hyp_length + 1, sizeof(uint64_t))
        )
        # How the distance changes from each cell to the next, along one row of the table.
        steps = cast(pointer[int8_t], self.trace_memory.reserve(ref_length, 1))
        memset(places, 0, (hyp_length + 1) * sizeof(uint64_t))
        memset(steps, 1, ref_length)
        one: uint64_t = 1
        for block in range((hyp_length + 63) // 64):
            words, rows = hypothesis + 64 * block, min(64, hyp_length - 64 * block)
            for i in range(rows):
                places[words[i]] |= one << i
            up: uint64_t = UINT64_MAX
            down: uint64_t = 0
            for j in range(ref_length):
                fell: uint64_t = steps[j] < 0
                rose: uint64_t = steps[j] > 0
                equal = places[reference[j]]
                level = ((equal | fell) & up) + up ^ up | equal | fell
                rises, falls = down | ~(level | up), up & level
                steps[j] = (rises >> rows - 1 & 1) - (falls >> rows - 1 & 1)
                rises, falls = rises << 1 | rose, falls << 1 | fell
                up, down = falls | ~(equal | down | rises), rises & (equal | down)
            for i in range(rows):
                places[words[i]] = 0
        distance = hyp_length
        for j in range(ref_length):
            distance += steps[j]
        return distance

    def _lay_out(self) -> cython.int:
        """Store only the band, with a margin wide enough that no step needs a bounds test."""
        rows, columns = self.hyp_length + 1, self.ref_length + 1
        bands = cast(pointer[Band], self.band_memory.reserve(rows, sizeof(Band)))
        slope = cast(cython.double, self.ref_length) / self.hyp_length
        half = HALF_BAND
        if slope / 2 > HALF_BAND:
            half = cast(Py_ssize_t, ceil(slope / 2 + HALF_BAND))
        for row in range(rows):
            diagonal = cast(Py_ssize_t, row * slope)
            bands[row].start, bands[row].stop = (
                max(0, diagonal - half),
                min(columns, diagonal + half),
            )
        bands[0].stop = bands[rows - 1].stop = columns
        cells: Py_ssize_t = 0
        for row in range(rows):
            first = bands[max(row - 1, 0)].start - 1
            bands[row].origin = cells - first
            reach = max(
                bands[max(row - 1, 0)].stop, bands[row].stop, bands[min(row + 1, rows - 1)].stop
            )
            cells += reach + 1 - first
        tables = cast(pointer[int32_t], self.table_memory.reserve(3 * cells, sizeof(int32_t)))
        for i in range(3 * cells):
            tables[i] = OUT_OF_BAND
        words = cast(
            pointer[uint32_t], self.word_memory.reserve(2 * rows + columns + 1, sizeof(uint32_t))
        )
        trace = cast(
            pointer[int32_t], self.trace_memory.reserve(rows + 2 * columns, sizeof(int32_t))
        )
        self.bands = bands
        self.forward, self.backward, self.trial = tables, tables + cells, tables + 2 * cells
        self.hypothesis, self.shifted, self.reference = words, words + rows, words + 2 * rows + 1
        self.reference[-1] = self.reference[self.ref_length] = 0
        self.aligned, self.ref_errors, self.hyp_errors = trace, trace + columns, trace + 2 * columns
        return 0

    def _step(
        self, above: pointer[int32_t], below: pointer[int32_t], row: Py_ssize_t, word: uint32_t
    ) -> cython.void:
        """Compute `row` of the table `below` from the row before it in the table `above`."""
        band, reference = self.bands[row], self.reference
        above += self.bands[row - 1].origin
        below += band.origin
        for j in range(band.start, band.stop):  # apart from the next loop, this one vectorises
            below[j] = min(above[j - 1] + (word != reference[j - 1]), above[j] + 1)
        cost: int32_t = OUT_OF_BAND
        for j in range(band.start, band.stop):
            cost = min(cost + 1, below[j])
            below[j] = cost

    def _fill_tables(self) -> Py_ssize_t:
        """Returns the edit distance."""
        last, bands = self.hyp_length, self.bands
        for j in range(self.ref_length + 1):
            self.forward[bands[0].origin + j] = j
        for row in range(1, last + 1):
            self._step(self.forward, self.forward, row, self.hypothesis[row - 1])
        for j in range(bands[last].start, bands[last].stop):
            self.backward[bands[last].origin + j] = self.ref_length - j
        for row in range(last - 1, 0, -1):
            here, below = self.backward + bands[row].origin, self.backward + bands[row + 1].origin
            word = self.hypothesis[row]
            cost: int32_t = OUT_OF_BAND
            for j in range(bands[row].stop - 1, bands[row].start - 1, -1):
                cost = min(below[j + 1] + (word != self.reference[j]), below[j] + 1, cost + 1)
                here[j] = cost
        return self.forward[bands[last].origin + self.ref_length]

    def _align(self) -> cython.void:
        """Walk the cheapest path back, preferring a diagonal, then dropping a hypothesis word.

        aligned[j] is how many hypothesis words go with the first j of the reference. The error
        arrays count the wrong words from each position to the end.
        """
        i, j = self.hyp_length, self.ref_length
        self.aligned[0] = self.hyp_errors[i] = self.ref_errors[j] = 0
        while i or j:
            takes_hyp: cython.bint = i > 0
            takes_ref: cython.bint = j > 0
            wrong: cython.bint = True
            if i and j:
                cost = self.forward[self.bands[i].origin + j]
                above = self.forward + self.bands[i - 1].origin
                wrong = self.hypothesis[i - 1] != self.reference[j - 1]
                if above[j - 1] + wrong != cost:
                    takes_hyp, wrong = above[j] + 1 == cost, True
                    takes_ref = not takes_hyp
            if takes_ref:
                self.aligned[j] = i
                j -= 1
                self.ref_errors[j] = self.ref_errors[j + 1] + wrong
            if takes_hyp:
                i -= 1
                self.hyp_errors[i] = self.hyp_errors[i + 1] + wrong

    def _best_shift(self, distance: Py_ssize_t) -> Shift:
        """Try each phrase that both sides share, has an error on both, and is not yet in place."""
        best = Shift(gain=0, length=0, start=0, target=0)
        for start in range(self.hyp_length):
            nearby_stop = min(self.ref_length, start + MAX_OFFSET + 1)
            for ref_start in range(max(0, start - MAX_OFFSET), nearby_stop):
                length: Py_ssize_t = 0
                while (
                    self.hypothesis[start + length] == self.reference[ref_start + length]
                    and length < MAX_PHRASE
                ):
                    length += 1
                    if (
                        self.hyp_errors[start] > self.hyp_errors[start + length]
                        and self.ref_errors[ref_start] > self.ref_errors[ref_start + length]
                        and not start < self.aligned[ref_start + 1] <= start + length
                    ):
                        shift = Shift(gain=0, length=length, start=start, target=-1)
                        self._try_targets(shift, ref_start, distance, cython.address(best))
                        if self.candidates >= MAX_CANDIDATES:
                            return best
                    if start + length == self.hyp_length:
                        break
        return best

    def _try_targets(
        self, shift: Shift, ref_start: Py_ssize_t, distance: Py_ssize_t, best: pointer[Shift]
    ) -> cython.void:
        for j in range(ref_start, ref_start + shift.length + 1):
            if self.aligned[j] != shift.target:
                shift.target = self.aligned[j]
                shift.gain = distance - self._distance_after(shift)
                self.candidates += 1
                if _outranks(shift, best[0]):
                    best[0] = shift

    def _shift(self, shift: Shift) -> tuple[Py_ssize_t, Py_ssize_t]:
        """Write the words that the shift changes into `shifted`, and return their range."""
        start, length, words = shift.start, shift.length, self.hypothesis
        lands = shift.target - length if shift.target > start + length else shift.target
        lands = min(lands, self.hyp_length - length)
        for i in range(lands, start):
            self.shifted[i + length] = words[i]
        for i in range(start, lands):
            self.shifted[i] = words[i + length]
        for i in range(length):
            self.shifted[lands + i] = words[start + i]
        return min(start, lands), max(start, lands) + length

    def _distance_after(self, shift: Shift) -> Py_ssize_t:
        start, stop = self._shift(shift)
        above = self.forward
        for row in range(start + 1, stop + 1):
            self._step(above, self.trial, row, self.shifted[row - 1])
            above = self.trial
        band, distance = self.bands[stop], OUT_OF_BAND
        for cell in range(band.origin + band.start, band.origin + band.stop):
            distance = min(distance, self.trial[cell] + self.backward[cell])
        return distance


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _outranks(shift: Shift, other: Shift) -> cython.bint:
    if shift.gain != other.gain:
        return shift.gain > other.gain
    if shift.length != other.length:
        return shift.length > other.length
    if shift.start != other.start:
        return shift.start < other.start
    return shift.target < other.target
