import gzip
import io
import os
import random
import re
import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parbleu.errors import InputError
from parbleu.readers import files, open_corpus

LINES = ["the red boat left the port", "", "le café\u2028est\x85là\x0c", "今天\t下午"]
CLEAN = "".join(line + "\n" for line in LINES)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r\n", 2),
        CLEAN[:-1],
        CLEAN + "\n \n\r\n",
    ],
)
def test_ways_of_saving_give_the_clean_segments(read, write, saved):
    result = read([write("ref.txt", CLEAN)], [write("hyp.txt", saved)])
    assert result.systems == result.references == [LINES]
    assert not result.notices
    assert result.ids is None


@given(
    lines=st.lists(st.text("aé今😀 \t\u2028", max_size=6).map("x{}".format), min_size=1),
    end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]),
    block=st.integers(4, 20),
)
def test_block_edges_change_nothing(read, write, monkeypatch, lines, end, encoding, block):
    monkeypatch.setattr(files, "BLOCK_BYTES", block)
    name = write("hyp.txt", "".join(line + end for line in lines).encode(encoding))
    assert read([], [name], encodings=[encoding]).systems == [lines]


def test_gzip_pipes_and_standard_input(read, write, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    reader, writer = os.pipe()
    os.write(writer, CLEAN.encode())
    os.close(writer)
    result = read([write("ref.gz", gzip.compress(CLEAN.encode()))], ["-", f"/dev/fd/{reader}"])
    os.close(reader)
    assert result.references + result.systems == [LINES] * 3
    assert result.corpus.system_names[0] == "stdin"


def test_plain_text_loads_little_and_ignores_the_locale(write):
    script = (
        "import sys; before = set(sys.modules); from parbleu.readers import open_corpus;"
        "(chunk,) = open_corpus(['a.txt'], ['-'], notify=print).chunks();"
        "print(ascii(list(map(list, chunk.systems + chunk.references))));"
        "print(*set(sys.modules) - before)"
    )
    write("a.txt", CLEAN)
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    output = subprocess.check_output(
        [sys.executable, "-c", script], input=CLEAN.encode(), env=os.environ | ascii_locale
    )
    segments, modules = output.decode().splitlines()
    assert segments == ascii([LINES, LINES])
    heavy = {"numpy", "rich", "dataclasses", "pathlib", "logging", "json", "tempfile", "inspect"}
    assert not heavy & set(modules.split())


def test_blank_lines_count_only_opposite_text(read, write):
    result = read([write("ref", "a\nb\nc\n\n")], [write("hyp", "a\n\n\n\n\n")])
    assert result.references + result.systems == [["a", "b", "c"], ["a", "", ""]]
    assert read(["ref"], [write("silent", "\n\n\n")]).systems == [["", "", ""]]


def test_a_blank_last_line_does_not_hide_a_longer_file(read, write):
    with pytest.raises(InputError, match="ref has 3 lines but hyp has 2 lines"):
        read([write("ref", "a\nb\nc\n")], [write("hyp", "a\n\n")])


def test_cr_and_nul_inside_a_line_start_no_segment(read, write):
    assert read([], [write("hyp", "a\rb\nc\0d\n")]).systems == [["a b", "c\0d"]]


@pytest.mark.parametrize("saved", ["a\rb", "a\rb\r", "a\rb\rc\n"])
def test_cr_as_the_only_line_end_is_refused(read, write, saved):
    with pytest.raises(InputError, match=r"ref has CR"):
        read([write("ref", saved)], [write("hyp", saved)])


@pytest.mark.parametrize(
    ("encoding", "text", "line"),
    [
        ("gbk", "one\ntwo\n今天下午\n", 3),
        ("gbk", "one\n" * 100_000 + "今天下午\n", 100_001),
        ("cp1252", "one\ncafé", 2),
        ("utf-16", "one\ntwo\n", 1),
        ("utf-16-le", "one two", 1),
        ("utf-16-be", "one\ntwo\n", 1),
        ("utf-16-le", "красная лодка\nушла\n", 1),
    ],
    ids=range(7),
)
def test_other_encodings_need_naming(read, write, encoding, text, line):
    write("ref", text)
    write("hyp", text.encode(encoding))
    with pytest.raises(InputError, match=f"hyp, line {line}: .* -e "):
        read(["ref"], ["hyp"])
    assert read(["ref"], ["hyp"], encodings=[f"./hyp={encoding}"]).systems == [text.splitlines()]


@pytest.mark.parametrize(
    ("value", "message"),
    [("klingon", "unknown"), ("hex", "unknown"), ("x=gbk", "no file x"), ("utf-16", "is UTF-8")],
)
def test_bad_encodings(read, write, value, message):
    with pytest.raises(InputError, match=message):
        read([], [write("hyp", "ab\n\n")], encodings=[value])


@pytest.mark.parametrize(("rows", "dropped", "within"), [(300, 120, 2), (90_000, 71_000, 2100)])
@pytest.mark.parametrize("from_reference", [False, True])
def test_a_missing_line_is_located(read, write, rows, dropped, within, from_reference):
    rng = random.Random(0)
    lengths = [rng.randint(5, 60) for _ in range(rows)]
    whole = ["x" * length for length in lengths]
    short = ["y" * round(length * rng.uniform(0.4, 0.6)) for length in lengths]
    del short[dropped - 1]
    names = [write("whole", "\n".join(whole)), write("short", "\n".join(short))]
    with pytest.raises(InputError) as caught:
        read([names[from_reference]], [names[not from_reference]])
    message = str(caught.value)
    assert f"whole has {rows:,} lines" in message
    assert f"short has {rows - 1:,} lines" in message
    line = re.search(r"near line ([\d,]+)", message)[1].replace(",", "")
    assert abs(int(line) - dropped) <= within


@pytest.mark.parametrize("dropped", [[700], [700, 1500]])
def test_a_slip_is_located_in_real_output(read, write, data, dropped):
    lines = (data / "wmt22/de-en/systems/Online-A.txt").read_bytes().split(b"\n")
    write("hyp", b"\n".join(line for n, line in enumerate(lines, 1) if n not in dropped))
    with pytest.raises(InputError, match=r"near line (69[5-9]|70[0-5])\."):
        read([str(data / "wmt22/de-en/ref.A.txt")], ["hyp"])


def test_a_file_cut_short_is_said_to_end_early(read, write):
    lines = ["x" * (1 + n * 37 % 50) + "\n" for n in range(100)]
    with pytest.raises(InputError, match="in step until hyp ends"):
        read([write("ref", "".join(lines))], [write("hyp", "".join(lines[:60]))])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("hyp", b"", "hyp is empty"),
        ("hyp.gz", gzip.compress(CLEAN.encode())[:-12], "hyp.gz is damaged or cut short"),
        ("hyp.gz", b"plain\n", "hyp.gz is damaged"),
        ("absent", None, "absent: no such file"),
        (".", None, "is a directory"),
        ("ref:text", None, "read as plain text"),
    ],
    ids=range(6),
)
def test_unreadable_input(read, write, name, content, message):
    if content is not None:
        write(name, content)
    with pytest.raises(InputError, match=message):
        read([write("ref", CLEAN)], [name])


