"""Subtitles, through pysubs2: a row for each cue, named by the time at which it starts."""

from __future__ import annotations

import html
import re
from bisect import bisect_left
from typing import Any

from parbleu.errors import InputError, Notify, require
from parbleu.readers.cells import Role
from parbleu.readers.files import File
from parbleu.readers.table import ParsedTable, Table, Wanted, numbered_repeats

pysubs2 = require("pysubs2", extra="translators")

_SAME_TIME_MS = 50  # formats round times differently, to as little as a frame
_LAST_CUE = "\n\n0\n99:59:59,000 --> 99:59:59,999\n"


class Subtitles(ParsedTable):
    unit = "cue"
    own_ids = "cue"

    def __init__(self, file: File, cues: list[Any]) -> None:
        cues = sorted((cue for cue in cues if cue.is_text), key=lambda cue: cue.start)
        if not cues:
            raise InputError(f"{file.name} has no cues. If it is plain text, name it *.txt.")
        self.spans = [(cue.start, cue.end) for cue in cues]
        ids = numbered_repeats(pysubs2.time.ms_to_str(cue.start, fractions=True) for cue in cues)
        texts = [" ".join(html.unescape(cue.plaintext).split()) for cue in cues]
        super().__init__(file, {"id": ids, "": texts})

    def usual(self, role: Role) -> list[int]:
        return [1]

    def adopt_ids(self, first: Table) -> None:
        """Cues are the same if they start together, or if all of them merely moved a little."""
        assert isinstance(first, Subtitles)
        if len(self.spans) == len(first.spans) and all(map(_overlap, self.spans, first.spans)):
            self.cells["id"] = first.cells["id"]
            return
        starts, free = [start for start, _ in first.spans], 0
        for row, (start, _) in enumerate(self.spans):
            near = bisect_left(starts, start - _SAME_TIME_MS, lo=free)
            if near < len(starts) and starts[near] <= start + _SAME_TIME_MS:
                self.cells["id"][row], free = first.cells["id"][near], near + 1


def _overlap(one: tuple[int, int], other: tuple[int, int]) -> bool:
    """For at least half of the longer one."""
    shared = min(one[1], other[1]) - max(one[0], other[0])
    return 2 * shared >= max(one[1] - one[0], other[1] - other[0])


def _cues(file: File, text: str, form: str, start: str = "", **options: Any) -> list[Any]:
    """pysubs2 passes over what it cannot parse, so the cues are counted by how they `start`."""
    try:
        cues = list(pysubs2.SSAFile.from_string(text, format_=form, **options))
    except Exception as error:  # it has no one type for bad input
        raise _malformed(file, f"{type(error).__name__}: {error}") from None
    if start and (expected := len(re.findall(start, text))) != len(cues):
        raise _malformed(file, f"the times of {abs(expected - len(cues))} cues are unclear")
    return cues


def _malformed(file: File, cause: str) -> InputError:
    return InputError(
        f"{file.name} cannot be read as subtitles ({cause}). "
        "Save it again as SRT, from a subtitle editor."
    )


def open_srt(file: File, wanted: Wanted, notify: Notify) -> Subtitles:
    # A number that ends a cue is taken for that of the next, so the last gets one to follow it.
    cues = _cues(file, file.text() + _LAST_CUE, "srt", r"(?m)^[\d:,. ]+-+>")
    return Subtitles(file, cues[:-1])


def open_sbv(file: File, wanted: Wanted, notify: Notify) -> Subtitles:
    """YouTube's format, which is SRT without the numbers."""
    timing = r"(?m)^(?=[\d:.]{9,},[\d:.]{9,}\s*$)"
    return Subtitles(file, _cues(file, re.sub(timing, "0\n", file.text()) + _LAST_CUE, "srt")[:-1])


def open_vtt(file: File, wanted: Wanted, notify: Notify) -> Subtitles:
    # pysubs2 would read notes, styles, the names of cues and the times of words as text.
    cues = re.findall(r"(?m)^(.*-->.*\n?(?:(?!.*-->).+\n?)*)", file.text())
    text = re.sub(r"<[\d:.]+>|<rt>.*?</rt>", "", "".join(f"0\n{cue}\n\n" for cue in cues))
    return Subtitles(file, _cues(file, text + _LAST_CUE.replace(",", "."), "vtt", "-->")[:-1])


def open_ass(file: File, wanted: Wanted, notify: Notify) -> Subtitles:
    text = file.text()
    return Subtitles(file, _cues(file, text, "ssa" if "[V4 Styles]" in text else "ass"))


def open_microdvd(file: File, wanted: Wanted, notify: Notify) -> Subtitles:
    text = file.text()
    fps = None if re.match(r"\s*(\{[01]\}){2}[\d.]+\s", text) else 25  # a first cue may give it
    return Subtitles(file, _cues(file, text, "microdvd", fps=fps, strict_fps_inference=False))


def open_ttml(file: File, wanted: Wanted, notify: Notify) -> Subtitles:
    return Subtitles(file, _cues(file, file.text(), "ttml", r"<(?:\w+:)?p\s"))
