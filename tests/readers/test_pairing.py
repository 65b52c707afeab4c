"""Rows that do not belong together are refused, and each cure gives the right number."""

import csv
import io
import json
import random

import pandas as pd
import pytest
from saved import CLEAN, H, R, S, as_jsonl, as_text, peer, records, table

from parbleu.readers import open_corpus

WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path),
    "tsv": lambda frame, path: frame.to_csv(path, sep="\t"),
    "json": lambda frame, path: frame.to_json(path),
    "index.json": lambda frame, path: frame.to_json(path, orient="index"),
    "split.json": lambda frame, path: frame.to_json(path, orient="split"),
    "table.json": lambda frame, path: frame.to_json(path, orient="table"),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": lambda frame, path: frame.to_excel(path),
}


@pytest.mark.parametrize("name", ["qid", "sample_idx", "编号", "uuid", "wav", "n", "source"])
@pytest.mark.parametrize("ids", [[0, 1], ["b7", "a3"], S])
def test_a_shared_column_in_another_order(score, refusal, write, name, ids):
    write("ref.jsonl", table(**{name: ids}, ref=R))
    write("hyp.jsonl", table(**{name: ids[::-1]}, hyp=H[::-1]))
    refusal("ref.jsonl -i hyp.jsonl", "hyp.jsonl", f"--key {name}")
    assert score(f"ref.jsonl -i hyp.jsonl --key {name}") == CLEAN
    write("hyp.jsonl", table(**{name: ids}, hyp=H))
    assert score("ref.jsonl -i hyp.jsonl") == CLEAN


@pytest.mark.parametrize("ours", WRITERS)
@pytest.mark.parametrize("theirs", ["same", "csv"])
@pytest.mark.parametrize("order", [[2, 1, 0], [1, 2, 0]])
def test_a_pandas_index(score, refusal, write, ours, theirs, order):
    theirs = ours if theirs == "same" else theirs
    hypotheses, references = [*H, "good night to you all"], [*R, "good night to all of you"]
    WRITERS[ours](pd.DataFrame({"ref": references}), f"ref.{ours}")
    outputs, words = pd.DataFrame({"hyp": hypotheses}), f"ref.{ours} -i hyp.{theirs}"
    WRITERS[theirs](outputs, f"hyp.{theirs}")
    assert score(words) == peer(hypotheses, references)
    WRITERS[theirs](outputs[::-1] if order[0] == 2 else outputs.iloc[order], f"hyp.{theirs}")
    refusal(words, "--key index")
    assert score(f"{words} --key index") == peer(hypotheses, references)


def test_an_index_that_was_reset_vouches_for_nothing(score, refusal, write):
    pd.DataFrame({"id": [0, 1], "source": S, "ref": R}).to_csv("ref.csv")
    pd.DataFrame({"id": [0, 1], "source": S[::-1], "hyp": H[::-1]}).to_csv("hyp.csv")
    refusal("ref.csv -i hyp.csv", "--key source")
    assert score("ref.csv -i hyp.csv --key source") == CLEAN


def test_ids_under_two_names(score, refusal, write):
    write("ref.jsonl", table(id=["q1", "q2"], ref=R))
    write("hyp.jsonl", table(custom_id=["q2", "q1"], hyp=H[::-1]))
    refusal("ref.jsonl -i hyp.jsonl", "--key id,custom_id")
    assert score("ref.jsonl -i hyp.jsonl --key id,custom_id") == CLEAN
    refusal("ref.jsonl -i hyp.jsonl --key id,custom", "hyp.jsonl has no column")


def test_ids_that_take_two_columns(score, refusal, write):
    write("ref.jsonl", table(doc_id="aabb", seg_id=[1, 2, 1, 2], ref=R + R[::-1]))
    write("hyp.jsonl", table(doc_id="bbaa", seg_id=[1, 2, 1, 2], hyp=H[::-1] + H))
    refusal("ref.jsonl -i hyp.jsonl", "--key doc_id,seg_id")
    refusal("ref.jsonl -i hyp.jsonl --key seg_id", "repeated", "--key A,B")
    assert score("ref.jsonl -i hyp.jsonl --key doc_id,seg_id") == peer(H * 2, R * 2)


