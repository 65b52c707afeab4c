"""Intervals, tests and the report, from the command."""

import csv
import json
from pathlib import Path

import pytest
import sacrebleu
from studies import corpus
from support import FLUENT, REFERENCE, ROOT, SYSTEMS, A, X, lines, peer_score, write

RELEASE = json.loads((ROOT / "tests/stored/comparisons/version-1.json").read_bytes())
DOMAINS = ROOT / "examples" / "domains.txt"


@pytest.fixture
def files(run):
    """Three systems, from best to worst, in folders that their names leave out."""
    systems, references = corpus(120, 0.1, 0.1, 0.3)
    Path("out").mkdir()
    for name, output in zip(("old", "same", "bad"), systems.values(), strict=True):
        write(f"out/{name}.txt", output)
    write("ref", references)


@pytest.mark.parametrize("example", RELEASE["examples"], ids=lambda one: one["command"])
def test_a_released_signature_gives_its_numbers(run, example):
    for name, texts in RELEASE["files"].items():
        write(name, texts)
    signature = example["signature"]
    for _ in range(2):  # the second time, with the signature that the first printed
        words = *example["command"].split(), "--signature", signature, "-f", "json"
        [found] = json.loads(run(*words).out)["metrics"]
        assert found["pairs"] == example["pairs"]
        for ours, theirs in zip(found["systems"], example["systems"], strict=True):
            assert {key: ours[key] for key in theirs} == theirs
        signature = found["signature"]
        assert "|unit:segment|" in signature


def test_an_interval_is_sacrebleus(run):
    peer = sacrebleu.BLEU().corpus_score(lines(FLUENT), [lines(REFERENCE)], n_bootstrap=1000)
    printed = run("score", REFERENCE, "-i", FLUENT, "-ci", "--convention", "sacrebleu").out
    assert f"± {peer._ci:.2f}  {peer._mean:.2f}" in printed


def test_compare_writes_its_report(run, tmp_path):
    printed = run(
        "compare", REFERENCE, "-i", *SYSTEMS, "--by", DOMAINS, "--html", "r.html", "--strip"
    ).out
    assert all(f"{peer_score(path):.2f}" in printed for path in SYSTEMS)
    assert "strip:yes" in printed
    assert "recipe" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "flags", ["--seed 3 --trials 500", "--test bootstrap --resamples 300", "--unit segment"]
)
def test_a_comparisons_signature_reruns_its_test(run, flags):
    words = "compare", REFERENCE, "-i", *SYSTEMS
    first = run(*words, *flags.split()).out
    assert run(*words, "--signature", first.splitlines()[-1]).out == first


def test_numbers_alone_have_their_intervals(run):
    words = "score", write("ref", [A]), "-i", "ref", write("hyp", [X])
    assert run(*words, "-ci", "-b", "-sh").out == "100.00 ± 0.00\n0.00 ± 0.00\n"


def test_the_output_names_the_unit(run, files):
    words = "compare", "ref", "-i", "out/old.txt", "out/bad.txt"
    assert all(text in run(*words).out for text in ("of 20 blocks", "|unit:block|"))
    assert "of 120 segments" in run(*words, "--unit", "segment").out
    assert "--documents" in run(*words, "--unit", "document", code=1).err


@pytest.mark.parametrize("form", ["text", "markdown", "latex", "csv", "json"])
def test_each_group_and_their_mean_in_every_format(run, form):
    labels, outputs, references = lines(DOMAINS), lines(FLUENT), lines(REFERENCE)
    expected = {}
    for label in dict.fromkeys(labels):
        rows = [row for row, one in enumerate(labels) if one == label]
        own = [outputs[row] for row in rows], [[references[row] for row in rows]]
        expected[label] = sacrebleu.corpus_bleu(*own).score
    expected["(mean)"] = sum(expected.values()) / 3
    printed = run("compare", REFERENCE, "-i", *SYSTEMS, "--by", DOMAINS, "-f", form).out
    if form == "json":
        found = {
            it["group"]: it["metrics"][0]["systems"][0] for it in json.loads(printed)["groups"]
        }
        assert {name: one["score"] for name, one in found.items()} == pytest.approx(expected)
    elif form == "csv":
        rows = [row for row in csv.DictReader(printed.splitlines()) if row["system"] == FLUENT.name]
        found = {row["group"]: float(row["score"]) for row in rows}
        assert found == pytest.approx(expected | {"(all)": peer_score()}, abs=0.005)
    else:
        for name, score in expected.items():
            assert any(name in line and f"{score:.2f}" in line for line in printed.splitlines())


