"""What the files of translation tools share: units with a source, a target and inline codes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from parbleu.errors import InputError
from parbleu.readers.cells import Role
from parbleu.readers.files import File
from parbleu.readers.formats.safe_xml import local_name
from parbleu.readers.table import ParsedTable, Table, numbered_repeats

_PAIRED_CODES = ("bpt", "ept", "it", "ut", "bx", "ex", "sc", "ec", "sm", "em")
_PLACEHOLDERS = ("ph", "x")  # such as a line break or a variable, which parts the words around it


class Unit(NamedTuple):
    id: str
    source: str
    target: str
    is_draft: bool = False


class Bilingual(ParsedTable):
    """Has the columns `id` and `source`. A `final` target is neither blank nor a draft."""

    unit = "unit"
    own_ids = "unit"
    has_gaps = True
    aliases: Mapping[str, str] = {}

    def __init__(self, file: File, columns: Mapping[str, list[Any]]) -> None:
        if not columns["id"]:
            raise InputError(
                f"{file.name} has no text to translate. If it is plain text, name it *.txt."
            )
        super().__init__(file, {**columns, "id": numbered_repeats(columns["id"])})

    def find(self, name: str) -> int | None:
        return super().find(self.aliases.get(name.lower(), name))

    def usual(self, role: Role) -> list[int]:
        if role == "source":
            return [self.names.index("source")]
        if not any(self.cells["target"]):
            raise InputError(
                f"{self.file.name} has no translations. "
                f"For the text that it does have, name it as {self.file.path}:source"
            )
        has_drafts = self.cells["final"] != self.cells["target"]
        return [self.names.index("final" if role == "reference" and has_drafts else "target")]

    def adopt_ids(self, first: Table) -> None:
        """Each tool numbers units its own way, so sources count if they pair up better than ids."""
        assert isinstance(first, Bilingual)
        ours, theirs = (
            [" ".join(source.split()) for source in table.cells["source"]]
            for table in (self, first)
        )
        if not any(ours) or not any(theirs):
            return
        sources = dict(zip(first.cells["id"], theirs, strict=True))
        agreeing = sum(map(str.__eq__, ours, (sources.get(one, "") for one in self.cells["id"])))
        ids = dict(zip(numbered_repeats(theirs), first.cells["id"], strict=True))
        by_source = numbered_repeats(ours)
        if sum(map(ids.__contains__, by_source)) > agreeing:
            self.cells["id"] = [ids.get(source, source) for source in by_source]
        elif not agreeing:
            raise InputError(
                f"{self.file.name} and {first.file.name} have no source text in common: they start "
                f"with {ours[0][:40]!r} and {theirs[0][:40]!r}. Check that they translate the same "
                "text, from the same language. If so, add --by-position."
            )


def of_units(file: File, units: Sequence[Unit]) -> Bilingual:
    return Bilingual(
        file,
        {
            "id": [unit.id for unit in units],
            "source": [unit.source for unit in units],
            "target": [unit.target for unit in units],
            "final": [
                unit.target if unit.target.strip() and not unit.is_draft else None for unit in units
            ],
        },
    )


def without_codes(element: Any) -> str:
    """What a reader of the document would see of a segment in TMX or XLIFF."""
    return "" if element is None else " ".join("".join(_pieces(element)).split())


def _pieces(element: Any) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        name = local_name(child)
        if name in _PLACEHOLDERS or name == "cp":  # cp is a control character
            yield " "
        elif name not in _PAIRED_CODES and not _is_deleted(child):
            yield from _pieces(child)
        yield child.tail or ""


def _is_deleted(mark: Any) -> bool:
    """A tracked change, as Trados and memoQ keep it."""
    tracked = (value for name, value in mark.items() if name.endswith("tctype"))
    return bool(mark.get("mtype") == "x-sdl-deleted" or "del" in tracked)
