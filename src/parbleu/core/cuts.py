"""Segments whose tokens are known: words or ids as given, or text that was cut ahead of time."""

from collections.abc import Sequence
from operator import index
from typing import Any

import cython
from cython import Py_ssize_t, cast, pointer, sizeof
from cython.cimports.cpython.bytes import PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cython.cimports.cpython.unicode import PyUnicode_DATA
from cython.cimports.libc.stdint import int64_t, uint8_t, uint32_t
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.parbleu.core import layout
from cython.cimports.parbleu.core.alphabet import Alphabet
from cython.cimports.parbleu.core.layout import Tokens, const_int64
from cython.cimports.parbleu.core.memory import Buffer
from cython.cimports.parbleu.core.scanner import Scanner, span_of
from cython.cimports.parbleu.core.screen import Screen

from parbleu.errors import InputError

MAX_SEGMENT = 100_000_000  # characters or tokens; keeps every offset within 32 bits
_max_segment = cython.declare(Py_ssize_t, MAX_SEGMENT)


def too_long(what: str) -> InputError:
    return InputError(
        f"{what} is longer than the limit of {MAX_SEGMENT:,} characters or tokens. "
        "Split it into shorter segments."
    )


@cython.final
@cython.no_gc  # it holds only its memory and a string, so it is in no cycle
@cython.cclass
class Cut:
    """One segment's tokens, immutable. `kind` is what they came from: text, words or ids."""

    def __init__(self) -> None:
        """An empty segment. A Cutter makes the others."""
        self.memory: object = None
        self.tokens = Tokens(text=cython.NULL, bounds=cython.NULL, count=0, notes=0)
        self.kind, self.blank = "text", True

    def __len__(self) -> int:
        return self.tokens.count

    def tolist(self) -> list[Any]:
        text, bounds = self.tokens.text, self.tokens.bounds
        if self.kind == "ids":
            return memoryview(text[: bounds[self.tokens.count]]).cast("q").tolist()
        words = []
        for i in range(self.tokens.count):
            word: bytes = text[bounds[i] : bounds[i + 1]]
            words.append(word.decode("utf-8", "surrogatepass"))
        return words


def keep(tokens: pointer[Tokens], kind: str) -> Cut:
    """Copy tokens out of scratch memory."""
    memory = PyBytes_FromStringAndSize(cython.NULL, _size_of(tokens))
    return _cut(_copy(tokens, PyBytes_AS_STRING(memory)), memory, kind)


@cython.final
@cython.cclass
class Shelf:
    """The same for many segments, without the GIL. Put them all before asking for a Cut."""

    def __init__(self) -> None:
        self.memory, self.size = Buffer(), 0

    def put(self, tokens: pointer[Tokens]) -> Py_ssize_t:
        """Their place."""
        place, size = self.size, _size_of(tokens)
        _copy(tokens, cast(cython.p_char, self.memory.reserve(place + size, 1)) + place)
        self.size += size + 7 & ~7  # which aligns the next
        return place

    def cut_at(self, place: Py_ssize_t, kind: str) -> Cut:
        return _cut(cast(cython.p_char, self.memory.data) + place, self.memory, kind)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _size_of(tokens: pointer[Tokens]) -> cython.size_t:
    bounds_size = (tokens.count + 1) * sizeof(uint32_t)
    return sizeof(Tokens) + bounds_size + tokens.bounds[tokens.count] + layout.SLACK


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _copy(tokens: pointer[Tokens], start: cython.p_char) -> cython.p_char:
    """The struct, the bounds and the text, in a row. The block may move afterwards."""
    bounds_size, text_size = (tokens.count + 1) * sizeof(uint32_t), tokens.bounds[tokens.count]
    memcpy(start, tokens, sizeof(Tokens))
    memcpy(start + sizeof(Tokens), tokens.bounds, bounds_size)
    memcpy(start + sizeof(Tokens) + bounds_size, tokens.text, text_size)
    memset(start + sizeof(Tokens) + bounds_size + text_size, 0, layout.SLACK)
    return start


@cython.cfunc
def _cut(copy: cython.p_char, memory: object, kind: str) -> Cut:
    cut: Cut = Cut.__new__(Cut)
    tokens = cython.address(cut.tokens)
    memcpy(tokens, copy, sizeof(Tokens))
    tokens.bounds = cast(pointer[uint32_t], copy + sizeof(Tokens))
    tokens.text = cast(pointer[uint8_t], tokens.bounds + tokens.count + 1)
    cut.memory, cut.kind = memory, kind
    cut.blank = tokens.notes & layout.IS_BLANK != 0 if kind == "text" else not tokens.count
    return cut