def test_nothing_to_read(read, write):
    with pytest.raises(InputError, match="nothing to score"):
        read([write("ref", "")], [write("hyp", "\n")])
    with pytest.raises(InputError, match="only one"):
        read(["-"], ["-"])


def test_tab_separated_references(read, write):
    write("hyp", "x\ny\n")
    result = read([write("refs.tsv", "a\tb\nc\t\n\n")], ["hyp"], num_refs=2)
    assert result.references == [["a", "c"], ["b", ""]]
    with pytest.raises(InputError, match=r"refs.tsv, line 1: -nr 3 .* has 2"):
        read(["refs.tsv"], ["hyp"], num_refs=3)
    with pytest.raises(InputError, match="one text file"):
        read(["refs.tsv", "hyp"], ["hyp"], num_refs=2)


def test_names_are_short_and_distinct(read, write):
    names = [write(name, "a\n") for name in ("one/hyp.txt", "two/hyp.txt", "two/a:b.txt")]
    result = read([], [*names, names[2]])
    assert result.corpus.system_names == ["one/hyp.txt", "two/hyp.txt", "a:b.txt", "a:b.txt (2)"]


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("a.txt", "", "{}\n"),
        ("a.csv", "id,output\n", '1,"{}"\n'),
        ("a.tsv", "id\toutput\n", "1\t{}\n"),
        ("a.jsonl", "", '{{"output": "{}"}}\n'),
    ],
)
@pytest.mark.parametrize("length", [500, 10_000])
def test_memory_stays_far_below_the_size_of_the_file(write, name, header, row, length):
    size = 16_000_000
    write(name, header + row.format("x" * length) * (size // length))
    write("short.txt", "x\n" * (size // length))
    tracemalloc.start()
    corpus = open_corpus(["short.txt"], [name], notify=print)
    rows, fractions = 0, []
    for chunk in corpus.chunks():
        assert chunk.start == rows
        rows += len(chunk.systems[0])
        fractions.append(corpus.fraction_read())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows == size // length
    assert peak < size / 3
    assert fractions == sorted(fractions)
    assert fractions[0] < 0.2 < fractions[-1] == 1
