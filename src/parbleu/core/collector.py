"""A batch of segments to Cuts, for the jobs that need the tokens themselves."""

import cython
from cython import Py_ssize_t, cast, pointer, sizeof
from cython.cimports.libc.stdint import int64_t
from cython.cimports.parbleu.core import layout
from cython.cimports.parbleu.core.batch import Batch
from cython.cimports.parbleu.core.counters import Counter
from cython.cimports.parbleu.core.cuts import Cut, Shelf
from cython.cimports.parbleu.core.formulas import Formula
from cython.cimports.parbleu.core.layout import Tokens
from cython.cimports.parbleu.core.memory import Buffer


@cython.final
@cython.cclass
class Collector(Counter):  # type: ignore[misc]  # mypy cannot follow a cimport
    """Counts nothing, and keeps the tokens of one batch."""

    shelf: Shelf
    place_memory: Buffer
    places: pointer[Py_ssize_t]  # on the shelf, for each span

    def __init__(self, formula: Formula) -> None:
        Counter.__init__(self, formula)
        self.shelf, self.place_memory = Shelf(), Buffer()

    def cuts(self, batch: Batch) -> list[tuple[Cut, ...]]:
        """For each row of the batch that it counted; none for a row that was set aside."""
        rows, kind = [], batch.kind or "words"
        for i in range(batch.rows):
            cuts = []
            if not (batch.findings and batch.verdicts[i] & layout.SET_ASIDE):
                first = batch.starts[i]
                cuts.append(self.shelf.cut_at(self.places[first], kind))
                for span in range(first + 1, batch.starts[i + 1]):
                    is_the_same: cython.bint = self.places[span] == self.places[first]
                    cuts.append(
                        cuts[0] if is_the_same else self.shelf.cut_at(self.places[span], kind)
                    )
            rows.append(tuple(cuts))
        return rows

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _count(
        self, batch: Batch, i: Py_ssize_t, hypothesis: pointer[Tokens], counts: pointer[int64_t]
    ) -> cython.int:
        places = self.place_memory.reserve(batch.size, sizeof(Py_ssize_t))
        self.places, first = cast(pointer[Py_ssize_t], places), batch.starts[i]
        own = batch.spans + first
        self.places[first] = self.shelf.put(hypothesis)
        for span in range(first + 1, batch.starts[i + 1]):
            other = batch.spans + span
            if other.data == own.data and other.length == own.length:  # as in Self-BLEU
                self.ref_scanner.all_notes |= hypothesis.notes
                self.places[span] = self.places[first]
            else:
                self.places[span] = self.shelf.put(self.ref_scanner.scan(other))
        return 0