@pytest.mark.parametrize("name", ["id", "question_id", "lang"])
def test_several_rows_for_each_id(refusal, write, name):
    write("ref.jsonl", table(**{name: "aabb"}, ref=[R[0], R[0], R[1], R[1]]))
    write("hyp.jsonl", table(**{name: "bbaa"}, hyp=[H[1], H[1], H[0], H[0]]))
    refusal("ref.jsonl -i hyp.jsonl", "hyp.jsonl", "references' order")


def test_a_long_table_shuffled_on_a_column_of_any_name(refusal, write):
    names = [f"clip {n}.wav" for n in range(7000)]
    write("ref.jsonl", table(audio=names, ref=R * 3500))
    random.Random(0).shuffle(names)
    write("hyp.jsonl", table(audio=names, hyp=H * 3500))
    refusal("ref.jsonl -i hyp.jsonl", "--key audio")


@pytest.mark.parametrize("name", ["id", "idx", "qid", "line"])
def test_ids_that_count_from_another_number(score, refusal, write, name):
    write("ref.jsonl", table(**{name: [0, 1]}, ref=R))
    write("hyp.jsonl", table(**{name: [1, 2]}, hyp=H))
    refusal("ref.jsonl -i hyp.jsonl", "hyp.jsonl", "--by-position")
    refusal(f"ref.jsonl -i hyp.jsonl --key {name}", "--by-position")
    assert score("ref.jsonl -i hyp.jsonl --by-position") == CLEAN


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"seconds": [0.5, 0.7]}, {"seconds": [0.7, 0.5]}),
        ({"tokens": [5, 6]}, {"tokens": [6, 7]}),
        ({"model_id": "aa"}, {"model_id": "bb"}),
        ({"lang": ["de", "de"]}, {"lang": ["en", "en"]}),
        ({"id": ["007", "008"]}, {"id": [7, 8]}),
        ({"id": [1, 2]}, {"idx": [0, 1]}),
        ({"id": [0, 1], "request_id": "ab"}, {"id": [0, 1], "request_id": "cd"}),
        ({"source": S, "rank": [1, 2]}, {"source": S, "rank": [2, 1]}),
        ({"output": ["yes", "no"]}, {}),
    ],
)
def test_columns_that_may_differ(score, write, ours, theirs):
    write("ref.jsonl", table(**ours, ref=R))
    write("hyp.jsonl", table(**theirs, hyp=H))
    assert score("ref.jsonl -i hyp.jsonl") == CLEAN


def test_two_systems_in_different_orders_beside_text(refusal, write):
    write("a.jsonl", table(qid=[0, 1], hyp=H))
    write("b.jsonl", table(qid=[1, 0], hyp=H[::-1]))
    refusal(f"{write('ref', as_text(R))} -i a.jsonl b.jsonl", "b.jsonl", "references' order")


@pytest.mark.parametrize("ids", [["de-en_1", "de-en_2", "en-de_1"], ["b", "c", "a"]])
@pytest.mark.parametrize("key", ["", "--key doc_id"])
def test_outputs_for_some_of_the_references(score, refusal, write, ids, key):
    rows = records(doc_id=ids, ref=[*R, "das Boot ist rot"])
    write("ref.jsonl", as_jsonl(sorted(rows, key=lambda row: row["doc_id"])))
    write("hyp.jsonl", table(doc_id=ids[:2], hypothesis=H))
    refusal(f"ref.jsonl -i hyp.jsonl {key}", "hyp.jsonl", "--partial")
    assert score(f"ref.jsonl -i hyp.jsonl {key} --partial") == CLEAN


