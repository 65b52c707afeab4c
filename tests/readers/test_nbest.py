import pytest

from parbleu.errors import InputError
from parbleu.readers.nbest import read_nbest


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.nbest", "1 ||| a ||| lm= 1 ||| -1\n1 ||| b c ||| x\n2 ||| d\n2 |||  ||| x\n\n", {}),
        ("a.txt", "a\nb c\nd\n\n", {"size": 2}),
        ("a.csv", "id,hyp\n1,a\n2,d\n1,b c\n2,\n", {"key": "id"}),
        ("a.csv", 'candidates\n"[""a"", ""b c""]"\n"[""d"", """"]"\n', {}),
        ("a.jsonl", '{"nbest": ["a", "b c"]}\n{"nbest": ["d", ""]}\n', {}),
        ("a.json", '[{"n": 1, "hyps": ["a", "b c"]}, {"n": 2, "hyps": ["d", ""]}]', {"key": "n"}),
    ],
)
def test_every_layout_gives_the_same_groups(write, name, content, options):
    groups = read_nbest(write(name, content), notify=print, **options)
    assert list(groups) == [("1", ["a", "b c"]), ("2", ["d", ""])]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.txt", "a\nb\n", {}, "line 1: expected 'id"),
        ("a.txt", "0 ||| a\n1 ||| b\n0 ||| c\n", {}, "line 3: the id 0 comes back"),
        ("a.txt", "0 ||| a\n ||| b\n", {}, "line 2: expected 'id"),
        ("a.txt", "a\nb\nc\n", {"size": 2}, "3 lines, which is not a multiple of 2"),
        ("a.txt", "a\n", {"size": 0}, "at least 1"),
        ("a.txt", "", {}, "empty"),
        ("a.csv", "id,hyp\n1,a\n", {}, "row 1: expected a JSON list"),
        ("a.jsonl", '{"hyps": ["a", null]}', {}, "source 1: a candidate is null"),
    ],
)
def test_bad_lists_name_the_cause(write, name, content, options, message):
    with pytest.raises(InputError, match=message):
        list(read_nbest(write(name, content), notify=print, **options))


def test_a_last_source_may_have_only_empty_candidates(write):
    groups = read_nbest(write("a.txt", "a\nb\n\n\n"), notify=print, size=2)
    assert list(groups) == [("1", ["a", "b"]), ("2", ["", ""])]


@pytest.mark.parametrize("ids", ["002", "110"])
def test_a_gap_in_a_moses_list_does_not_shift_the_lines(run, write, ids):
    write("nbest", "".join(f"{n} ||| text {n} ||| 0\n" for n in ids))
    assert "-f csv" in run("rerank", "nbest", code=1).err
    rows = run("rerank", "nbest", "-f", "csv").out.splitlines()[1:]
    assert rows == [f"{n},0,text {n}" for n in ids[1:]]


def test_a_number_of_candidates_does_not_make_ids_text(run, write):
    write("nbest", "0 ||| a b ||| 0\n1 ||| c d ||| 0\n1 ||| c d ||| 0\n1 ||| e ||| 0\n")
    assert run("rerank", "nbest", "-n", "2").out == "a b\nc d\n"
