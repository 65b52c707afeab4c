"""XLIFF 1.2 and 2, and the dialects of Trados, memoQ, Phrase and Wordfast."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from parbleu.errors import Notify
from parbleu.readers.files import File
from parbleu.readers.formats.bilingual import Bilingual, Unit, of_units, without_codes
from parbleu.readers.formats.safe_xml import elements
from parbleu.readers.table import Wanted

_UNTRANSLATED = ("new", "needs-translation")  # the target is then a copy of the source


def open_xliff(file: File, wanted: Wanted, notify: Notify) -> Bilingual:
    found: list[tuple[str, Unit]] = []
    for element in elements(file, "trans-unit", "unit"):
        around = [element, *element.iterancestors()]
        if next(filter(None, (one.get("translate") for one in around)), None) == "no":
            continue
        document = next(filter(None, (one.get("original") for one in around)), "")
        segments = [one for one in _segments(element) if one.source or one.target]
        name = element.get("id") or element.get("resname", "")
        for number, segment in enumerate(segments, 1):
            found.append(
                (document, segment._replace(id=f"{name}/{number}" if number > 1 else name))
            )
    if len({document for document, _ in found}) > 1:  # ids start again in each
        found = [(document, one._replace(id=f"{document}:{one.id}")) for document, one in found]
    return of_units(file, [unit for _, unit in found])


def _segments(unit: Any) -> Iterator[Unit]:
    for part in unit.findall("{*}segment") or [unit]:  # version 2 has segments, and 1.2 marks
        target = part.find("{*}target")
        is_draft = target is not None and target.get("state") in _UNTRANSLATED
        sources, targets = _marked(part.find("{*}seg-source")), _marked(target)
        text = without_codes(target)
        if targets or (sources and not text):
            for mark in sources | targets:
                yield Unit("", sources.get(mark, ""), targets.get(mark, ""), is_draft)
        else:
            yield Unit("", without_codes(part.find("{*}source")), text, is_draft)


def _marked(element: Any) -> dict[str, str]:
    marks = () if element is None else element.iter("{*}mrk")
    return {mark.get("mid"): without_codes(mark) for mark in marks if mark.get("mtype") == "seg"}