def test_partial_scores_all_systems_on_the_same_rows(run, refusal, write):
    write("ref.jsonl", table(id=[1, 2, 3, 4], ref=[*R, "a b", "c d"]))
    write("a.jsonl", table(id=[1, 2, 3, 9], hyp=[*H, "a b", "x"]))
    write("b.jsonl", table(id=[4, 3, 2, 1], hyp=["c d", None, *H[::-1]]))
    printed = run("score", "ref.jsonl", "-i", "a.jsonl", "b.jsonl", "--partial", "-b")
    assert printed.out.split() == [CLEAN, CLEAN]
    assert "2 of 4 ids" in printed.err
    refusal(f"{write('r', as_text(R))} -i {write('h', H[0])} --partial", "--partial needs ids")


def test_karpathys_splits(score, refusal, write):
    captions = [
        ["a grey cat sleeps on a sofa", "a cat is asleep indoors"],
        ["two kids kick a ball in a park", "children play football outside"],
        ["a man rows a small boat", "someone is rowing on a lake"],
    ]
    images = [
        {"imgid": n, "sentences": [{"tokens": one.split(), "raw": one, "imgid": n} for one in some]}
        for n, some in enumerate(captions)
    ]
    write("ref.json", json.dumps({"images": images, "dataset": "toy"}))
    outputs = records(imgid=[1, 2], caption=["two kids kick a ball", "a man rows a boat"])
    write("hyp.json", json.dumps(outputs))
    refusal("ref.json -i hyp.json", "--partial")
    assert score("ref.json -i hyp.json --partial") == "85.99"


@pytest.mark.parametrize("between", [" ", "\t"])
def test_lines_that_open_with_ids(score, refusal, write, between):
    lines = lambda texts: [f"utt_{n:03}{between}{text}" for n, text in enumerate(texts)]  # noqa: E731
    write("ref", as_text(lines([*R, "good night"])))
    write("hyp", as_text(["utt_002", *lines(H)[::-1]]))
    refusal("ref -i hyp", "--line-ids")
    assert score("ref -i hyp --line-ids") == peer([*H, ""], [*R, "good night"])
    write("hyp", as_text(lines(H)))
    refusal("ref -i hyp --line-ids", "'utt_002' is missing", "--partial")
    assert score("ref -i hyp --line-ids --partial") == CLEAN
    write("ref.jsonl", table(id=["utt_001", "utt_000"], ref=R[::-1]))
    assert score("ref.jsonl -i hyp --line-ids --key id") == CLEAN


def test_lines_that_end_with_ids(score, refusal, write):
    lines = lambda texts: [f"{text} (spk_{n:03})" for n, text in enumerate(texts)]  # noqa: E731
    write("ref.trn", as_text(lines([*R, "good night"])))
    write("hyp.trn", as_text(lines([*H, ""])[::-1]))
    refusal("ref.trn -i hyp.trn", "--line-ids")
    assert score("ref.trn -i hyp.trn --line-ids") == peer([*H, ""], [*R, "good night"])
    write("hyp.trn", as_text([*lines(H), "good night"]))
    refusal("ref.trn -i hyp.trn --line-ids", "hyp.trn", "'good night'")


@pytest.mark.parametrize("ids", [[0, 1, 2], [1, 2, 3], ["request-1", "request-2", "request-3"]])
@pytest.mark.parametrize("order", [[1, 0, 2], [2, 0, 1]])
def test_a_table_out_of_order_beside_plain_text(score, refusal, write, ids, order):
    hypotheses, references = [*H, "good night to you all"], [*R, "good night to all of you"]
    moved = lambda rows: [rows[n] for n in order]  # noqa: E731
    write("hyp.jsonl", table(custom_id=moved(ids), hyp=moved(hypotheses)))
    write("ref", as_text(references))
    refusal("ref -i hyp.jsonl", "hyp.jsonl:custom_id is out of order", "Sort the table")
    assert score("ref -i hyp.jsonl --by-position") == peer(moved(hypotheses), references)
    write("ref", as_text(moved(references)))  # as when both come from one shuffled table
    assert score("ref -i hyp.jsonl") == peer(hypotheses, references)
    write("ref.jsonl", table(id=moved(ids), ref=moved(references)))
    refusal(f"ref.jsonl -i {write('hyp', as_text(hypotheses))}", "ref.jsonl:id is out of order")


