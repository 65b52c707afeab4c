"""Intervals, tests and the report, from the command."""

import pytest
import sacrebleu
from support import FLUENT, REFERENCE, ROOT, SYSTEMS, A, X, lines, peer_score, write


def test_an_interval_is_sacrebleus(run):
    peer = sacrebleu.BLEU().corpus_score(lines(FLUENT), [lines(REFERENCE)], n_bootstrap=1000)
    printed = run("score", REFERENCE, "-i", FLUENT, "-ci").out
    assert f"± {peer._ci:.2f}  {peer._mean:.2f}" in printed


def test_compare_writes_its_report(run, tmp_path):
    groups = ROOT / "examples" / "domains.txt"
    printed = run(
        "compare", REFERENCE, "-i", *SYSTEMS, "--by", groups, "--html", "r.html", "--strip"
    ).out
    assert all(f"{peer_score(path):.2f}" in printed for path in SYSTEMS)
    assert "strip:yes" in printed
    assert "recipe" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("flags", ["--seed 3 --trials 500", "--test bootstrap --resamples 300"])
def test_a_comparisons_signature_reruns_its_test(run, flags):
    words = "compare", REFERENCE, "-i", *SYSTEMS
    first = run(*words, *flags.split()).out
    assert run(*words, "--signature", first.splitlines()[-1]).out == first


def test_numbers_alone_have_their_intervals(run):
    words = "score", write("ref", [A]), "-i", "ref", write("hyp", [X])
    assert run(*words, "-ci", "-b", "-sh").out == "100.00 ± 0.00\n0.00 ± 0.00\n"