@pytest.mark.parametrize("flag", ["-ci", "--paired-ar", "--paired-bs"])
def test_scores_tests_take_groups(run, flag):
    printed = run("score", REFERENCE, "-i", *SYSTEMS, "--by", DOMAINS, flag, "-f", "json").out
    groups = {one["group"]: one["metrics"][0] for one in json.loads(printed)["groups"]}
    assert list(groups) == ["news", "recipe", "chat", "(mean)"]
    others = [pair["other"] for pair in groups["(mean)"]["pairs"]]
    assert others == ([] if flag == "-ci" else [FLUENT.name] * 2)


@pytest.mark.parametrize("baseline", ["old.txt", "out/old.txt", "./out/../out/old.txt"])
def test_the_baseline_goes_by_its_name_or_its_path(run, files, baseline):
    words = "compare", "ref", "-i", "out/bad.txt", "out/old.txt", "-f", "json"
    assert json.loads(run(*words, "--baseline", baseline).out)["baseline"] == "old.txt"
    assert "one of bad.txt, old.txt" in run(*words, "--baseline", "other/old.txt", code=1).err


@pytest.mark.parametrize("metric", ["bleu", "ter"])
def test_only_a_worse_system_fails_the_check(run, files, metric):
    def check(baseline, other, *more, code):
        inputs = f"out/{baseline}.txt", f"out/{other}.txt"
        words = "compare", "ref", "-i", *inputs, "--baseline", inputs[0], "-m", metric
        return run(*words, "--fail-if-worse", *more, code=code)

    check("old", "same", code=0)
    check("bad", "old", code=0)
    printed = check("old", "bad", code=3)
    assert "bad.txt is significantly worse than old.txt" in printed.err
    check("old", "bad", "-o", "table", "--html", "r.html", code=3)
    assert Path("table").read_text(encoding="utf-8") == printed.out != ""
    assert Path("r.html").exists()


@pytest.mark.parametrize(
    ("size", "flags", "message"),
    [
        (5, "-i ref bad --baseline ref", "significant with only 5 segments"),
        (6, "-i ref bad bad --baseline ref", "significant with only 6 segments"),
        (60, "-i ref bad --baseline ref --trials 10", "significant with so few trials"),
        (60, "-i ref --baseline ref", "at least one other"),
        (60, "-i ref bad", "--baseline NAME"),
    ],
)
def test_a_check_that_could_not_fail_is_an_error(run, size, flags, message):
    write("ref", [A] * size), write("bad", [X] * size)
    assert message in run("compare", "ref", *flags.split(), "--fail-if-worse", code=1).err


def test_a_failed_check_writes_the_csv_that_a_passed_one_does(run):
    words = "compare", write("ref", [A] * 6), "-i", "ref", write("坏", [X] * 6), "--baseline", "ref"
    run(*words, "-o", "plain.csv")
    run(*words, "--fail-if-worse", "-o", "failed.csv", code=3)
    assert Path("failed.csv").read_bytes() == Path("plain.csv").read_bytes()
    assert Path("failed.csv").read_bytes().startswith("\ufeff".encode())


def test_six_segments_can_fail_the_check(run):
    words = "compare", write("ref", [A] * 6), "-i", "ref", write("bad", [X] * 6)
    run(*words, "--baseline", "ref", "--fail-if-worse", code=3)