@pytest.mark.parametrize("candidates", [1, 3])
def test_an_n_best_list_is_not_scored_as_text(refusal, write, candidates):
    lines = (f"{n} ||| {text} ||| LM= -4 ||| -2" for n, text in enumerate(H))
    write("nbest", as_text(line for line in lines for _ in range(candidates)))
    refusal(f"{write('ref', as_text(R))} -i nbest", "nbest has fields", "parbleu rerank")


def test_ids_and_a_tab_are_not_taken_for_references(score, refusal, write):
    write("ref", as_text(f"{n}\t{text}" for n, text in enumerate(R)))
    write("hyp", as_text(f"{n}\t{text}" for n, text in enumerate(H)))
    assert "-nr" not in refusal("ref -i hyp", "--line-ids")
    assert score("ref -i hyp --line-ids") == CLEAN
    refusal(f"ref -i {write('plain', as_text(H))}", "ref:2")
    assert score("ref:2 -i plain") == CLEAN


@pytest.mark.parametrize(
    ("reference", "output", "names"),
    [
        ("ref/{}.txt", "hyp/{}.txt", ["de", "en"]),
        ("test.{}.ref", "out/test.{}.hyp", ["en-de", "de-en"]),
        ("ref/wmt{}.txt", "hyp/wmt{}.txt", ["22", "23"]),
    ],
)
@pytest.mark.parametrize("extra_rows", [0, 1])
def test_a_file_for_each_set(refusal, score, write, reference, output, names, extra_rows):
    for name, ours, theirs in zip(
        names, [S + S[:extra_rows], H], [S + S[:extra_rows], R], strict=True
    ):
        write(reference.format(name), as_text(theirs))
        write(output.format(name), as_text(f"{line} ." for line in ours))
    pattern = f"'{reference.format('{set}')}' -i '{output.format('{set}')}'"
    refusal(f"{reference.format('*')} -i {output.format('*')}", pattern)
    texts = [S + S[:extra_rows]] * 2, (H, R)
    alone = [peer([f"{line} ." for line in ours], theirs) for ours, theirs in texts]
    assert score(pattern).split()[:2] == [it for _, it in sorted(zip(names, alone, strict=True))]


def test_sets_whose_names_do_not_pair_up(refusal, write):
    for name, lines in {"ref/deu": S, "ref/eng": R, "hyp/1": S[:1] * 2, "hyp/2": H}.items():
        write(name, as_text(lines * 3))
    refusal("ref/* -i hyp/*", "{set}")


@pytest.mark.parametrize("names", ["12", "AB", ["ann", "bob"]])
def test_several_references_of_one_set(score, write, names):
    other = ["a red ship left the dock", "we had warm soup at noon"]
    for name, lines in zip(names, [R, other], strict=True):
        write(f"ref.{name}", as_text(lines))
        write(f"sys.{name}", as_text(H))
    flag = "--by-position" * ("ann" in names)
    assert score(f"ref.* -i sys.* {flag}") == "81.33 81.33"


def test_groups_by_two_labels(run, write):
    write("long.jsonl", table(system="aabb", pair="xyxx", ref=R * 2, hyp=H + R))
    printed = run("score", "long.jsonl", "--by", "system", "--by", "pair", "-f", "csv").out
    assert [row[1:4] for row in csv.reader(io.StringIO(printed))][1:] == [
        ["a / x", "1", peer(H[:1], R[:1])],
        ["a / y", "1", peer(H[1:], R[1:])],
        ["b / x", "2", "100.00"],
        ["(mean)", "4", "71.33"],
        ["(all)", "4", peer(H + R, R * 2)],
    ]
    [chunk] = open_corpus(["long.jsonl"], [], labels=["system", "pair"], notify=print).chunks()
    assert chunk.labels[1].parts == ("a", "y")
