"""A tokenizer as data: a table with the part that each character plays."""

import sys
from collections.abc import Callable
from typing import Any

import cython
from cython import Py_ssize_t, pointer
from cython.cimports.parbleu.core import layout
from cython.cimports.parbleu.core.layout import Character, PyUnicode_READ, Span
from cython.cimports.parbleu.core.memory import Buffer

_DESCRIBED = 2**31  # keeps an entry that has no other bit from being zero
_ROLES = {
    "space": layout.PLAIN,
    "word": layout.PLAIN | layout.JOINS,
    "alone": layout.PLAIN | layout.ALONE,
    "mark": layout.PLAIN | layout.ALONE | layout.MARK,
    "digit": layout.JOINS | layout.DIGIT,
    "dash": layout.JOINS | layout.DASH,
}
_SCRIPTS = {
    None: 0,
    "spaced": layout.LETTER,
    "chinese": layout.LETTER | layout.CHINESE,
    "other unspaced": layout.LETTER | layout.OTHER_UNSPACED,
}


@cython.final
@cython.cclass
class Alphabet:
    """Fills its table as characters turn up, by asking `describe`. Threads can share one.

    `describe` gives a `tokenizers.characters.Description`. Text that the table cannot
    handle goes through `normalize` and then `prepare`. A tokenizer that strips an end of the text
    has no space there, so a mark at that end stays with its number. `sheds_marks` is chrF's rule
    for words. With `drops_characters`, some add nothing to their token, and empty tokens go.
    """

    def __init__(
        self,
        describe: Callable[[str], Any],
        normalize: Callable[[str], str],
        prepare: Callable[[str], str],
        *,
        folds_case: bool,
        strips_start: bool = False,
        strips_end: bool = False,
        sheds_marks: bool = False,
        drops_characters: bool = False,
    ) -> None:
        self.table_memory = Buffer()
        table = self.table_memory.zeros(sys.maxunicode + 1, cython.sizeof(Character))
        self.table = cython.cast(pointer[Character], table)
        self.describe, self.normalize, self.prepare = describe, normalize, prepare
        self.folds_case, self.strips_start, self.strips_end = folds_case, strips_start, strips_end
        self.sheds_marks, self.drops_characters = sheds_marks, drops_characters

    def learn(self, code: cython.Py_UCS4) -> cython.int:
        about = self.describe(chr(code))
        utf8 = b"" if about.role == "space" else about.folded.encode("utf-8", "surrogatepass")
        entry = _ROLES[about.role] | _SCRIPTS[about.script]
        if about.opens_markup:
            entry = (entry | layout.MARKUP) & ~layout.PLAIN
        if chr(code) in "\0\n":  # one of these follows each segment, and ends the inner loop
            entry = (entry | _DESCRIBED) & ~layout.PLAIN
        entry |= layout.RARE * about.rare
        entry |= layout.PIVOT * about.is_pivot
        entry |= about.traits << layout.TRAIT_SHIFT
        entry |= layout.ATTACHES * about.attaches
        entry |= len(utf8) << layout.WIDTH_SHIFT
        entry |= int.from_bytes(utf8.ljust(4, b"\0"), sys.byteorder) << layout.UTF8_SHIFT
        self.table[cython.cast(cython.size_t, code)] = entry
        return 0

    def note_script(self, span: Span) -> cython.int:
        """A segment is unspaced if a fifth of its letters are; Chinese if nine in ten of those."""
        letters: Py_ssize_t = 0
        chinese: Py_ssize_t = 0
        others: Py_ssize_t = 0
        spaces: Py_ssize_t = 0
        for i in range(span.length):
            code = PyUnicode_READ(span.form, span.data, i)
            letters += self.table[code] & layout.LETTER != 0
            chinese += self.table[code] & layout.CHINESE != 0
            others += self.table[code] & layout.OTHER_UNSPACED != 0
            spaces += code == ord(" ")
        if 5 * (chinese + others) < letters:
            return 0
        is_spaced_out: cython.bint = 4 * spaces >= letters + 2
        notes = layout.IS_CHINESE if chinese > 9 * others else layout.IS_OTHER_UNSPACED
        return notes | layout.IS_SPACED_OUT * is_spaced_out
