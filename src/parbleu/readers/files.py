"""A file's bytes, as text and as lines."""

from __future__ import annotations

import codecs
import os
import stat
import sys
from collections.abc import Iterator
from importlib import import_module
from itertools import chain
from typing import Any

from parbleu.core import utf8
from parbleu.core.packed import Lines, without_cr
from parbleu.errors import InputError
from parbleu.readers.specs import STDIN

BLOCK_BYTES = 1 << 18
_LARGE_BLOCK = 4  # blocks are this many times larger where rows make no Python objects
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}


class File:
    """An open file, pipe or standard input, read once and decompressed if its name says so.

    `encoding` was named for this file, and `common` for all the inputs.
    """

    def __init__(self, path: str, encoding: str | None = None, common: str | None = None) -> None:
        self.path = path
        self.name = "standard input" if path == STDIN else path
        self.encoding = encoding or common
        self._may_be_utf8 = bool(common and not encoding)
        self._first: bytes | None = None
        stem, self.extension = os.path.splitext(path.lower())
        self.stream = self._raw = _open(path)
        if self.extension in COMPRESSIONS:
            self.stream = import_module(COMPRESSIONS[self.extension]).open(self._raw)
            self.extension = os.path.splitext(stem)[1]
        self._size = _regular_size(self._raw)
        # Standard input and its kin go on from where they were, even if they are files.
        is_inherited = path == STDIN or path.startswith(("/dev/fd/", "/dev/stdin"))
        self.can_be_read_twice = bool(self._size) and not is_inherited
        self.fraction_read = 0.0 if self._size else None
        self.known_size = self._size  # or as much as has come out of a pipe or an archive
        self.takes_large_blocks, self._bytes_read = False, 0

    def close(self) -> None:
        if self.path != STDIN:
            self._raw.close()

    def seekable(self) -> Any:
        """The bytes as a seekable stream, for formats that keep their index at the end."""
        if self._size and self.stream is self._raw:
            self.stream.seek(0)
            return self.stream
        import io

        return io.BytesIO(b"".join(self.blocks()))

    def is_silent_for(self, seconds: float) -> bool:
        import select

        try:
            return not select.select([self._raw], [], [], seconds)[0]
        except (OSError, ValueError):  # Windows can wait only for sockets
            return False

    def first_block(self) -> bytes:
        """A look ahead: `blocks` still starts with it."""
        if self._first is None:
            self._first = self._next_block()
        return self._first

    def blocks(self) -> Iterator[bytes]:
        block, self._first = self.first_block(), None
        while block:
            yield block
            block = self._next_block()

    def _next_block(self) -> bytes:
        size = BLOCK_BYTES * (_LARGE_BLOCK if self.takes_large_blocks else 1)
        try:
            block = self._to_a_lines_end(size)
        except Exception as error:  # gzip alone raises OSError, EOFError and zlib.error
            raise InputError(
                f"{self.name} is damaged or cut short ({error}). Copy or write it again."
            ) from None
        self._bytes_read += len(block)
        self.known_size = max(self._size, self._bytes_read)
        if self._size:
            self.fraction_read = min(1.0, self._raw.tell() / self._size)
        return block

    def _to_a_lines_end(self, size: int) -> bytes:
        """In a regular file, it finds the line's end first, since joining bytes holds the GIL."""
        if not self.can_be_read_twice or self.stream is not self._raw:
            return bytes(self.stream.read(size) + self.stream.readline(size))
        start = self.stream.seek(size, os.SEEK_CUR) - size
        size += len(self.stream.readline(size))
        self.stream.seek(start)
        return bytes(self.stream.read(size))

    def text(self) -> str:
        """The whole file, with LF for CRLF."""
        text = self._decode(self._decoder(), b"".join(self.blocks()), 0, is_last=True)
        self._check_opening(text[:BLOCK_BYTES].encode(errors="replace"))
        text = text.removeprefix("\ufeff")
        return text.replace("\r\n", "\n") if "\r" in text else text

    def lines(self) -> Iterator[list[str]]:
        return map(Lines.to_pylist, self.packed_lines())

    def packed_lines(self) -> Iterator[Lines]:
        return (lines for _, lines in self.line_blocks())

    def line_blocks(self) -> Iterator[tuple[bytes, Lines]]:
        """Whole lines in UTF-8, each ended by LF. A CR inside a line becomes a space."""
        count = 0
        for block in self._whole_lines():
            if not (self.encoding or utf8.is_valid(block)):
                self._decode(self._decoder(), block, count, is_last=True)
            block = block if count else block.removeprefix(codecs.BOM_UTF8)
            if b"\r" in block:
                block = without_cr(block)
            if block:
                block += b"" if block.endswith(b"\n") else b"\n"
                lines = Lines(block)
                count += len(lines)
                yield block, lines

    def _whole_lines(self) -> Iterator[bytes]:
        unfinished: list[bytes] = []
        for index, block in enumerate(self._recoded() if self.encoding else self.blocks()):
            if index == 0:
                self._check_opening(block)
            if end := block.rfind(b"\n") + 1:
                yield b"".join([*filter(None, unfinished), block[:end]])
                unfinished = []
            unfinished.append(block[end:])
        yield b"".join(unfinished)

    def _recoded(self) -> Iterator[bytes]:
        decoder, count = self._decoder(), 0
        for block in chain(self.blocks(), [b""]):
            text = self._decode(decoder, block, count, is_last=not block)
            count += text.count("\n")
            yield text.encode(errors="surrogatepass")

    def _decoder(self) -> codecs.IncrementalDecoder:
        return codecs.getincrementaldecoder(self.encoding or "utf-8")()

    def _decode(
        self, decoder: codecs.IncrementalDecoder, block: bytes, lines_read: int, *, is_last: bool
    ) -> str:
        if self._may_be_utf8:
            self._refuse_utf8(block)
        state = decoder.getstate()
        try:
            return decoder.decode(block, final=is_last)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                decoder.setstate(state)
                decoder.errors = "replace"
                end = max(0, len(block) - len(error.object) + error.start)
                lines_read += decoder.decode(block[:end]).count("\n") if end else 0
            raise self._wrong_encoding(lines_read + 1) from None

    def _refuse_utf8(self, block: bytes) -> None:
        """Most encodings turn UTF-8 into nonsense without complaint."""
        try:
            text = codecs.getincrementaldecoder("utf-8")().decode(block)
        except UnicodeError:
            text = "\0"
        encoding = codecs.lookup(self.encoding or "utf-8").name
        is_wide = encoding.startswith(("utf-16", "utf-32"))
        if "\0" in text or encoding.startswith("utf-8"):
            self._may_be_utf8 = False
        elif "\n" in text if is_wide else not text.isascii():
            raise InputError(
                f"{self.name} is UTF-8, but -e {self.encoding} is for every file. Name the file "
                f"that needs it, as -e FILE={self.encoding}, or add -e {self.path}=utf-8"
            )

    def _check_opening(self, text: bytes) -> None:
        """Refuse two kinds of file that decode without complaint, yet into the wrong lines."""
        if self.encoding is None and b"\0" in text:
            beside_line_ends = max(text.count(b"\n\0"), text.count(b"\0\n"))
            if 0 < beside_line_ends == text.count(b"\n") or text.count(b"\0") > 0.4 * len(text):
                raise self._wrong_encoding(1)  # UTF-16 with no byte-order mark
        if b"\r" not in text:
            return
        first, _, rest = text.rstrip(b"\r\n").partition(b"\n")
        # A table's quoted cells may hold line feeds, but its header holds no CR.
        is_in_header = self.extension in (".csv", ".tsv") and b"\r" in first.rstrip(b"\r")
        if is_in_header or (not rest and first.count(b"\r") > (b"\n" in text)):
            raise InputError(
                f"{self.name} has CR (carriage return) as its only line end. "
                "Save it with LF or CRLF, or convert it with: tr '\\r' '\\n'"
            )

    def _wrong_encoding(self, line: int) -> InputError:
        return InputError(
            f"{self.name}, line {line}: this is not {self.encoding or 'UTF-8'} text. "
            f"Name its encoding with -e {self.path}=ENCODING, or -e ENCODING if all the files "
            "have it (such as utf-16, utf-16-le, gb18030 or cp1252)."
        )


def _open(path: str) -> Any:
    if path == STDIN:
        if sys.stdin is None:
            raise InputError("Standard input is closed. Name the system's file with -i.")
        return sys.stdin.buffer
    try:
        return open(path, "rb")
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Check the path.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _regular_size(stream: Any) -> int:
    try:
        status = os.fstat(stream.fileno())
    except OSError:
        return 0
    return status.st_size if stat.S_ISREG(status.st_mode) else 0
