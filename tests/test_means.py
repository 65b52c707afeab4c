"""The mean of sentence scores, the conventions that take it, and metrics by name."""

import random
from statistics import fmean

import pytest
import sacrebleu
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu
from support import A, Z, random_texts

import parbleu
from parbleu import BLEU, CHRF, TER, InputError, RunningTotal
from parbleu.analysis.conventions import find_matches
from parbleu.integrations import Reward

H = ["the red boat left the dock", "we ate warm soup at noon"]
rng = random.Random(0)
HYPOTHESES, REFERENCES = random_texts(rng, 300), [f"{text} a" for text in random_texts(rng, 300)]


@pytest.mark.parametrize(
    ("kind", "peer"),
    [
        (BLEU, sacrebleu.sentence_bleu),
        (CHRF, sacrebleu.sentence_chrf),
        (TER, sacrebleu.sentence_ter),
    ],
)
def test_the_mean_is_labelled_and_adds_exactly(kind, peer):
    scores = [peer(one, [other]).score for one, other in zip(HYPOTHESES, REFERENCES, strict=True)]
    metric = kind(aggregate="mean")
    result = metric.corpus(HYPOTHESES, REFERENCES)
    assert result.score == pytest.approx(fmean(scores), abs=1e-9)
    assert metric.sentences(HYPOTHESES, REFERENCES) == pytest.approx(scores, abs=1e-12)
    assert repr(result).endswith(f"-mean = {result:.2f} (the mean of 300 sentence scores)")
    assert kind.from_signature(result.signature).corpus(HYPOTHESES, REFERENCES) == result
    total = RunningTotal(metric)
    for start in reversed(range(0, 300, 7)):
        total.update(HYPOTHESES[start : start + 7], REFERENCES[start : start + 7])
    assert total.compute() == result
    assert (metric.pairwise(H, [A, Z]) == kind().pairwise(H, [A, Z])).all()
    with pytest.raises(InputError, match="different settings"):
        kind().score(total.stats)


def test_means_can_be_compared():
    systems = {"a": HYPOTHESES, "b": REFERENCES}
    found = parbleu.compare(systems, REFERENCES, "bleu-mean")["BLEU-mean"]
    mean = BLEU().sentences(HYPOTHESES, REFERENCES).mean()
    assert found.pair("b", "a").difference == pytest.approx(100 - mean)
    assert found.systems["a"].low < mean < found.systems["a"].high


def test_llamafactory():
    def recipe(hypotheses, references):
        smooth = SmoothingFunction().method3
        pairs = zip(hypotheses, references, strict=True)
        return fmean(
            round(100 * sentence_bleu([[*b]], [*a], smoothing_function=smooth), 4) for a, b in pairs
        )

    references = [f"{A}\n", f"{Z}\n"]
    assert f"{parbleu.corpus_bleu(H, references, convention='llamafactory'):.4f}" == "75.1860"
    sides = [*HYPOTHESES, " 猫\n", "a", "x"], [*REFERENCES, "猫 在\n", "", "x\n\n"]
    result = parbleu.corpus_bleu(*sides, convention="llamafactory")
    assert result.score == pytest.approx(recipe(*sides), abs=1e-9)
    assert find_matches("75.1860", H, references)[0].settings == {"convention": "llamafactory"}


def test_codexglue():
    """Recorded from lm_eval 0.4.13's code_x_glue task."""
    sides = (
        ["Return the user_id or null", "close file"],
        ["Returns the user_id, or None.", "Close the file"],
    )
    assert f"{parbleu.corpus_bleu(*sides, convention='codexglue'):.4f}" == "50.9408"
    assert find_matches("50.9408", *sides)[0].settings == {"convention": "codexglue"}
    for hypothesis, reference, score in RECORDED:
        result = parbleu.sentence_bleu(hypothesis, reference, convention="codexglue")
        assert result.score == pytest.approx(score, rel=1e-9)


RECORDED = [
    ("", "gets the value", 4.978706836786395),
    ("zzz", "gets the value", 4.493053873107152e-76),
    ("value", "gets the value", 36.787944117144235),
    ("Gets x.y &amp; 1.5-2 <skipped>", "gets X.Y & 1.5 - 2", 52.664038784792666),
    ("İd of café_x²", "i̇d of café x²", 70.34711503007026),
    ("a b c d e f", "", 2.357778394613524e-76),
]


def test_orders_by_name_stand_side_by_side():
    names = ["bleu-1", "BLEU-2", "bleu-3", "bleu-4", "chrf++"]
    found = parbleu.compare({"a": H}, [A, Z], names, resamples=1).metrics
    peers = [
        *(sacrebleu.BLEU(max_ngram_order=n) for n in range(1, 5)),
        sacrebleu.CHRF(word_order=2),
    ]
    assert list(found) == ["BLEU-1", "BLEU-2", "BLEU-3", "BLEU-4", "chrF2++"]
    assert [one.systems["a"].score for one in found.values()] == pytest.approx(
        [peer.corpus_score(H, [[A, Z]]).score for peer in peers]
    )
    assert len({Reward(metric=name).__name__ for name in names}) == 5
    for name in ("bleu-0", "bleu-33", "nist-mean", "rouge"):
        with pytest.raises(InputError):
            RunningTotal(name)


def test_the_frameworks_own_numbers():
    """Recorded from LLaMA-Factory 0.9.5's ComputeSimilarity, and ms-swift 4.6.0's metric."""
    sides = (
        ["今天下午我们去学校散步。", "the red boat left"],
        ["今天下午我们去公园散步。", "the red boat left the port"],
    )
    assert parbleu.corpus_bleu(*sides, convention="llamafactory").score == pytest.approx(61.1499)
    swift = BLEU(convention="nltk", tokenize="jieba", smooth="exp", aggregate="mean")
    assert swift.corpus(*sides).score == pytest.approx(49.322425, abs=1e-6)
