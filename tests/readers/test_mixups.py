"""Inputs that are not what they were given as, and the ordinary ones that resemble them."""

import io
import json
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from saved import CLEAN, H, R, S, as_csv, as_text, peer, table

OTHER = ["a red ship left the dock", "we had warm soup at noon"]
BOTH = [list(pair) for pair in zip(R, OTHER, strict=True)]


def tabbed(*columns):
    return as_text(map("\t".join, zip(*columns, strict=True)))


@pytest.mark.parametrize("numbers", [[0.83, 0.71], [-3, 95], ["1e-3", ".5"]])
def test_a_column_of_scores_is_not_a_system(refusal, score, write, numbers):
    write("a.jsonl", table(ref=R, comet=numbers))
    refusal("a.jsonl -i a.jsonl:comet", "a.jsonl:comet", "--scores")
    refusal(f"a.jsonl -i {write('comet.txt', as_text(numbers))}", "comet.txt", "--scores")
    write("hyp", as_text(H))
    for scores in ("a.jsonl:comet", "comet.txt"):
        assert float(score(f"--scores {scores}")) == pytest.approx(sum(map(float, numbers)) / 2)
        assert (
            score(f"a.jsonl -i hyp --scores {scores}") == f"{CLEAN} {score(f'--scores {scores}')}"
        )


def test_references_with_tabs(score, refusal, write):
    write("ref", tabbed(R, OTHER))
    write("hyp", as_text(H))
    refusal("ref -i hyp", "ref has tabs", "-nr 2", "ref:2", "-nr 1")
    assert score("ref -i hyp -nr 2") == "81.33"
    assert score("ref:1 -i hyp") == CLEAN
    assert score("ref -i hyp -nr 1") == peer(H, list(map(" ".join, BOTH)))
    write("ref", tabbed(R, [f"{OTHER[0]}\t{OTHER[0]}", OTHER[1]]))
    refusal("ref -i hyp", "as many tabs", "-nr 3")


@pytest.mark.parametrize("first", [S, ["-0.51", "-0.51"]])
def test_outputs_beside_another_field(score, refusal, write, first):
    write("ref", as_text(R))
    refusal(f"ref -i {write('hyp', tabbed(first, H))}", "hyp:2")
    assert score("ref -i hyp:2") == CLEAN


def test_a_header_that_may_be_a_row(score, refusal, write):
    write("a.tsv", tabbed(["human", *R], ["big", *H]))
    refusal("a.tsv:1 -i a.tsv:2", "a header?")
    assert score("a.tsv:human -i a.tsv:big") == CLEAN
    write("a.tsv", tabbed(R, H, ["output", "input"]))
    assert score("a.tsv:1 -i a.tsv:2") == CLEAN


def test_records_in_a_text_file(score, refusal, write):
    write("ref", as_text(R))
    refusal(f"ref -i {write('run.log', table(id=[1, 2], output=H))}", "run.log:output")
    assert score("ref -i run.log:output") == CLEAN
    refusal(f"{write('both', table(ref=R, hyp=H))} -i both", "both:ref")


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdin")
def test_records_in_a_pipe(write):
    words = [sys.executable, "-m", "parbleu", "score", write("ref", as_text(R)), "-b"]
    piped = {"input": table(output=H), "capture_output": True, "text": True}
    cure = subprocess.run(words, **piped).stderr.partition("as in ")[2].split()
    assert subprocess.run(words + cure, **piped).stdout.strip() == CLEAN


@pytest.mark.parametrize(
    "spell", [str, json.dumps, lambda row: str(tuple(row)), lambda row: str(np.array(row))]
)
@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_lists_written_as_text(score, write, spell, name):
    frame = pd.DataFrame({"doc_id": [0, 1], "target": list(map(spell, BOTH))})
    frame["resps"], frame["filtered_resps"] = [[[one]] for one in H], [[one] for one in H]
    frame.to_csv("a.csv")
    frame.to_json("a.jsonl", orient="records", lines=True)
    assert score(name) == score(f"{name} -i {name}:resps") == "81.33"


