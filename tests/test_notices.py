"""Notices about text that is scored as it is."""

import json
import re

import pytest
import sacrebleu
from support import FLUENT, REFERENCE, A, X, Z, lines, write

from parbleu import BLEU, InputWarning

CHINESE = "今天下午我们去公园散步。"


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
        ([CHINESE] * 2, "-m ter --no-ter-asian-support", "--ter-normalized"),
        ([CHINESE] * 2, "--convention nltk", "-tok auto"),
    ],
)
def test_more_notices(run, references, flags, notice):
    words = "score", write("ref", references), "-i", write("hyp", [A, X])
    assert notice in run(*words, *flags.split()).err


def test_a_slip_is_found_anywhere_in_a_file(run, data):
    folder = data / "wmt22/de-en"
    texts = lines(folder / "systems/Online-B.txt") * 5
    texts.insert(6800, texts.pop(5000))
    notice = run(
        "score", write("ref", lines(folder / "ref.A.txt") * 5), "-i", write("hyp", texts)
    ).err
    rows, line = re.search(r"in ([\d,]+) of 9,920 .* line (\d+)", notice).groups()
    assert int(rows.replace(",", "")) == pytest.approx(1800, abs=100)
    assert int(line) == pytest.approx(5000, abs=5)


HINDI = "वह आज सुबह बाजार गया।"
PLAIN = "--plain-punctuation"


@pytest.mark.parametrize(
    ("hypothesis", "reference", "notice", "cure"),
    [
        (
            'er sagte "das Boot ist rot" zu mir',
            "er sagte „das Boot ist rot“ zu mir",
            "quotation",
            PLAIN,
        ),
        ("he said “the boat is red” to me", 'he said "the boat is red" to me', "quotation", PLAIN),
        ("we can't stay at the house", "we can’t stay at the house", "apostrophes", PLAIN),
        ("今天下午,我们去散步!", "今天下午，我们去散步！", "another width", PLAIN),
        (HINDI.replace("।", " ।"), HINDI, "danda", PLAIN),
        (
            "we can&#39;t stay at the old house",
            "we can't stay at the old house",
            "entities",
            "--strip",
        ),
        ("un caf&eacute; au lait chaud", "un café au lait chaud", "entities", "--strip"),
    ],
)
def test_a_notice_names_the_file_and_a_cure_that_works(run, hypothesis, reference, notice, cure):
    files = write("ref", [reference] * 3), "-i", write("hyp", [hypothesis] * 3), "-w", "4", "-b"
    printed = run("score", *files)
    [line] = printed.err.splitlines()
    assert all(part in line for part in ("hyp: ", notice, "3 of 3", cure))
    name = "zh" if "今" in reference else "13a"
    standard = sacrebleu.corpus_bleu([hypothesis] * 3, [[reference] * 3], tokenize=name).score
    assert printed.out == f"{standard:.4f}\n"
    assert (cure != PLAIN) or f"BLEU by about {100 - standard:+.1f}" in line
    assert run("score", *files, cure, "-m", "bleu", "chrf", "ter") == (
        "100.0000\n" * 2 + "0.0000\n",
        "",
    )
    with pytest.warns(InputWarning, match=notice):
        alone = BLEU().sentence(hypothesis, reference).score
    assert alone == pytest.approx(
        sacrebleu.sentence_bleu(hypothesis, [reference], tokenize=name).score
    )


@pytest.mark.parametrize(
    ("pair", "notice", "cure", "tokenizers"),
    [
        (
            ("今天下午 我们 去 学校 散步 。", "今天下午 我们 去 公园 散步 。"),
            "cut into words",
            "-tok none",
            ("zh", "none"),
        ),
        (
            ("나는 매일 아침 역까지 걸어갑니다.", "나는 매일 저녁 역까지 걸어갑니다."),
            "Korean",
            "-l ko",
            ("13a", "ko-mecab"),
        ),
    ],
)
def test_notices_about_the_tokenizer(run, pair, notice, cure, tokenizers):
    files = write("ref", pair[1:]), "-i", write("hyp", pair[:1]), "-b"
    scores = [
        sacrebleu.sentence_bleu(pair[0], pair[1:], tokenize=name).score for name in tokenizers
    ]
    printed = run("score", *files)
    assert (printed.out, notice in printed.err, cure in printed.err) == (
        f"{scores[0]:.2f}\n",
        True,
        True,
    )
    assert run("score", *files, *cure.split()) == (f"{scores[1]:.2f}\n", "")


@pytest.mark.parametrize(
    ("hypotheses", "references", "notice"),
    [
        (["the <unk> left", Z], ["the <unk> sank", Z], "<unk> in both"),
        ([A, Z], ["лодка ушла из порта", "мы ели хлеб"], "another script"),
        ([CHINESE] * 2, ["私は毎朝駅まで歩きます。"] * 2, "another script"),
    ],
)
def test_one_notice_for_a_cause_however_many_systems_have_it(run, hypotheses, references, notice):
    systems = [write(name, hypotheses) for name in "abcdef"]
    [line] = run(
        "score", write("ref", references), "-i", *systems, "-m", "bleu", "chrf"
    ).err.splitlines()
    assert all(part in line for part in ("a: ", notice, "Also in b, c, d and 2 more"))


def test_the_size_of_a_real_difference_in_quotes(run, data):
    folder = data / "wmt24/en-de"
    sized = 0
    for system in (folder / "systems").iterdir():
        words = "score", folder / "ref.A.txt", "-i", system, "-f", "json"
        printed, plain = run(*words), run(*words, PLAIN)
        for effect in re.findall(r"quotation marks .* by about (\S+)\.", printed.err):
            gain = json.loads(plain.out)["score"] - json.loads(printed.out)["score"]
            assert float(effect) == pytest.approx(gain, abs=0.2)
            sized += 1
    assert sized


def test_output_that_copies_the_source(run):
    source = write("source", ["das rote Boot", "wir assen Brot", "OK"])
    references = write("ref", ["the red boat", "we ate bread", "OK"])
    files = references, "-i", references, source, "--source", source
    printed = run("compare", *files, "--html", "report.html")
    [line] = printed.err.splitlines()
    assert "source: output that copies the source" in line
    assert "2 of 3" in line
