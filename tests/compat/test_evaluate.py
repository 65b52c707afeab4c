"""The evaluate drop-in against recorded values and against sacreBLEU, which three of them wrap."""

import math
import random
import sys
from types import SimpleNamespace

import pytest
import sacrebleu
from support import A, X, Z, random_texts

from parbleu import InputError
from parbleu.compat import evaluate


def test_golden_values(golden):
    metric, checked = evaluate.load("bleu"), 0
    for case in golden:
        for key, expected in case["values"].get("hf_evaluate", {}).items():
            output = metric.compute(
                predictions=case["hypotheses"],
                references=case["references"],
                smooth=key == "smooth",
            )
            if isinstance(expected, (int, float)):
                assert output["bleu"] == pytest.approx(expected, abs=1e-12), case["id"]
                checked += 1
    assert checked >= 70


def test_bleu_output():
    pair = {"predictions": ["a b c x"], "references": [["a b c d e", "a b c d e f"]]}
    output = evaluate.load("bleu").compute(**pair, max_order=2, smooth=True)
    assert output == {
        "bleu": pytest.approx(math.exp(1 - 5 / 4) * math.sqrt(4 / 5 * 3 / 4)),
        "precisions": pytest.approx([4 / 5, 3 / 4]),
        "brevity_penalty": pytest.approx(math.exp(1 - 5 / 4)),
        "length_ratio": 4 / 5,
        "translation_length": 4,
        "reference_length": 5,
    }


@pytest.mark.parametrize(
    ("smooth", "precisions"),  # from evaluate 0.4.6
    [(False, [0.8333333333333334, 0.6, 0.25, 0.0]), (True, [0.8571428571428571, 2 / 3, 0.4, 0.25])],
)
def test_precisions_to_the_last_digit(smooth, precisions):
    pair = {"predictions": ["the cat sat on the mat"], "references": ["the cat is on the mat"]}
    assert evaluate.load("bleu").compute(**pair, smooth=smooth)["precisions"] == precisions


def test_own_tokenizer():
    pair = {"predictions": ["abx "], "references": ["abc "]}
    assert evaluate.load("bleu").compute(**pair, tokenizer=list, max_order=1)["bleu"] == 3 / 4


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("name", "options", "original", "keys"),
    [
        (
            "sacrebleu",
            {"smooth_method": "floor", "tokenize": "intl"},
            sacrebleu.BLEU(smooth_method="floor", tokenize="intl"),
            "score counts totals precisions bp sys_len ref_len",
        ),
        (
            "chrf",
            {"word_order": 2},
            sacrebleu.CHRF(word_order=2),
            "score char_order word_order beta",
        ),
        ("ter", {"ignore_punct": True}, sacrebleu.TER(no_punct=True), "score num_edits ref_length"),
    ],
)
def test_sacrebleus_metrics(seed, name, options, original, keys):
    rng = random.Random(seed)
    predictions, *streams = (random_texts(rng, 9) for _ in range(3))
    references = [list(row) for row in zip(*streams, strict=True)]
    metric = evaluate.load(name)
    metric.add(prediction=predictions[0], reference=references[0])
    metric.add_batch(predictions=predictions[1:5], references=references[1:5])
    output = metric.compute(predictions=predictions[5:], references=references[5:], **options)
    expected = original.corpus_score(predictions, streams)
    assert output == {key: pytest.approx(getattr(expected, key)) for key in keys.split()}


def test_compute_starts_afresh_unless_it_fails():
    metric, references = evaluate.load("sacrebleu"), [A]
    metric.add(prediction=A, references=references)
    references[0] = Z
    with pytest.raises(InputError, match="2 predictions but 1"):
        metric.add_batch(predictions=[A, X], references=[[A, Z]])
    with pytest.raises(InputError):
        metric.compute(tokenize="no such tokenizer")
    assert metric.compute()["score"] == 100
    with pytest.raises(InputError):
        metric.compute()


def test_add_takes_either_spelling():
    metric = evaluate.load("sacrebleu")
    metric.add(predictions=A, references=[A])
    metric.add(prediction=X, reference=Z)
    metric.add(prediction="", references=Z)
    assert metric.compute()["score"] == pytest.approx(
        sacrebleu.corpus_bleu([A, X, ""], [[A, Z, Z]]).score
    )
    with pytest.raises(InputError, match="reference="):
        metric.add(prediction=A)


# The keys that evaluate 0.4.6's own `combine` gives.
@pytest.mark.parametrize(
    ("metrics", "force_prefix", "keys"),
    [
        (
            ["chrf", "ter"],
            False,
            "chr_f_score char_order word_order beta ter_score num_edits ref_length",
        ),
        (
            ["ter", "ter"],
            False,
            "ter_0_score ter_0_num_edits ter_0_ref_length "
            "ter_1_score ter_1_num_edits ter_1_ref_length",
        ),
        ({"edits": "ter"}, True, "edits_score edits_num_edits edits_ref_length"),
    ],
)
def test_combine(metrics, force_prefix, keys):
    combined = evaluate.combine(metrics, force_prefix)
    combined.add(A, [A])
    combined.add_batch([X], [[Z]])
    output = combined.compute(predictions=["we ate"], references=[[Z]])
    assert list(output) == keys.split()
    expected = sacrebleu.corpus_ter([A, X, "we ate"], [[A, Z, Z]])
    assert list(output.values())[-3:] == [pytest.approx(expected.score), 10, 18]


def test_what_cannot_be_loaded(monkeypatch):
    with pytest.raises(InputError, match="num_process"):
        evaluate.load("bleu", num_process=2)
    monkeypatch.setitem(sys.modules, "evaluate", None)
    with pytest.raises(ImportError, match="This needs evaluate"):
        evaluate.load("rouge")
    monkeypatch.setitem(sys.modules, "evaluate", evaluate)
    with pytest.raises(InputError, match="parbleu run"):
        evaluate.load("rouge")


def test_another_metric_is_the_real_packages(monkeypatch):
    real = SimpleNamespace(__name__="evaluate", load=lambda *args, **options: (args, options))
    monkeypatch.setitem(sys.modules, "evaluate", real)
    assert evaluate.load("rouge", "a", num_process=2) == (("rouge", "a"), {"num_process": 2})
