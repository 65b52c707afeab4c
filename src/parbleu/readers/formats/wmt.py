"""WMT XML and mteval's SGML and XML: a column for each reference, system and attribute."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from parbleu.errors import InputError, Notify
from parbleu.readers.cells import Role
from parbleu.readers.files import File
from parbleu.readers.formats.safe_xml import elements, local_name
from parbleu.readers.table import Block, Table, Wanted, in_blocks

_ROLES: dict[str, Role] = {
    "src": "source",
    "srcset": "source",
    "ref": "reference",
    "refset": "reference",
    "hyp": "system",
    "tstset": "system",
}
_TAG = re.compile(r"<(/?)(srcset|refset|tstset|doc|seg)(\s[^<>]*)?>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")


class Passage(NamedTuple):
    """Segments of one document by one author."""

    role: Role
    author: str | None  # the translator or the system
    document: Mapping[str, str]  # its attributes, with "docid"
    ids: list[str]
    texts: list[Any]


class Document(NamedTuple):
    attributes: Mapping[str, str]
    ids: dict[str, Any]  # its keys are the segments of all authors, in order
    columns: dict[str, dict[str, str | None]]


class Markup(Table):
    unit = "segment"
    own_ids = "segment"
    has_gaps = True

    def __init__(self, file: File, parts: Iterator[Passage]) -> None:
        self._roles: dict[str, Role] = {}
        self._documents: dict[tuple[str, str], Document] = {}  # by collection and id
        self._attributes: dict[str, None] = {}
        for part in parts:
            self._add(part, file)
        if not self._roles:
            raise InputError(
                f"{file.name} has no segments. WMT XML and mteval files keep them as <seg> "
                "elements inside <doc>; save other data as text, CSV or JSON Lines."
            )
        for document in self._documents.values():
            _sort_by_number(document.ids)
        super().__init__(file, list(dict.fromkeys(["id", *self._roles, *self._attributes])))

    def _add(self, part: Passage, file: File) -> None:
        role, author, attributes, ids, texts = part
        name = {
            "source": "src",
            "reference": f"ref:{author}" if author not in (None, "", "ref") else "ref",
            "system": author or "hyp",
        }[role]
        docid = attributes["docid"]
        place = attributes.get("collection", ""), docid
        if place not in self._documents:
            self._documents[place] = Document(attributes, {}, {})
            self._attributes |= dict.fromkeys(attributes)
        document = self._documents[place]
        column, added = document.columns.setdefault(name, {}), dict(zip(ids, texts, strict=True))
        is_repeated = len(added) < len(ids) or not column.keys().isdisjoint(added)
        if is_repeated or self._roles.setdefault(name, role) != role:
            twice = next((one for one, n in Counter([*column, *ids]).items() if n > 1), ids[0])
            raise InputError(
                f"{file.name}: {name} has the segment {docid}:{twice} twice. Remove one."
            )
        column |= added
        document.ids.update(added)

    def find(self, name: str) -> int | None:
        found = super().find(name)
        return super().find(f"ref:{name}") if found is None else found

    def usual(self, role: Role) -> list[int]:
        return [i for i, name in enumerate(self.names) if self._roles.get(name) == role]

    def read(self, columns: Sequence[int]) -> Iterator[Block]:
        return in_blocks([self._cells(self.names[column]) for column in columns], [self.file])

    def _cells(self, name: str) -> list[str | None]:
        cells: list[str | None] = []
        uses = Counter(docid for _, docid in self._documents)
        for (collection, docid), document in self._documents.items():
            if name == "id":
                prefix = f"{collection}/{docid}:" if uses[docid] > 1 else f"{docid}:"
                cells += map(prefix.__add__, document.ids)
            elif name in self._roles:
                cells += map(document.columns.get(name, {}).get, document.ids)
            else:
                cells += [document.attributes.get(name)] * len(document.ids)
        return cells


def open_xml(file: File, wanted: Wanted, notify: Notify) -> Markup:
    return Markup(file, _xml_parts(file))


def open_sgml(file: File, wanted: Wanted, notify: Notify) -> Markup:
    return Markup(file, _sgml_parts(file))


def _sort_by_number(ids: dict[str, Any]) -> None:
    """The text files that WMT's tools make of a document have its segments in this order."""
    if all(map(str.isdecimal, ids)) and (ordered := sorted(ids, key=float)) != list(ids):
        ids.clear()
        ids.update(dict.fromkeys(ordered))


def _xml_parts(file: File) -> Iterator[Passage]:
    for doc in elements(file, "doc", "DOC"):
        document = {"docid": doc.get("id", ""), **doc.attrib}
        for collection in doc.iterancestors("{*}collection"):
            document["collection"] = collection.get("id", "")
        if suite := doc.get("testsuite"):
            document["docid"] = f"{suite}/{document['docid']}"
        for part in [*doc, doc.getparent()]:  # WMT's parts are inside a document, mteval's around
            tag = "" if part is None else local_name(part)
            role = _ROLES.get(tag)
            if role is None or (suite and role == "reference"):  # WMT scores no test suite
                continue
            names = ("translator", "system", "refid", "sysid")
            author = next(filter(None, [*map(part.get, names), doc.get("sysid")]), None)
            segs = list((doc if tag.endswith("set") else part).iter("{*}seg"))
            ids = [(seg.get("id") or str(number)).strip() for number, seg in enumerate(segs, 1)]
            texts = [
                ("".join(seg.itertext()) if len(seg) else seg.text or "").strip() for seg in segs
            ]
            if tag == "ref" and not all(texts):  # WMT leaves a segment empty if it is untranslated
                texts = [text or None for text in texts]
            if segs:
                yield Passage(role, author, document, ids, texts)


def _sgml_parts(file: File) -> Iterator[Passage]:
    """These files hold bare & and < in their text, so, as in mteval, only known tags count."""
    text = file.text()
    role: Role | None = None
    header: dict[str, str] = {}
    document: dict[str, str] = {}
    tags = _TAG.finditer(text)
    for tag in tags:
        if tag[1]:
            continue
        name = tag[2].lower()
        attributes = {key.lower(): "".join(v) for key, *v in _ATTRIBUTE.findall(tag[3] or "")}
        if name in _ROLES:
            role, header = _ROLES[name], attributes
        elif name == "doc":
            document = {"docid": "", **header, **attributes}
        else:
            end = next(tags, None)
            if not (
                role and document and "id" in attributes and end and end[0].lower() == "</seg>"
            ):
                line = text.count("\n", 0, tag.start()) + 1
                raise InputError(
                    f'{file.name}, line {line}: expected <seg id="...">text</seg>, inside a '
                    "<doc> inside <srcset>, <refset> or <tstset>."
                )
            author = document.get("refid") or document.get("sysid")
            body = text[tag.end() : end.start()].strip()
            yield Passage(role, author, document, [attributes["id"]], [body])
