"""Large CSV and JSON Lines files go through Arrow, which must read what Python's parsers read."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parbleu import InputError
from parbleu.core import utf8
from parbleu.core.packed import Lines, Packed
from parbleu.readers import files
from parbleu.readers.formats import bulk

CELLS = [
    "the boat",
    " é 猫 😀",
    "",
    " ",
    'said "no"',
    "a,b",
    "two\nlines",
    "hyp",
    "\ufeffx",
    "a\0b",
]
ODD_CSV = ["", ",", "hyp,ref", '"a"b,c', 'a"b,"c', '5" disk,a', 'a, "b"', "a", "a,b,", "a,b,c", '"']
ODD_JSON = [
    *("", " ", "null", "[1]", "{", "{}", '{"hyp": "a", "ref": "b"} {"hyp": "a", "ref": "b"}'),
    *('{"hyp": 1.50, "ref": NaN}', '{"hyp": "a", "ref": ["b", "c"]}', '{"hyp": null, "ref": "a"}'),
    *('{"hyp": "a", "hyp": "b", "ref": "c"}', '{"hyp": "a", "ref": "b", "ref2": "c"}'),
    *('{"hyp": "\\ud83d", "ref": "\\ude00"}', '{"hyp": "a", "ref": "\\ude00 \\ud83d\\ude00"}'),
    *('{"hyp": "a\tb", "ref": "c"}', '\ufeff{"hyp": "a", "ref": "b"}', '{"hyp": "a", "ref": "b",}'),
    *('{"hyp": "2024-01-05", "ref": "b", "n": 1e999}', '{"hyp": "a", "ref": "b", "n": [1, "a"]}'),
]
pairs = st.tuples(st.sampled_from(CELLS), st.sampled_from(CELLS))


def as_csv(row):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(row)
    return text.getvalue()[:-1]


def as_json(row):
    return json.dumps({"hyp": row[0], "ref": row[1]}, ensure_ascii=len(row[0]) % 2)


@pytest.fixture
def both_ways(read, monkeypatch):
    """What is read, or the error: by Python alone, and with Arrow."""
    monkeypatch.setattr(files, "BLOCK_BYTES", 32)

    def outcome(references, systems, least):
        monkeypatch.setattr(bulk, "LEAST_BYTES", least)
        try:
            result = read([references], [systems])
        except InputError as error:
            return str(error), 0
        packed = sum(isinstance(chunk.systems[0], Packed) for chunk in result.chunks)
        return (result.references, result.systems), packed

    return lambda *specs: (outcome(*specs, 1 << 40), outcome(*specs, 0))


def with_one_odd(usual, odd):
    """With two, either might give the error."""
    filled = pairs.filter(lambda row: row[1].strip()).map(usual)
    lines = st.tuples(st.lists(filled, max_size=6), st.sampled_from(odd) | pairs.map(usual))
    return lines.flatmap(lambda parts: st.permutations([*parts[0], parts[1]]))


@settings(max_examples=400)
@given(with_one_odd(as_csv, ODD_CSV))
def test_csv(both_ways, write, lines):
    write("a.csv", "\n".join(["hyp,ref", *["a b,c d"] * 90, *lines, *["a b,c d"] * 20, ""]))
    (expected, _), (found, _) = both_ways("a.csv:ref", "a.csv:hyp")
    assert found == expected


@settings(max_examples=300)
@given(with_one_odd(as_json, ODD_JSON), st.booleans())
def test_json_lines(both_ways, write, lines, is_named):
    plain = [as_json(("a b", "c d"))] * 12
    write("a.jsonl", "\n".join([*plain, *lines, *plain, ""]))
    (expected, _), (found, _) = both_ways("a.jsonl" + ":ref" * is_named, "a.jsonl:hyp")
    if "ref2" in "".join(lines) and not isinstance(expected, str):
        expected, found = (texts_in(one) for one in (expected, found))
    assert found == expected


def texts_in(reading):
    """A late reference makes a list of each cell in its block, wherever that block ends."""
    [references], systems = reading
    rows = [cell if isinstance(cell, list) else [cell] for cell in references]
    return [[text for text in row if text is not None] for row in rows], systems


def test_ordinary_files_do_take_that_way(both_ways, write):
    rows = [(f'{n} said "no, no"\n' * (n % 7), f"猫 {n}") for n in range(300)]
    write("a.csv", "\r\n".join(map(as_csv, [("hyp", "ref"), *rows])))
    write("a.jsonl", "\n".join(json.dumps({"n": 1, "t": {"a": a, "b": b}}) for a, b in rows))
    hypotheses, references = map(list, zip(*rows, strict=True))
    for specs in ("a.csv:ref", "a.csv:hyp"), ("a.jsonl:t.b", "a.jsonl:t.a"):
        (expected, none), (found, some) = both_ways(*specs)
        assert found == expected == ([references], [hypotheses])
        assert some > none == 0


BYTES = st.sampled_from(
    b"a\n\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xe1\xed\xef\xf0\xf4\xf5"
)
pieces = st.lists(BYTES, max_size=4).map(bytes) | st.text(max_size=20).map(str.encode)


@settings(max_examples=3000)
@given(st.lists(pieces, max_size=3).map(b"".join))
def test_utf8_is_valid_where_python_decodes_it(block):
    is_decoded = block.decode(errors="ignore").encode() == block
    assert utf8.is_valid(block) == is_decoded
    if is_decoded:
        lines = block.decode().split("\n")[:-1]
        assert list(Lines(block)) == lines
        assert Lines(block).has_blank() == (not all(map(str.strip, lines)))
