"""Notices about text that is scored as it is."""

import json

import pytest
import sacrebleu
from support import FLUENT, REFERENCE, A, X, Z, lines, write

CHINESE = "今天下午我们去公园散步。"


@pytest.mark.parametrize(
    ("marked", "notice"),
    [
        ("the red bo@@ at left the po@@ rt", "subword marks"),
        ("▁the ▁red ▁bo at ▁left ▁the ▁port", "subword marks"),
        ("the red bo ##at left the port", "subword marks"),
        (f"<s>{A}</s><pad>", "special tokens"),
        (f"{A}<|im_end|>", "special tokens"),
        (f"<think>a boat?</think> {A}", "<think> block"),
    ],
)
def test_markers_are_scored_as_given_with_a_notice_until_stripped(run, marked, notice):
    files = write("ref", [Z, A]), "-i", write("hyp", [Z, marked])
    printed = run("score", *files, "-b")
    assert printed.out == f"{sacrebleu.corpus_bleu([Z, marked], [[Z, A]]).score:.2f}\n"
    assert all(part in printed.err for part in (notice, "1 of 2", "50%", "line 2", "--strip"))
    stripped = run("score", *files, "--strip", "-f", "json")
    result = json.loads(stripped.out)
    assert (result["score"], stripped.err) == (100, "")
    assert "|strip:yes|" in result["signature"]
    assert (
        json.loads(run("score", *files, "--signature", result["signature"], "-f", "json").out)
        == result
    )


def test_other_notices(run):
    def notices(hypotheses, *flags, references=None):
        return run(
            "score",
            write("ref", references or lines(REFERENCE)),
            "-i",
            write("hyp", hypotheses),
            *flags,
        ).err

    clean = lines(FLUENT)
    assert notices(clean) == ""
    tokenized = [text.replace(".", " .") for text in clean]
    assert "tokenized already" in notices(tokenized)
    assert notices(tokenized, "--force") == notices(tokenized, "-q") == ""
    assert "no output in 1 of 24 segments (4.17%), such as line 3" in notices(
        [*clean[:2], "", *clean[3:]]
    )
    assert "such as line 6" in notices([*clean[:5], *clean[6:], X])
    assert "NFC" in notices(["cafe\u0301"], references=["café"])
    assert "-tok auto" in notices(["今天"], "-tok", "13a", references=["今天"])
    assert "no effect" in notices(clean, "-m", "chrf", "-lc")


def test_no_notice_on_clean_systems(run, data):
    for folder in (data / "wmt22").iterdir():
        files = *sorted(folder.glob("ref.*")), "-i", *(folder / "systems").iterdir()
        assert run("score", *files).err == ""


@pytest.mark.parametrize(("dropped", "added"), [(500, 1900), (1000, 1040)])
def test_a_slip_in_real_output_is_found(run, data, dropped, added):
    texts = lines(data / "wmt22/de-en/systems/Online-B.txt")
    texts.insert(added, texts.pop(dropped))
    notice = run("score", data / "wmt22/de-en/ref.A.txt", "-i", write("hyp", texts)).err
    assert abs(int(notice.partition("such as line ")[2].partition(":")[0]) - dropped) <= 3


@pytest.mark.parametrize(
    ("references", "flags", "notice"),
    [
        ([A, ""], "", "ref: a blank reference for an output in 1 of 2 segments"),
        ([A, Z], "--signature nrefs:2|tok:13a", "has nrefs:2"),
        ([A, Z], "-parn 9", "no effect without --paired-ar"),
        ([A, Z], "-m chrf --convention nltk", "is for BLEU"),
        ([CHINESE] * 2, "-m ter -l zh-en", "--ter-normalized"),
        ([CHINESE] * 2, "--convention nltk", "-tok auto"),
    ],
)
def test_more_notices(run, references, flags, notice):
    words = "score", write("ref", references), "-i", write("hyp", [A, X])
    assert notice in run(*words, *flags.split()).err
