"""Columns of UTF-8 that lie end to end in one block, and are read with no object for each cell."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import cython
from cython import Py_ssize_t, cast, pointer, sizeof
from cython.cimports.cpython.bytes import PyBytes_AS_STRING
from cython.cimports.libc.stdint import int32_t, int64_t, uint8_t
from cython.cimports.libc.string import memchr, memcmp, memcpy
from cython.cimports.parbleu.core import layout
from cython.cimports.parbleu.core.layout import Span, const_uint8
from cython.cimports.parbleu.core.memory import Buffer
from cython.cimports.parbleu.core.utf8 import is_blank


@cython.cclass
class Packed:
    """String i starts at offsets[i], and ends `gap` bytes before the next."""

    def __cinit__(self) -> None:
        self.data: Any = b""
        self.memory, self.count, self.gap = Buffer(), 0, 0
        self.offsets = cast(pointer[int64_t], self.memory.zeros(1, sizeof(int64_t)))

    @staticmethod
    def from_arrow(strings: Any) -> Packed:
        """For an array of string or large_string with no nulls. The text is not copied."""
        self: Packed = Packed()
        _, offsets, data = strings.buffers()
        is_wide: cython.bint = str(strings.type) == "large_string"
        size: Py_ssize_t = len(strings) + 1
        width = 8 if is_wide else 4
        raw: const_uint8[::1] = memoryview(offsets).cast("B")[strings.offset * width :]
        if raw.shape[0] < size * width:
            raise ValueError("The Arrow column has too few offsets.")
        self.data = memoryview(data or b"").cast("B")
        self.offsets = cast(pointer[int64_t], self.memory.reserve(size, sizeof(int64_t)))
        first = cython.address(raw[0])
        for i in range(size):
            self.offsets[i] = (
                cast(pointer[int64_t], first)[i] if is_wide else cast(pointer[int32_t], first)[i]
            )
            if not (self.offsets[i - 1] if i else 0) <= self.offsets[i] <= self.data.shape[0]:
                raise ValueError("The Arrow column's offsets lie outside its data.")
        self.count = size - 1
        return self

    def __len__(self) -> int:
        return self.count

    @cython.boundscheck(False)
    @cython.initializedcheck(False)
    def span(self, row: Py_ssize_t) -> Span:
        start, stop = self.offsets[row], self.offsets[row + 1] - self.gap
        return Span(data=cython.address(self.data[start]), length=stop - start, form=layout.UTF8)

    def __getitem__(self, index: Any) -> Any:
        if type(index) is int and 0 <= index < self.count:
            return self._text(index, cast(Py_ssize_t, index) + 1)
        rows = range(self.count)[index]
        if isinstance(rows, int):
            return self._text(rows, rows + 1)
        if rows.step != 1:
            return self.to_pylist()[index]
        some: Packed = type(self).__new__(type(self))
        some.data, some.memory, some.gap = self.data, self.memory, self.gap
        some.offsets, some.count = self.offsets + cast(Py_ssize_t, rows.start), len(rows)
        return some

    def __iter__(self) -> Iterator[str]:
        return iter(self.to_pylist())

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self.to_pylist(),)

    def to_pylist(self) -> list[str]:
        """A run of equal cells, as labels have, shares one string."""
        texts = []
        text, previous = "", Span(data=cython.NULL, length=-1, form=layout.UTF8)
        for row in range(self.count):
            span = self.span(row)
            if span.length != previous.length or memcmp(span.data, previous.data, span.length):
                text, previous = self._text(row, row + 1), span
            texts.append(text)
        return texts

    def sizes(self) -> list[int]:
        """In bytes."""
        sizes = []
        for row in range(self.count):
            sizes.append(self.span(row).length)
        return sizes

    def has_blank(self) -> bool:
        row: Py_ssize_t = 0
        while row < self.count and not is_blank(self.span(row)):
            row += 1
        return row < self.count

    def _text(self, start: Py_ssize_t, stop: Py_ssize_t) -> str:
        text = cast(pointer[cython.char], self.span(start).data)
        size = self.offsets[stop] - self.offsets[start] - self.gap
        return text[:size].decode("utf-8", "surrogatepass")


@cython.cclass
class Lines(Packed):
    """What `block.split(b"\\n")` would hold, less what follows the last line feed."""

    def __init__(self, block: bytes) -> None:
        self.data, self.gap = block, 1
        with cython.nogil:
            self._find_ends()

    @cython.boundscheck(False)
    @cython.initializedcheck(False)
    def _find_ends(self) -> cython.int:
        text, size = cast(pointer[uint8_t], cython.address(self.data[0])), self.data.shape[0]
        at: Py_ssize_t = 0
        while end := cast(pointer[uint8_t], memchr(text + at, ord("\n"), size - at)):
            self.offsets = cast(
                pointer[int64_t], self.memory.reserve(self.count + 2, sizeof(int64_t))
            )
            at = end + 1 - text
            self.count += 1
            self.offsets[self.count] = at
        return 0

    def __str__(self) -> str:
        return f"{self._text(0, self.count)}\n" if self.count else ""


def without_cr(block: bytes) -> bytes:
    """CRLF becomes LF, a final CR goes, and any other becomes a space."""
    memory: Buffer = Buffer()
    text, size = PyBytes_AS_STRING(block), len(block)
    kept = cast(cython.p_char, memory.reserve(size, 1))
    start: Py_ssize_t = 0
    length: Py_ssize_t = 0
    with cython.nogil:
        while start < size:
            found = cast(cython.p_char, memchr(text + start, ord("\r"), size - start))
            stop: Py_ssize_t = found - text if found else size
            memcpy(kept + length, text + start, stop - start)
            length += stop - start
            kept[length] = ord(" ")
            length += stop + 1 < size and text[stop + 1] != ord("\n")
            start = stop + 1
    return kept[:length]
