"""`parbleu.read` gives Python what the command would score."""

from pathlib import Path

import pytest
from saved import CLEAN, H, R, as_csv, as_text, table

import parbleu
from parbleu import InputError, InputWarning

OTHER = ["a red ship left the dock", "we had warm soup at noon"]
BOTH = [list(pair) for pair in zip(R, OTHER, strict=True)]


def test_a_line_ends_only_at_a_line_feed(write):
    lines = ["a\u2028b\x85c\x0cd", "", "e"]
    assert parbleu.read(Path(write("a.txt", "\ufeff" + "\r\n".join(lines)))) == lines


def test_columns(write):
    write("a.jsonl", table(target=R, output=[[one] for one in H], second=[None, OTHER[1]]))
    result = parbleu.corpus_bleu(parbleu.read("a.jsonl:output"), parbleu.read("a.*:target"))
    assert f"{result.score:.2f}" == CLEAN
    assert parbleu.read("a.jsonl:second") == [None, OTHER[1]]
    with pytest.raises(InputError, match=r"a.jsonl:COLUMN.*'output'"):
        parbleu.read("a.jsonl")
    assert parbleu.read(write("b.jsonl", table(id=[1, 2], output=H))) == H


def test_several_references(write):
    assert parbleu.read(write("a.jsonl", table(ref1=R, ref2=OTHER))) == BOTH
    write("a.txt", as_text(map("\t".join, BOTH)))
    with pytest.raises(InputError, match="num_refs="):
        parbleu.read("a.txt")
    assert parbleu.read("a.txt", num_refs=2) == BOTH
    write("a.csv", as_csv([["target", "output"], *([str(row), str(row)] for row in BOTH)]))
    with pytest.warns(InputWarning, match="a.csv:target holds lists") as caught:
        assert parbleu.read("a.csv:target") == BOTH
    assert caught[0].filename == __file__
    assert parbleu.read("a.csv:output") == list(map(str, BOTH))


def test_an_output_in_the_order_of_its_references(write):
    write("ref.jsonl", table(id=[1, 2, 1, 2], ref=R + OTHER))
    write("hyp.jsonl", table(id=[2, 1], hyp=H[::-1]))
    assert parbleu.read("ref.jsonl:ref", key="id") == BOTH
    assert parbleu.read("hyp.jsonl:hyp", references="ref.jsonl:ref", key="id") == H


def test_only_the_rows_that_have_an_output(write):
    write("ref.jsonl", table(id=[1, 2, 3], ref=[R[0], OTHER[0], R[1]]))
    write("hyp.jsonl", table(id=[3, 1], hyp=H[::-1]))
    with pytest.raises(InputError, match="partial=True"):
        parbleu.read("hyp.jsonl", references="ref.jsonl")
    with pytest.warns(InputWarning):
        assert parbleu.read("hyp.jsonl", references="ref.jsonl", partial=True) == H
    with pytest.warns(InputWarning):
        assert parbleu.read("ref.jsonl", outputs="hyp.jsonl", partial=True) == R


def test_an_encoding_and_line_ids(write):
    write("a", "u1 今天下午\n".encode("gbk"))
    with pytest.raises(InputError, match="encoding="):
        parbleu.read("a")
    assert parbleu.read("a", encoding="gbk", line_ids=True) == ["今天下午"]
