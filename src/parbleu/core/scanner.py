"""Text to tokens, in one pass and with no Python object per token."""

from collections.abc import Sequence

import cython
from cython import Py_ssize_t, cast, pointer, sizeof
from cython.cimports.cpython.unicode import (
    PyUnicode_DATA,
    PyUnicode_FromKindAndData,
    PyUnicode_KIND,
)
from cython.cimports.libc.stdint import uint8_t, uint32_t
from cython.cimports.libc.string import memcpy
from cython.cimports.parbleu.core import layout
from cython.cimports.parbleu.core.alphabet import Alphabet
from cython.cimports.parbleu.core.layout import Character, Cursor, PyUnicode_READ, Span, Tokens
from cython.cimports.parbleu.core.memory import Buffer
from cython.cimports.parbleu.core.patches import Patcher
from cython.cimports.parbleu.core.screen import Screen
from cython.cimports.parbleu.core.utf8 import decode, is_ascii


def span_of(text: str) -> Span:
    """Borrow a string's own storage. The caller keeps the string alive."""
    layout.PyUnicode_READY(text)
    return Span(data=PyUnicode_DATA(text), length=len(text), form=PyUnicode_KIND(text))


@cython.final
@cython.cclass
class Scanner:
    """Cuts one segment at a time. The tokens last until the next scan.

    It has one alphabet, or one for each script. With a `screen`, it takes that one's notes too.
    """

    def __init__(self, alphabets: Sequence[Alphabet], screen: Screen | None = None) -> None:
        self.alphabets, self.screen = tuple(alphabets), screen
        self.by_script: cython.p_void[3]
        for script in range(layout.SCRIPTS):
            alphabet = cast(Alphabet, self.alphabets[script % len(alphabets)], typecheck=True)
            self.by_script[script] = cast(cython.p_void, alphabet)
        self.alphabet = self.by_script[layout.SPACED]
        self.code_memory, self.text_memory, self.bound_memory = Buffer(), Buffer(), Buffer()
        self.patcher = Patcher()
        self.tokens = Tokens(text=cython.NULL, bounds=cython.NULL, count=0, notes=0)
        self.room, self.prepared, self.all_notes = -1, 0, 0

    def turn_to(self, script: cython.int) -> cython.bint:
        """Whether that changes the alphabet."""
        before, self.alphabet = self.alphabet, self.by_script[script]
        return before != self.alphabet

    def scan(self, segment: pointer[Span]) -> pointer[Tokens]:
        span = Span(data=segment.data, length=segment.length, form=segment.form)
        if span.form == layout.CUT:
            self.all_notes |= cast(pointer[Tokens], span.data).notes
            return cast(pointer[Tokens], span.data)
        if span.form == layout.UTF8:
            self._decode_utf8(cython.address(span))
        self._split(span)
        self.tokens.notes = layout.HAS_LETTERS if self.seen & layout.LETTER else 0
        if self.seen & (layout.CHINESE | layout.OTHER_UNSPACED):
            self.tokens.notes |= cast(Alphabet, self.alphabet).note_script(span)
        if self.screen is not None:
            self.tokens.notes |= self.screen.notes_on(
                span, cast(Alphabet, self.alphabet).table, self.seen
            )
        if self.seen & (layout.ATTACHES | layout.ENTITY | layout.RARE):
            self._split_again(span)
        if cast(Alphabet, self.alphabet).drops_characters:
            _drop_empty_tokens(cython.address(self.tokens))
        if cast(Alphabet, self.alphabet).sheds_marks:
            spare = cast(
                pointer[uint32_t], self.code_memory.reserve(self.tokens.count + 1, sizeof(uint32_t))
            )
            _shed_marks(cython.address(self.tokens), spare)
        self.all_notes |= self.tokens.notes
        return cython.address(self.tokens)

    def _decode_utf8(self, span: pointer[Span]) -> cython.int:
        text, size = cast(pointer[uint8_t], span.data), span.length
        codes = cast(pointer[uint32_t], self.code_memory.reserve(size + 2, sizeof(uint32_t))) + 1
        span.data = codes
        # ASCII needs no decoding, only the NUL that ends the scan.
        if size and is_ascii(text, size):
            cast(pointer[uint8_t], memcpy(codes, text, size))[size] = 0
            span.form = layout.LATIN1
        else:
            span.length, span.form = decode(text, size, codes), layout.UCS4
        return 0

    def _split(self, span: Span) -> cython.int:
        """Write the visible characters, and where each token starts."""
        if span.length > self.room:
            self._make_room(span.length)
        table, tokens = cast(Alphabet, self.alphabet).table, self.tokens
        cursor = Cursor(at=0, count=0, size=0, previous=0, seen=0)
        while True:
            if span.form == layout.LATIN1:  # a constant form gives each its own tight loop
                cursor = _take_plain(cursor, tokens, table, span.data, layout.LATIN1)
            elif span.form == layout.UCS2:
                cursor = _take_plain(cursor, tokens, table, span.data, layout.UCS2)
            else:
                cursor = _take_plain(cursor, tokens, table, span.data, layout.UCS4)
            if cursor.at == span.length:
                break
            if _character_at(table, span, cursor.at):
                cursor = self._take_in_context(cursor, span)
            else:
                self._learn(span, cursor.at)
        if cast(Alphabet, self.alphabet).strips_end:
            cursor.count -= _ends_in_held_mark(table, span)
        tokens.bounds[cursor.count] = cursor.size
        self.tokens.count = cursor.count
        self.seen: Character = cursor.seen
        return 0

    def _take_in_context(self, cursor: Cursor, span: Span) -> Cursor:
        """A character whose part depends on its neighbours."""
        code = PyUnicode_READ(span.form, span.data, cursor.at)
        character = cast(Alphabet, self.alphabet).table[code]
        if character & layout.MARKUP and cursor.at + 1 < span.length:
            following = PyUnicode_READ(span.form, span.data, cursor.at + 1)
            cursor.seen |= _markup_opened_by(code, following)
        if character & layout.DASH and cursor.previous & layout.DIGIT:
            character ^= layout.JOINS | layout.ALONE
        elif character & layout.DIGIT and cursor.previous & layout.MARK:
            holders = self._numbers_holding_mark(span, cursor.at)
            cursor.previous |= layout.JOINS * (holders > 0)
            cursor.count -= holders == 2
        return _take(cursor, self.tokens, character)

    def _numbers_holding_mark(self, span: Span, digit: Py_ssize_t) -> cython.int:
        """How many hold the mark before `digit`: two in `1.5`, one in `x..5`, none in `x.5`.

        mteval splits marks off by two substitutions that each consume a pair of characters. In a
        run, every other mark escapes the first, and a digit shields the last from the second.
        """
        table, first = cast(Alphabet, self.alphabet).table, digit - 1
        while _character_at(table, span, first - 1) & layout.MARK:
            first -= 1
        after_digit: cython.bint = _character_at(table, span, first - 1) & layout.DIGIT != 0
        start = first
        while (
            cast(Alphabet, self.alphabet).strips_start
            and start
            and not _is_visible(table, span, start - 1)
        ):
            start -= 1
        first_escapes: cython.bint = after_digit or (
            start == 0 and cast(Alphabet, self.alphabet).strips_end
        )
        if ((digit - first) % 2 == 1) != first_escapes:
            return 0
        return 2 if digit - first == 1 and after_digit else 1

    def _make_room(self, length: Py_ssize_t) -> cython.int:
        self.room = -1  # in case an allocation fails
        self.tokens.text = cast(
            pointer[uint8_t], self.text_memory.reserve(4 * length + layout.SLACK, 1)
        )
        self.tokens.bounds = cast(
            pointer[uint32_t], self.bound_memory.reserve(length + 1, sizeof(uint32_t))
        )
        self.room = length
        return 0

    def _learn(self, span: Span, start: Py_ssize_t) -> cython.int:
        with cython.gil:
            for i in range(start, span.length):
                if not _character_at(cast(Alphabet, self.alphabet).table, span, i):
                    cast(Alphabet, self.alphabet).learn(PyUnicode_READ(span.form, span.data, i))
        return 0

    def _split_again(self, span: Span) -> cython.int:
        """Split what the library calls make of the text: of a few characters, or else of all."""
        normalizes: cython.bint = self.seen & layout.ATTACHES != 0
        if not self.seen & layout.RARE and self.patcher.patch(span, cast(Alphabet, self.alphabet)):
            self.tokens.notes |= self.patcher.notes
            return self._split(self.patcher.patched) if self.patcher.changes else 0
        return self._split_prepared(span, normalizes)

    def _split_prepared(self, span: Span, normalizes: cython.bint) -> cython.int:
        """Kept apart, since a function with Python variables takes the GIL whenever it returns."""
        self.prepared += 1
        with cython.gil:
            text = PyUnicode_FromKindAndData(span.form, span.data, span.length)
            normalized = cast(Alphabet, self.alphabet).normalize(text) if normalizes else text
            if normalized != text:
                self.tokens.notes |= layout.WAS_NORMALIZED
            prepared = cast(Alphabet, self.alphabet).prepare(normalized)
            self._split(span_of(prepared))
        return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _take_plain(
    cursor: Cursor,
    tokens: Tokens,
    table: pointer[Character],
    data: cython.p_const_void,
    form: cython.int,
) -> Cursor:
    while True:
        for _ in range(4):  # which the compiler unrolls
            character = table[PyUnicode_READ(form, data, cursor.at)]
            if not character & layout.PLAIN:
                return cursor
            cursor = _take(cursor, tokens, character)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _take(cursor: Cursor, tokens: Tokens, character: Character) -> Cursor:
    """No branch: a bound and four bytes are always written, and kept only if the cursor passes."""
    utf8: uint32_t = character >> layout.UTF8_SHIFT
    width: uint8_t = character >> layout.WIDTH_SHIFT
    memcpy(tokens.text + cursor.size, cython.address(utf8), 4)
    tokens.bounds[cursor.count] = cursor.size
    cursor.count += _starts_token(cursor.previous, character)
    cursor.size += width
    cursor.at += 1
    cursor.seen |= character
    cursor.previous = character
    return cursor


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _starts_token(previous: Character, character: Character) -> cython.bint:
    """ALONE always does, JOINS unless it follows JOINS, and a space never."""
    return character & (layout.JOINS | layout.ALONE) > previous & layout.JOINS


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _character_at(table: pointer[Character], span: Span, at: Py_ssize_t) -> Character:
    return table[PyUnicode_READ(span.form, span.data, at)] if at >= 0 else 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_visible(table: pointer[Character], span: Span, at: Py_ssize_t) -> cython.bint:
    return _character_at(table, span, at) & (layout.JOINS | layout.ALONE) != 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _ends_in_held_mark(table: pointer[Character], span: Span) -> cython.bint:
    """With no space after it, the stop in a final `2020.` stays with its number."""
    last: Py_ssize_t = span.length - 1
    while last > 0 and not _is_visible(table, span, last):
        last -= 1
    is_mark: cython.bint = _character_at(table, span, last) & layout.MARK != 0
    return is_mark and _character_at(table, span, last - 1) & layout.DIGIT != 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _markup_opened_by(first: uint32_t, second: uint32_t) -> Character:
    letter = second | 0x20  # in either case
    if first == ord("&"):
        return layout.ENTITY * (letter in (ord("a"), ord("g"), ord("l"), ord("q")))
    if first in (ord("<"), ord("'")):
        return layout.RARE * (letter == ord("s"))
    return layout.RARE * (second == (ord("\n") if first == ord("-") else ord("-")))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _drop_empty_tokens(tokens: pointer[Tokens]) -> cython.void:
    count: Py_ssize_t = 0
    for i in range(tokens.count):
        end = tokens.bounds[i + 1]
        count += end > tokens.bounds[count]
        tokens.bounds[count] = end
    tokens.count = count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _shed_marks(tokens: pointer[Tokens], spare: pointer[uint32_t]) -> cython.void:
    """Split one ASCII punctuation mark off each longer word: its last, or else its first."""
    words = tokens.count
    memcpy(spare, tokens.bounds, (words + 1) * sizeof(uint32_t))
    count: Py_ssize_t = 0
    for i in range(words):
        start, last = spare[i], spare[i + 1] - 1
        tokens.bounds[count] = start
        count += 1
        if last > start and (_is_mark(tokens.text[last]) or _is_mark(tokens.text[start])):
            tokens.bounds[count] = last if _is_mark(tokens.text[last]) else start + 1
            count += 1
    tokens.bounds[count], tokens.count = spare[words], count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_mark(byte: uint8_t) -> cython.bint:
    is_letter: cython.bint = ord("a") <= byte | 0x20 <= ord("z")
    is_digit: cython.bint = ord("0") <= byte <= ord("9")
    return ord("!") <= byte <= ord("~") and not (is_letter or is_digit)
