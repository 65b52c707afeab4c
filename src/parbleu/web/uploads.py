"""A request's files, on disk for as long as it lasts. The only paths that are read are these."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Sequence
from contextlib import closing, suppress

from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import BadRequest

from parbleu.errors import require
from parbleu.jobs.preview import input_spec
from parbleu.readers.files import COMPRESSIONS, File
from parbleu.readers.formats.detection import is_workbook
from parbleu.readers.specs import has_placeholders, split_spec
from parbleu.web.rewording import PageError

MAX_MEGABYTES = 100  # of all of a request's files, once they are unpacked
MAX_FILES = 100
# What a path, a pattern, FILE:COLUMN or FILE=ENCODING would give a meaning to.
_NOT_IN_NAMES = re.compile(r'[\0-\x1f/\\:：*?\[\]{}=<>|"\x7f]|^\.|[. ]$')
_NAME_BYTES = 150


class Uploads:
    def __init__(self, parent: str) -> None:
        self.folder = tempfile.mkdtemp(dir=parent)
        self.paths: list[str] = []

    @property
    def names(self) -> list[str]:
        return list(map(os.path.basename, self.paths))

    def save(self, files: Sequence[FileStorage]) -> None:
        for file in files:
            name = _harmless(file.filename or "")
            while os.path.exists(path := os.path.join(self.folder, name)):
                name = f"_{name}"
            file.save(path)
            self.paths.append(path)

    def refuse_if_too_large(self) -> None:
        room = MAX_MEGABYTES << 20
        for path in self.paths:
            room -= _unpacked_size(path, room)
            if room < 0:
                raise PageError("error.too_large", limit=MAX_MEGABYTES)

    def spec(self, number: int, sheet: str = "", column: str = "") -> str:
        """A sheet or column must not turn the spec into a pattern or, by .., another path."""
        spec = input_spec(self.paths[number], sheet, column)
        if has_placeholders(spec) or split_spec(spec)[0] != self.paths[number]:
            raise BadRequest("That is not the name of a column.")
        return spec

    def without_folder(self, message: str) -> str:
        return message.replace(os.path.join(self.folder, ""), "")

    def named_in(self, message: str) -> int | None:
        """The file that a message names first."""
        names = self.names
        longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        match = re.search(rf"(?<!\S)({longest_first})(?=[ :,]|\.?$)", message) if names else None
        return names.index(match[1]) if match else None

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _harmless(name: str) -> str:
    """A name that is safe as a file's. A long one keeps its end, since that gives the format."""
    end = name.encode(errors="replace")[-_NAME_BYTES:].decode(errors="ignore")
    return _NOT_IN_NAMES.sub("_", end) or "_"


def _unpacked_size(path: str, limit: int) -> int:
    """It stops counting once past the limit. Damage is left for the reader to report."""
    size = os.path.getsize(path)
    if path.lower().endswith(tuple(COMPRESSIONS)):
        size = 0
        with closing(File(path)) as file:
            for block in file.blocks():
                if (size := size + len(block)) > limit:
                    return size
    with closing(File(path)) as file, suppress(zipfile.BadZipFile, OSError, ValueError):
        if is_workbook(path):
            return sum(part.file_size for part in zipfile.ZipFile(file.seekable()).infolist())
        if file.first_block().startswith(b"PAR1"):
            parts = require("pyarrow.parquet", extra="tables").read_metadata(file.seekable())
            return sum(parts.row_group(n).total_byte_size for n in range(parts.num_row_groups))
    return size
