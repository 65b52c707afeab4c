"""Accents to compose and entities to decode, without the GIL.

Each is a short piece, such as `e` with its accent or `&quot;`, and text has few distinct ones. The
library is asked once about each, so Unicode's rules are not written here a second time.
"""

import cython
from cython import Py_ssize_t, cast, pointer, sizeof
from cython.cimports.cpython.unicode import PyUnicode_FromKindAndData
from cython.cimports.libc.stdint import uint16_t, uint32_t
from cython.cimports.libc.string import memcpy
from cython.cimports.parbleu.core import layout
from cython.cimports.parbleu.core.alphabet import Alphabet
from cython.cimports.parbleu.core.layout import PATCH_LENGTH, Patch, PyUnicode_READ, Span
from cython.cimports.parbleu.core.memory import Buffer

_SLOT_BITS = cython.declare(cython.int, 14)


@cython.final
@cython.cclass
class Patcher:
    def __init__(self) -> None:
        self.code_memory, self.patch_memory, self.slot_memory = Buffer(), Buffer(), Buffer()
        self.count = 0

    def patch(self, span: Span, alphabet: Alphabet) -> cython.bint:
        """Leave the new text in `patched`. False if some piece is too long or too tangled."""
        table = alphabet.table
        # No text grows more than threefold under NFC, or under case folding after it.
        room = 3 * span.length + 2 * PATCH_LENGTH
        codes = cast(pointer[uint32_t], self.code_memory.reserve(room, sizeof(uint32_t)))
        size: Py_ssize_t = 0
        at: Py_ssize_t = 0
        self.notes, self.changes = 0, False
        while at < span.length:
            code = codes[size] = PyUnicode_READ(span.form, span.data, at)
            size, at = size + 1, at + 1
            if not (table[code] & layout.ATTACHES or code == ord("&")):
                continue
            is_entity: cython.bint = code == ord("&")
            start: Py_ssize_t = size - 1 - (size > 1 and not is_entity)
            stop: Py_ssize_t = _end_of_entity(span, at) if is_entity else at
            is_plain: cython.bint = not table[_code_at(span, stop)] & layout.ATTACHES
            if is_entity and not is_plain:
                return False
            while table[_code_at(span, stop)] & layout.ATTACHES:
                stop += 1
            length: Py_ssize_t = size - start + stop - at
            if length > PATCH_LENGTH:
                return False
            for i in range(stop - at):
                codes[size + i] = PyUnicode_READ(span.form, span.data, at + i)
            patch = self._patch_for(codes + start, length, alphabet)
            size, at = start + patch.new_length, stop
            if not 0 <= patch.new_length <= 3 * length or size > 3 * at:
                return False
            memcpy(codes + start, patch.after, PATCH_LENGTH * sizeof(uint32_t))
            self.notes |= patch.notes
            self.changes |= patch.changes
        codes[size] = 0
        self.patched = Span(data=codes, length=size, form=layout.UCS4)
        return True

    def _patch_for(
        self, codes: pointer[uint32_t], length: cython.int, alphabet: Alphabet
    ) -> pointer[Patch]:
        if self.count == 0 or self.count == 1 << _SLOT_BITS - 1:  # a full table starts afresh
            self.slot_memory.zeros(1 << _SLOT_BITS, sizeof(uint16_t))
            self.count = 0
        slots = cast(pointer[uint16_t], self.slot_memory.data)
        multiplier: uint32_t = 0x9E3779B1
        slot: uint32_t = 0
        for i in range(length):
            slot = (slot + codes[i]) * multiplier
        slot >>= 32 - _SLOT_BITS
        while slots[slot]:
            patch = cast(pointer[Patch], self.patch_memory.data) + slots[slot] - 1
            differs: uint32_t = (patch.length != length) | (
                patch.alphabet != cast(cython.p_void, alphabet)
            )
            for i in range(length):
                differs |= patch.before[i] ^ codes[i]
            if not differs:
                return patch
            slot = slot + 1 & (1 << _SLOT_BITS) - 1
        patches = cast(pointer[Patch], self.patch_memory.reserve(self.count + 1, sizeof(Patch)))
        patch = patches + self.count
        patch.alphabet, patch.length = cast(cython.p_void, alphabet), length
        for i in range(PATCH_LENGTH):
            patch.before[i] = codes[i] if i < length else 0
        self._learn(patch, alphabet)
        self.count += 1
        slots[slot] = self.count
        return patch

    def _learn(self, patch: pointer[Patch], alphabet: Alphabet) -> cython.int:
        with cython.gil:
            piece = PyUnicode_FromKindAndData(layout.UCS4, patch.before, patch.length)
            normalized = alphabet.normalize(piece)
            # The bar keeps `prepare` from stripping a final space.
            prepared: str = alphabet.prepare(f"{normalized}|")[:-1]
            patch.notes = layout.WAS_NORMALIZED if normalized != piece else 0
            patch.changes = prepared != piece
            patch.new_length = len(prepared) if len(prepared) <= PATCH_LENGTH else -1
            for i, character in enumerate(prepared[:PATCH_LENGTH]):
                patch.after[i] = ord(character)
        return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _code_at(span: Span, at: Py_ssize_t) -> uint32_t:
    return PyUnicode_READ(span.form, span.data, at) if at < span.length else 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _end_of_entity(span: Span, start: Py_ssize_t) -> Py_ssize_t:
    """After the last semicolon among the letters that follow, since `&amp;lt;` decodes twice."""
    end = at = start
    while (code := _code_at(span, at)) == ord(";") or ord("a") <= code | 0x20 <= ord("z"):
        at += 1
        end = at if code == ord(";") else end
    return at if code == 0x37E else end  # a Greek question mark, which NFC makes a semicolon