def test_escapes_in_a_written_list(read, write):
    texts = ['it\'s "so"\n', "a\\b 😀", "]["]
    write("a.csv", as_csv([["ref", "hyp"], [str(texts), "x"], [json.dumps(texts), "y"]]))
    assert read(["a.csv"], ["a.csv"]).references == [[texts, texts]]


def test_tokens_are_not_references(refusal, write):
    write("a.jsonl", table(ref=[one.split() for one in R], hyp=H))
    refusal("a.jsonl", "a.jsonl:ref holds lists of words", "join")


@pytest.mark.parametrize(
    ("outputs", "references"),
    [
        (["\tif x > 1:", "\treturn x + 1"], ["\tif x > 2:", "\treturn x + 2"]),
        ([one.replace(" ", "\t") for one in H], R),
        (["42", "7", "13"], ["42", "8", "12"]),
        (["42", "8"], ["The answer is 42 .", "So there are 8 of them"]),
        (["yes", "no", "yes"], ["no", "yes", "yes"]),
        (["3 red apples fell", "5 red pears fell"], ["5 red apples fell", "3 red pears fell"]),
        (['["red boat", "the dock"]', '["warm soup"]'], ['["red boat", "port"]', '["warm soup"]']),
        (['{"translation": "a b"}', '{"target": 1}'], ['{"translation": "a c"}', '{"target": 1}']),
        (['{"answer": "the red boat"}', '{"answer": "we ate"}'], R),
        (["<p>a b</p>", "<ul><li>c d</li></ul>"], ["<p>a b</p>", "<ul><li>c e</li></ul>"]),
        (["<!DOCTYPE html><html><p>a b</p></html>"] * 2, ["<!DOCTYPE html><html>a b</html>"] * 2),
        (['<?xml version="1.0"?><a>b c</a>'] * 2, ['<?xml version="1.0"?><a>b d</a>'] * 2),
        (["[Music] we sail at dawn", "(laughs)"], ["[Music] we sail at noon", "(laughs)"]),
    ],
)
@pytest.mark.parametrize("words", ["ref.pt -i hyp.ts", "a.csv", "a.jsonl"])
def test_ordinary_outputs_are_scored_as_they_stand(read, write, outputs, references, words):
    write("ref.pt", as_text(references))
    write("hyp.ts", as_text(outputs))
    write("a.csv", as_csv([["ref", "hyp"], *zip(references, outputs, strict=True)]))
    write("a.jsonl", table(ref=references, hyp=outputs))
    result = read(words.split()[:1], words.split()[-1:])
    assert result.references + result.systems == [references, outputs]
    assert all("taking" in line for line in result.notices.splitlines())


def test_lists_of_one_word_answers(run, write):
    write("a.jsonl", table(ref=[["Paris", "paris", "PARIS"]] * 2, hyp=["Paris", "Lyon"]))
    assert "lists" not in run("score", "a.jsonl").err


def saved(writer):
    out = io.BytesIO()
    writer(out)
    return out.getvalue()


def zipped(out):
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("word/document.xml", "<w/>")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.docx", saved(zipped)),
        ("a.csv", saved(zipped)),
        ("a.pdf", "%PDF-1.4\n1 0 obj\n"),
        ("a.txt", "%PDF-1.4\n1 0 obj\n"),
        ("a.rtf", "{\\rtf1 a\nb}\n"),
        ("a.pkl", pickle.dumps(H, 0)),
        ("a.bin", pickle.dumps(H)),
        ("a", saved(lambda out: np.save(out, H))),
        ("a", saved(pd.DataFrame({"hyp": H}).to_feather)),
        ("a.yaml", "- a\n- b\n"),
        ("a.html", "<html>\n<p>a</p></html>\n"),
        ("a.ts", '<?xml version="1.0"?>\n<TS version="2.1">\n</TS>\n'),
        ("a.smi", "<SAMI>\n<BODY></BODY></SAMI>\n"),
    ],
    ids=range(13),
)
def test_a_format_that_is_not_read_is_never_text(refusal, write, name, content):
    refusal(f"{write(name, content)} -i {name} -e {name}=latin-1", name, "does not read")


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-le", "cp1252"])
def test_one_encoding_for_all_spares_a_file_in_utf8(score, refusal, write, encoding):
    text = "le café est très près\n" if encoding == "cp1252" else "今天下午我们去公园散步。\n"
    write("ref", text.encode(encoding))
    write("hyp", text)
    refusal("ref -i hyp", "-e ref=ENCODING")
    refusal(f"ref -i hyp -e {encoding}", "hyp is UTF-8", f"-e FILE={encoding}", "-e hyp=utf-8")
    assert score(f"ref -i hyp -e ref={encoding}") == "100.00"
    assert score(f"ref -i hyp -e {encoding} -e hyp=utf-8") == "100.00"
    assert score(f"ref -i ref -e {encoding}") == "100.00"


