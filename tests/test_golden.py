"""Each convention against the recorded output of the tool that it stands for."""

import pytest

from parbleu import BLEU, CHRF, NIST, TER

# The cases are odd on purpose.
pytestmark = pytest.mark.filterwarnings("ignore::parbleu.InputWarning")

KEEP_CASE = {"lowercase": False}
NO_PTB = {"tokenize": "none"}  # these were recorded from the scorer alone
BLEU_VALUES = [
    ("sacrebleu", ["sacrebleu", "default"], 1, {}),
    ("sacrebleu", ["sacrebleu", "lowercase"], 1, {"lowercase": True}),
    ("sacrebleu", ["sacrebleu", "effective_order"], 1, {"effective_order": True}),
    *[
        ("sacrebleu", ["sacrebleu", f"smooth={s}"], 1, {"smooth": s})
        for s in ("none", "floor", "add-k")
    ],
    *[
        ("sacrebleu", ["sacrebleu", f"tok={t}"], 1, {"tokenize": t})
        for t in ("none", "intl", "zh", "char")
    ],
    *[
        ("nltk", ["nltk", f"method{number}"], 100, {"smooth": smooth})
        for number, smooth in enumerate(["none", "floor", "add-k", "exp", "exp-length"])
    ],
    ("nltk", ["nltk", "bleu2"], 100, {"weights": (0.5, 0.5)}),
    ("huggingface", ["hf_evaluate", "default"], 100, {}),
    ("huggingface", ["hf_evaluate", "smooth"], 100, {"smooth": "add-k-all"}),
    *[
        ("coco", ["pycocoevalcap", "bleu1to4", n], 100, {"max_order": n + 1, **NO_PTB})
        for n in range(4)
    ],
    *[
        ("coco", ["pycocoevalcap", r], 100, {"ref_length": r, **NO_PTB})
        for r in ("average", "shortest")
    ],
    ("multi-bleu", ["multi-bleu.perl", "default"], 1, {}),
    ("multi-bleu", ["multi-bleu.perl", "lc"], 1, {"lowercase": True}),
    ("multi-bleu-detok", ["multi-bleu-detok.perl", "default"], 1, {}),
    ("multi-bleu-detok", ["multi-bleu-detok.perl", "lc"], 1, {"lowercase": True}),
]
MTEVAL_RUNS = [
    ("mteval-v11b", "mteval-v11b.pl", "default", {}),
    ("mteval-v11b", "mteval-v11b.pl", "-c", KEEP_CASE),
    ("mteval-v13a", "mteval-v13a.pl", "default", {}),
    ("mteval-v13a", "mteval-v13a.pl", "-c", KEEP_CASE),
    ("mteval-v13a", "mteval-v14.pl", "-c", KEEP_CASE),
    (
        "mteval-v13a",
        "mteval-v14.pl",
        "-c --international-tokenization",
        {**KEEP_CASE, "tokenize": "intl"},
    ),
]
MTEVAL_BLEU_RUNS = [
    *MTEVAL_RUNS,
    ("mteval-v13a", "mteval-v13a.pl", "-c --no-smoothing", {**KEEP_CASE, "smooth": "none"}),
    (
        "mteval-v13a",
        "mteval-v13a.pl",
        "-c --brevity-penalty shortest",
        {**KEEP_CASE, "ref_length": "shortest"},
    ),
]
BLEU_VALUES += [(c, [tool, run, "bleu"], 100, s) for c, tool, run, s in MTEVAL_BLEU_RUNS]


def check(golden, path, score, scale=1):
    """Where the tool died there is no value to match, but we must still give a score."""
    checked, wrong = 0, {}
    for case in golden:
        ours, expected = score(case["hypotheses"], case["references"]), case["values"]
        for key in path:
            is_there = expected is not None and (isinstance(expected, list) or key in expected)
            expected = expected[key] if is_there else None
        if isinstance(expected, (list, int, float)):
            checked += 1
            scaled = (
                [scale * one for one in expected]
                if isinstance(expected, list)
                else scale * expected
            )
            if ours != pytest.approx(scaled, abs=1e-9, rel=0):
                wrong[case["id"]] = ours, scaled
    assert not wrong
    assert checked >= 35


@pytest.mark.parametrize(("convention", "path", "scale", "settings"), BLEU_VALUES, ids=str)
def test_bleu(golden, convention, path, scale, settings):
    metric = BLEU(convention=convention, **settings)
    check(golden, path, lambda *pair: metric.corpus(*pair).score, scale)


@pytest.mark.parametrize(
    ("convention", "path", "scale"),
    [
        ("sacrebleu", ["sacrebleu", "sentence"], 1),
        ("nltk", ["nltk", "sentence"], 100),
        ("coco", ["pycocoevalcap", "sentence_bleu4"], 100),
    ],
)
def test_sentence_bleu(golden, convention, path, scale):
    metric = BLEU(convention=convention, **NO_PTB if convention == "coco" else {})
    check(golden, path, lambda *pair: list(metric.sentences(*pair)), scale)


@pytest.mark.parametrize(("convention", "tool", "run", "settings"), MTEVAL_RUNS, ids=str)
def test_nist(golden, convention, tool, run, settings):
    metric = NIST(convention=convention, **settings)
    check(golden, [tool, run, "nist"], lambda *pair: metric.corpus(*pair).score)


@pytest.mark.parametrize(
    ("key", "metric"),
    [
        ("chrf", CHRF(convention="sacrebleu")),
        ("chrf++", CHRF(convention="sacrebleu", word_order=2)),
        ("ter", TER(convention="sacrebleu")),
    ],
)
def test_chrf_and_ter(golden, key, metric):
    check(golden, ["sacrebleu", key], lambda *pair: metric.corpus(*pair).score)
