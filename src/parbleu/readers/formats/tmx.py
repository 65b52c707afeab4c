"""TMX translation memories: a column for each language."""

from __future__ import annotations

from typing import Any

from parbleu.errors import Notify
from parbleu.readers.cells import Role
from parbleu.readers.files import File
from parbleu.readers.formats.bilingual import Bilingual, without_codes
from parbleu.readers.formats.safe_xml import elements, local_name
from parbleu.readers.table import Wanted

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


class Memory(Bilingual):
    typed = True  # a unit may have several translations into one language
    targets: list[str]

    def usual(self, role: Role) -> list[int]:
        if role == "source":
            return super().usual(role) if any(self.cells["source"]) else []
        return [self.names.index(self.targets[0])] if len(self.targets) == 1 else []


def open_tmx(file: File, wanted: Wanted, notify: Notify) -> Memory:
    ids: list[str] = []
    rows: list[dict[str, list[str]]] = []
    declared = ""
    for element in elements(file, "header", "tu"):
        if declared in ("", "*all*"):
            declared = _code(element.get("srclang", ""))
        if local_name(element) == "tu":
            ids.append(element.get("tuid") or str(len(ids) + 1))
            rows.append(_variants(element))
    languages = list(dict.fromkeys(language for row in rows for language in row))
    columns = {name: [_cell(row.get(name, [])) for row in rows] for name in languages}
    primaries = [name.partition("-")[0] for name in languages]
    aliases = {
        one: name
        for one, name in zip(primaries, languages, strict=True)
        if primaries.count(one) == 1
    }
    source = declared if declared in languages else aliases.get(declared.partition("-")[0], "")
    sources = [" ".join(row.get(source, [])) for row in rows]
    table = Memory(file, {"id": ids, "source": sources, **columns})
    table.aliases = aliases
    table.targets = [name for name in languages if name != source]
    return table


def _variants(unit: Any) -> dict[str, list[str]]:
    variants: dict[str, list[str]] = {}
    for variant in unit.iterfind("{*}tuv"):
        language = _code(variant.get(_LANG) or variant.get("lang", ""))
        variants.setdefault(language, []).append(without_codes(variant.find("{*}seg")))
    return variants


def _cell(texts: list[str]) -> Any:
    return texts if len(texts) > 1 else texts[0] if texts else None


def _code(language: str) -> str:
    code = language.strip().lower().replace("_", "-")
    return "id-id" if code == "id" else code  # Indonesian, beside the column of ids