@cython.final
@cython.cclass
class Cutter:
    """Makes Cuts. `words` is an alphabet that splits nothing: it folds and normalizes a token."""

    def __init__(
        self,
        text: Alphabet,
        words: Alphabet,
        screen: Screen | None = None,
        pad_ids: Sequence[int] = (),
        eos_ids: Sequence[int] = (),
        drops_negatives: bool = False,
    ) -> None:
        self.text_scanner, self.word_scanner = Scanner([text], screen), Scanner([words])
        self.folds_case, self.drops_negatives = words.folds_case, drops_negatives
        self.text_memory, self.bound_memory = Buffer(), Buffer()
        self.id_memory, self.special_memory = Buffer(), Buffer()
        self.pads, self.specials = len(pad_ids), len(pad_ids) + len(eos_ids)
        special = cast(
            pointer[int64_t], self.special_memory.reserve(self.specials, sizeof(int64_t))
        )
        for i, value in enumerate((*pad_ids, *eos_ids)):
            special[i] = value

    def text(self, text: str) -> Cut:
        if len(text) > _max_segment:
            raise too_long("A segment")
        span = span_of(text)
        cut = keep(self.text_scanner.scan(cython.address(span)), "text")
        cut.blank = not text or text.isspace()
        return cut

    def tokens(self, tokens: Any) -> Cut:
        """Raises TypeError unless the tokens are all strings or all 64-bit integers.

        A list is read in place, with its bounds checked, so shortening it meanwhile only raises.
        """
        items: list[Any] = tokens if type(tokens) is list else list(tokens)
        if len(items) > _max_segment:
            raise too_long("A segment")
        if not items or isinstance(items[0], str):
            return self._words(items)
        length = len(items)
        ids = cast(pointer[int64_t], self.id_memory.reserve(length, sizeof(int64_t)))
        try:
            for i in range(length):
                ids[i] = index(items[i]) if type(items[i]) is not int else items[i]
        except OverflowError as error:
            raise TypeError(error) from None
        return self._ids(ids, length)

    def text_as(self, text: str, tokens: object) -> Cut:
        """What an outside tokenizer made of `text`, with the notes that only a scan can take."""
        if len(text) > _max_segment:
            raise too_long("A segment")
        cut = self.text(tokens) if isinstance(tokens, str) else self.tokens(tokens)
        span = span_of(text)
        cut.tokens.notes = self.text_scanner.scan(cython.address(span)).notes
        cut.kind, cut.blank = "text", not text or text.isspace()
        return cut

    @cython.boundscheck(False)
    def matrix(self, ids: const_int64[:, ::1]) -> list[Cut]:
        """A Cut for each row."""
        if ids.shape[1] > _max_segment:
            raise too_long("A segment")
        cuts = []
        for i in range(ids.shape[0]):
            cuts.append(self._ids(cython.address(ids[i, 0]), ids.shape[1]))
        return cuts

    def _words(self, words: list[Any]) -> Cut:
        bounds = cast(
            pointer[uint32_t], self.bound_memory.reserve(len(words) + 1, sizeof(uint32_t))
        )
        tokens = Tokens(text=cython.NULL, bounds=bounds, count=len(words), notes=0)
        characters: Py_ssize_t = 0
        end: cython.size_t = 0
        for i in range(tokens.count):
            word = words[i]
            if not isinstance(word, str):
                raise TypeError(word)
            size: Py_ssize_t = len(cast(str, word))
            characters += size
            if characters > _max_segment:
                raise too_long("A segment")
            data: cython.p_const_void = PyUnicode_DATA(word)
            if size > 2 and (i == 0 or i == tokens.count - 1) and _may_be_a_tag(word):
                tokens.notes |= layout.FIRST_CLUE
            if self.folds_case or not layout.PyUnicode_IS_ASCII(word):
                span = span_of(cast(str, word))
                scanned = self.word_scanner.scan(cython.address(span))
                data, size = scanned.text, scanned.bounds[scanned.count]
                tokens.notes |= scanned.notes & layout.WAS_NORMALIZED
            if end + size >= self.text_memory.capacity:
                self.text_memory.reserve(end + size, 1)
            memcpy(cast(pointer[uint8_t], self.text_memory.data) + end, data, size)
            bounds[i] = end
            end += size
        bounds[tokens.count] = end
        tokens.text = cast(pointer[uint8_t], self.text_memory.reserve(end, 1))
        return keep(cython.address(tokens), "words")

    def _ids(self, ids: pointer[const_int64], length: Py_ssize_t) -> Cut:
        signs: int64_t = 0
        for i in range(length if self.drops_negatives else 0):
            signs |= ids[i]
        if self.specials or signs < 0:
            length = self._drop_specials(ids, length)
            ids = cast(pointer[int64_t], self.text_memory.data)
        bounds = cast(pointer[uint32_t], self.bound_memory.reserve(length + 1, sizeof(uint32_t)))
        for i in range(length + 1):
            bounds[i] = i * sizeof(int64_t)
        tokens = Tokens(text=cast(pointer[uint8_t], ids), bounds=bounds, count=length, notes=0)
        return keep(cython.address(tokens), "ids")

    def _drop_specials(self, ids: pointer[const_int64], length: Py_ssize_t) -> Py_ssize_t:
        """Drop padding, and stop at the first end token.

        An id that is named as both is padding before the first word, and the end after it.
        """
        kept = cast(pointer[int64_t], self.text_memory.reserve(length, sizeof(int64_t)))
        special = cast(pointer[int64_t], self.special_memory.data)
        pad_count, end_count = self.pads, self.specials - self.pads
        count: Py_ssize_t = 0
        for i in range(length):
            pads = _among(ids[i], special, pad_count) or (self.drops_negatives and ids[i] < 0)
            ends = _among(ids[i], special + pad_count, end_count)
            if ends and (count or not pads):
                break
            kept[count] = ids[i]
            count += not pads
        return count


@cython.cfunc
@cython.exceptval(check=False)
def _among(value: int64_t, values: pointer[int64_t], count: Py_ssize_t) -> cython.bint:
    found: cython.bint = False
    for i in range(count):
        found |= values[i] == value
    return found


@cython.cfunc
def _may_be_a_tag(word: str) -> cython.bint:
    return word[0] in "<[_>" or (len(word) > 4 and (word[2] == "_" or word[3] == "_"))