def test_a_full_width_colon_and_patterns(score, refusal, run, write):
    for name in ("out/a.jsonl", "out/b.jsonl"):
        write(name, table(人工=R, 模型=H))
    assert score("out/a.jsonl：人工 -i out/?.jsonl：模型") == f"{CLEAN} {CLEAN}"
    assert run("self-bleu", "out/*:模型", "-b").out.split() == ["0.00", "0.00"]
    refusal("out/a.jsonl:人工 -i out/*:模型 -o out/b.jsonl -f json", "out/b.jsonl")
    write("out/c", as_text(H))
    refusal("out/a.jsonl:人工 -i out/[c] -o out/c", "one of the inputs")


@pytest.mark.parametrize("names", [("reference", "hypothesis"), ("id,ref", "id,hyp")])
def test_a_table_that_is_named_as_text(score, refusal, write, names):
    for path, name, side in zip(("ref", "hyp"), names, (R, H), strict=True):
        lines = [name, *(f"{n}," * ("," in name) + text for n, text in enumerate(side))]
        write(f"{path}.txt", as_text(lines))
        write(f"{path}.csv", as_text(lines))
    refusal("ref.txt -i hyp.txt", "header", ".csv")
    assert score("ref.csv -i hyp.csv") == CLEAN


def test_a_heading_is_not_a_header(score, write):
    ours, theirs = ["References", *H], ["References", *R]
    write("ref", as_text(theirs))
    assert score(f"ref -i {write('hyp', as_text(ours))}") == peer(ours, theirs)


@pytest.mark.parametrize(
    "saved", [json.dumps, str.encode, str.split, lambda text: [{"translation_text": text}]]
)
def test_outputs_saved_as_values_get_a_notice(run, write, saved):
    write("hyp", as_text(map(saved, H)))
    assert "hyp has brackets" in run("score", write("ref", as_text(R)), "-i", "hyp").err
    assert not run("score", write("ref", as_text(map(saved, R))), "-i", "hyp").err


@pytest.mark.parametrize(
    "cue",
    [
        "00:00:0{0},000 --> 00:00:0{0},900\r\n{1}\r\n\r\n",
        "0:00:0{0}.000,0:00:0{0}.900\n{1}\n\n",
    ],
)
def test_subtitles_that_are_named_as_text(score, write, cue):
    for path, side in (("ref.txt", R), ("hyp.txt", H)):
        write(path, "".join(cue.format(*one) for one in enumerate(side)))
    assert score("ref.txt -i hyp.txt") == CLEAN


@pytest.mark.parametrize(
    "line", ["[00:0{0}.000 --> 00:0{0}.900]  {1}", "[00:0{0}.00]{1}", "[{0}0][{0}9]{1}"]
)
def test_lines_with_their_times_are_refused(refusal, write, line):
    for path, side in (("ref", R), ("hyp", H)):
        write(path, as_text(line.format(*one) for one in enumerate(side)))
    refusal("ref -i hyp", "timed text")


def test_a_json_list_that_is_named_as_text(score, write):
    for path, side in (("ref.txt", R), ("hyp.txt", H)):
        write(path, json.dumps(side, indent=2))
    assert score("ref.txt -i hyp.txt") == CLEAN


@pytest.mark.parametrize("index", [True, False])
def test_a_list_that_pandas_saved(score, write, index):
    write("ref", as_text(R))
    pd.Series(H).to_csv("hyp.csv", index=index)
    assert score("ref -i hyp.csv") == score("ref -i hyp.csv:0") == CLEAN
