"""The formulas of an .xlsx sheet that have no value, which calamine reads as blank or 0."""

from __future__ import annotations

import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import Any

_BLOCK_BYTES = 1 << 20


def uncalculated(stream: Any, sheet: str) -> Iterator[tuple[int, int, str]]:
    """Each one's row and column, from 0, and its text with the = in front."""
    if not zipfile.is_zipfile(stream):
        return
    archive = zipfile.ZipFile(stream)
    if "xl/workbook.xml" not in archive.namelist():
        return
    book = archive.read("xl/workbook.xml")
    # Libraries that cannot calculate ask for this, and spreadsheets drop it when they have.
    if not re.search(rb'fullCalcOnLoad="(1|true)"', book):
        return
    from lxml import etree

    path = _path_of(sheet, book, archive.read("xl/_rels/workbook.xml.rels"))
    if not _has_formulas(archive.open(path)):
        return
    for _, row in etree.iterparse(archive.open(path), tag="{*}row", resolve_entities=False):
        for formula in row.iter("{*}f"):
            cell = formula.getparent()
            place = re.fullmatch(r"([A-Z]{1,3})(\d{1,7})", cell.get("r", ""))
            if place and cell.findtext("{*}v") in (None, "", "0"):
                column = sum(26**n * (ord(one) - 64) for n, one in enumerate(place[1][::-1]))
                yield int(place[2]) - 1, column - 1, "=" + (formula.text or "")
        row.clear()


def is_really_text(formula: str) -> bool:
    """A formula that is meant as one names a cell or calls a function."""
    return not re.search(r"\b[A-Z]{1,3}\$?\d+\b|\b[A-Z][A-Z\d.]+\(", formula)


def _path_of(sheet: str, book: bytes, links: bytes) -> str:
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False)
    entry = next(
        one for one in etree.XML(book, parser).iter("{*}sheet") if one.get("name") == sheet
    )
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    target = next(one.get("Target") for one in etree.XML(links, parser) if one.get("Id") == link)
    return str(posixpath.join("/xl", target).lstrip("/"))


def _has_formulas(part: Any) -> bool:
    tail = b""
    while block := part.read(_BLOCK_BYTES):
        if b"</f>" in tail + block or b":f>" in block:
            return True
        tail = block[-3:]
    return False
