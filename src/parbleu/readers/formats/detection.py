"""Which format a file has: by its name, or else by an opening that no text would have.

Many extensions are also language codes, as in `test.pt`, so those never decide.
"""

from __future__ import annotations

import re

from parbleu.errors import InputError
from parbleu.readers.files import File

_WORKBOOK = "workbook.workbook"
_EXTENSIONS = {
    "delimited.csv": ".csv",
    "tsv.tsv": ".tsv",
    "records.json": ".json",
    "records.json_lines": ".jsonl .ndjson .jsonlines",
    "parquet.parquet": ".parquet .pq",
    _WORKBOOK: ".xlsx .xlsm .xlsb .xls .ods",
    "wmt.xml": ".xml",
    "wmt.sgml": ".sgm .sgml",
    "tmx.tmx": ".tmx",
    "xliff.xliff": ".xlf .xliff .sdlxliff .mqxliff .mxliff .txlf",
    "po.po": ".po .pot",
    "subtitles.srt": ".srt",
    "subtitles.sbv": ".sbv",
    "subtitles.vtt": ".vtt .webvtt",
    "subtitles.ass": ".ass .ssa",
    "subtitles.ttml": ".ttml .dfxp .itt",
}
_BY_EXTENSION = {one: name for name, some in _EXTENSIONS.items() for one in some.split()}
_BY_ROOT = {
    "tmx": "tmx.tmx",
    "xliff": "xliff.xliff",
    "tt": "subtitles.ttml",
    "dataset": "wmt.xml",
    "mteval": "wmt.xml",
    **dict.fromkeys(["srcset", "refset", "tstset"], "wmt.sgml"),
}
_TIME = r"[\d:]{7,}[,.]\d+"
# A format, a word that is quick to look for, and a pattern for the opening.
_BY_OPENING = [
    ("subtitles.vtt", "WEBVTT", r"WEBVTT\b"),
    ("subtitles.srt", "-->", rf"\d+\s*\n{_TIME} *--> *\d|{_TIME} *--> *{_TIME}\s*\n"),
    ("subtitles.sbv", ",0:", rf"{_TIME},{_TIME}\s*\n"),
    ("subtitles.ass", "[Script Info]", r"\[Script Info\]"),
    ("subtitles.microdvd", "}{", r"\{\d+\}\{\d+\}"),
    ("po.po", 'msgstr "', r'(#.*\n|\s*\n)*+msg(id|ctxt) ".*"\s*\n'),
    ("records.json", "[\n", r'\[\n[ \t]+["{]'),
]
# Lyrics, MPL2, SubViewer and what Whisper prints.
_TIMED_TEXT = r"(\[(\d+:[\d:]+[.,]\d+( --> [\d:.,]+)?|\d+\]\[\d+)\].*\n){2}|\[INFORMATION\]\s*\n\["
_UNREAD_EXTENSIONS = {
    "a document": ".docx .odt .rtf .pdf .pptx .epub .pages .wps",
    "a spreadsheet": ".numbers .fods",
    "a pickle": ".pkl .pickle",
    "a file of arrays": ".npy .npz .pth .safetensors .h5 .hdf5",
    "a table in a binary format": ".orc .dta .sav .rds",
    "an Arrow file": ".arrow .feather",
    "an archive": ".zip .tgz .7z .zst .sdlppx .sdlrpx .mqxlz",
    "structured text": ".yaml .yml .toml .ipynb .conll .conllu .m2 .textgrid",
    "a localization file": ".properties .strings .stringsdict .xcstrings .arb .resx .resw .ftl "
    ".tbx .ttx .txml",
    "a file of timed text": ".lrc .scc .stl .ctm .stm",
}
_UNREAD_OPENINGS = {
    "a ZIP archive or an Office file": (b"PK\3\4",),
    "an old Office file": (b"\xd0\xcf\x11\xe0",),
    "a document": (b"%PDF-", b"{\\rtf"),
    "a pickle": (b"\x80\2", b"\x80\3", b"\x80\4\x95", b"\x80\5\x95"),
    "a file of arrays": (b"\x93NUMPY", b"\x89HDF"),
    "an Arrow file": (b"ARROW1\0", b"\xff\xff\xff\xff"),
    "a database": (b"SQLite format 3\0", b"Obj\1"),
    "compressed": (b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf"),
    "a compiled message catalog": (b"\xde\x12\x04\x95", b"\x95\x04\x12\xde"),
}
_CURES = {
    "a ZIP archive or an Office file": "Unpack an archive, or name a workbook *.xlsx",
    "an archive": "Unpack it first",
    "compressed": "Unpack it first, or end its name in .gz, .bz2 or .xz to match",
}
_OPENING_BYTES = 1 << 16


def is_workbook(path: str) -> bool:
    return any(f"{one}." in f"{path.lower()}." for one in _EXTENSIONS[_WORKBOOK].split())


def format_of(file: File, *, has_columns: bool, line_ids: bool) -> str | None:
    """The reader, as `module.format`, or None for text. Refuses what none of them reads."""
    named = _BY_EXTENSION.get(file.extension)
    if named in (_WORKBOOK, "parquet.parquet"):
        return named
    block = file.first_block()
    if block.startswith(b"PAR1\x15"):
        return "parquet.parquet"
    _refuse_unread(file, block)
    if named and not named.startswith("wmt."):
        return named
    encoding = "utf-16" if block.startswith((b"\xff\xfe", b"\xfe\xff")) else file.encoding
    # Comments and logs may come before what gives a format away.
    has_preamble = b"<" in block[:8] or b"#" in block[:8] or b"\t" in block
    text = (
        block[: _OPENING_BYTES if has_preamble else 1024]
        .decode(encoding or "utf-8", "replace")
        .replace("\r\n", "\n")
        .lstrip("\ufeff \r\n")
    )
    if text.startswith("<") and (found := _by_root(file, text)):
        return named if named and found.startswith("wmt.") else found
    if named or line_ids:
        return named
    for name, word, pattern in _BY_OPENING:
        if word in text and re.match(pattern, text):
            return name
    if text.startswith("[") and re.match(_TIMED_TEXT, text):
        raise _unread(file, "a file of timed text")
    if "\t" in text and _is_fairseq(text):
        return "fairseq.fairseq"
    if has_columns and text.startswith("{"):
        return "records.json_lines"
    return "tsv.tsv" if has_columns and "\t" in text.partition("\n")[0] else None


def _refuse_unread(file: File, block: bytes) -> None:
    kinds = [kind for kind, some in _UNREAD_EXTENSIONS.items() if file.extension in some.split()]
    kinds += [kind for kind, openings in _UNREAD_OPENINGS.items() if block.startswith(openings)]
    kinds += ["an archive"] * (block[257:263] in (b"ustar\0", b"ustar ") and b"\0" in block[:257])
    if kinds:
        raise _unread(file, kinds[0])


def _by_root(file: File, text: str) -> str | None:
    """An output may be markup too, but then each line is whole and the next starts afresh."""
    prolog = r"(<\?[^>]*>\s*|<!--.*?-->\s*|<!DOCTYPE[^>\[]*+(?:\[.*?\]\s*)?>\s*)*+"
    root = re.match(prolog + r"<(?:\w+:)?([\w-]+)", text, re.DOTALL | re.IGNORECASE)
    if not root:
        return None
    name, first_line = root[2].lower(), text.partition("\n")[0].lower()
    if name in _BY_ROOT and re.search(r"(?i)<(\w+:)?(seg|source|p begin)\b", text):
        return _BY_ROOT[name]
    is_one_document = (
        len(re.findall(rf"(?i)<{name}\b", text)) == 1 and f"</{name}>" not in first_line
    )
    is_cut_short = file.extension == ".txt" and f"</{name}>" not in text.lower()
    if name == "sami" or (
        root[1] and is_one_document and not is_cut_short and file.extension != ".xml"
    ):
        raise _unread(file, f"a document of <{name}> markup")
    if is_one_document and file.extension in (".html", ".htm"):
        raise _unread(file, "a web page")
    return None


def _is_fairseq(text: str) -> bool:
    if not ("H-" in text or "D-" in text or "T-" in text):
        return False
    if not re.search(r"(?m)^([HD]-\d+\t[-\d.einf]+\t|T-\d+\t)", text):
        return False
    return "fairseq" in text or 5 * len(re.findall(r"(?m)^[A-Z]-\d+\t", text)) >= text.count("\n")


def _unread(file: File, kind: str) -> InputError:
    cure = _CURES.get(kind, "Save its segments as text (a line each, in *.txt), CSV or JSON Lines")
    return InputError(f"{file.name} is {kind}, which parbleu does not read. {cure}.")
