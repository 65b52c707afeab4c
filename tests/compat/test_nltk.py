"""The NLTK drop-in against NLTK itself, to the last digit."""

import subprocess
import sys
import warnings
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate import bleu_score as theirs
from support import ROOT, A

from parbleu import InputError, InputWarning
from parbleu.compat import nltk as ours

pytestmark = pytest.mark.filterwarnings(r"ignore:\s*The hypothesis contains 0 counts")

VOCABULARIES = [
    ["a", "b", "c"],
    ["é", "e\u0301", "É", "", " ", "a b"],
    [0, 1, -1],
    [1, 1.0, "1", None, ("a", 1), 2**70],
]
weightings = st.one_of(
    st.just((0.25,) * 4),
    st.just([0.25] * 4),
    st.lists(st.sampled_from([0, 1, 0.5, 0.2, 2]), min_size=1, max_size=6).map(tuple),
    st.sampled_from([[(1, 0), (0.25,) * 4], [(0.5, 0.5)], ((1,), (0, 0, 1)), np.full(3, 1 / 3)]),
)


@st.composite
def corpora(draw):
    tokens = st.lists(st.sampled_from(draw(st.sampled_from(VOCABULARIES))), max_size=9)
    rows = st.tuples(st.lists(tokens, min_size=1, max_size=3), tokens)
    return [
        list(column) for column in zip(*draw(st.lists(rows, min_size=1, max_size=3)), strict=True)
    ]


@pytest.mark.parametrize("method", range(8))
@given(corpora(), weightings, st.booleans(), st.sampled_from([(), (0.3, 2, 3), (0, 1, 0.5)]))
def test_scores_are_nltks(method, corpus, weights, reweighs, parameters):
    sentence = corpus[0][0], corpus[1][0]
    reweighs = reweighs and not isinstance(weights, np.ndarray)  # NLTK fails on that pair
    for name, pair in (("corpus_bleu", corpus), ("sentence_bleu", sentence)):

        def score(module, name=name, pair=pair):
            smoothing = getattr(module.SmoothingFunction(*parameters), f"method{method}")
            return getattr(module, name)(*pair, weights, smoothing, reweighs)

        try:
            expected = score(theirs)
        except (AssertionError, IndexError):
            with pytest.raises(InputError, match="method6"):
                score(ours)
        else:
            assert score(ours) == expected


@pytest.mark.parametrize("method", range(5))
@given(corpora())
def test_a_list_of_weights_gives_what_each_gives_alone(method, corpus):
    weightings = [(1,), (0.5, 0.5), (1 / 3,) * 3, (0.25,) * 4, (0.1, 0.2, 0.3, 0.2, 0.2)]
    smoothing = getattr(ours.SmoothingFunction(), f"method{method}")
    alone = [ours.corpus_bleu(*corpus, weights, smoothing) for weights in weightings]
    assert ours.corpus_bleu(*corpus, weightings, smoothing) == alone


@given(corpora(), st.integers(1, 6), st.integers(0, 12))
def test_the_parts_are_nltks(corpus, n, length):
    references, hypothesis = corpus[0][0], corpus[1][0]

    def parts(module):
        precision = module.modified_precision(references, hypothesis, n)
        closest = module.closest_ref_length(references, length)
        terms = precision.numerator, precision.denominator, float(precision)
        return *terms, closest, module.brevity_penalty(closest, length)

    assert parts(ours) == parts(theirs)


@pytest.mark.parametrize("method", range(8))
def test_smoothing_methods_can_be_called_directly(method):
    references, hypothesis = [A.split()], "the red boat is in port".split()  # noqa: SIM905

    def smoothed(module):
        p_n = [module.modified_precision(references, hypothesis, n) for n in range(1, 6)]
        smooth = getattr(module.SmoothingFunction(), f"method{method}")
        return list(map(float, smooth(p_n, references, hypothesis)))

    assert smoothed(ours) == smoothed(theirs)


@given(corpora())
def test_callers_own_smoothing(corpus):
    def smoothing(p_n, references, hypothesis, hyp_len):
        extra = len(references) + len(hypothesis) + hyp_len
        return [(p.numerator + 1) / (p.denominator + extra) for p in p_n]

    class Custom(ours.SmoothingFunction):
        def method1(self, p_n, **context):
            return smoothing(p_n, **context)

    expected = theirs.corpus_bleu(*corpus, smoothing_function=smoothing)
    assert ours.corpus_bleu(*corpus, smoothing_function=smoothing) == expected
    assert ours.corpus_bleu(*corpus, smoothing_function=Custom().method1) == expected


def test_a_fraction_keeps_its_terms_and_its_value():
    half = ours.modified_precision([["a", "b"]], ["a", "b", "c", "d"], 1)
    assert (half.numerator, half.denominator) == (2, 4)
    assert half == Fraction(1, 2) == 0.5
    assert half == ours.Fraction(3, 6)
    assert float(half + half) == 1


def test_strings_are_characters():
    assert ours.sentence_bleu([A], "the red boat") == theirs.sentence_bleu([A], "the red boat")
    assert ours.corpus_bleu([[A]], ["the red"]) == theirs.corpus_bleu([[A]], ["the red"])


def test_a_missing_pair_of_brackets_gives_nltks_number_and_says_so():
    words = ["a", "red", "boat", "left"]
    expected = theirs.sentence_bleu(words, words, (1,))
    with pytest.warns(InputWarning, match=r"pass \[tokens\]"):
        assert ours.sentence_bleu(words, words, (1,)) == expected
    with pytest.warns(InputWarning, match=r"pass \[tokens\]"):
        assert ours.corpus_bleu([words], [words], (1,)) == expected


def test_warns_of_a_zero_only_when_it_decides_the_score():
    pair = [A.split()], ["the", "red", "boat", "sank"]
    with pytest.warns(UserWarning, match="0 counts"):
        ours.sentence_bleu(*pair)
    with warnings.catch_warnings(action="error"):
        ours.sentence_bleu(*pair, weights=(1, 0, 0, 0))


@pytest.mark.parametrize(
    ("references", "hypotheses"),
    [([[["a"]]], [["a"], ["b"]]), ([], []), ([[]], [["a"]]), ([[["a"]]], [None]), ([[1]], [[1]])],
)
def test_bad_input(references, hypotheses):
    with pytest.raises(InputError):
        ours.corpus_bleu(references, hypotheses)


def test_golden_values(golden):
    smoothing = ours.SmoothingFunction()
    options = {
        f"method{n}": {"smoothing_function": getattr(smoothing, f"method{n}")} for n in range(8)
    }
    options |= {"auto_reweigh": {"auto_reweigh": True}, "bleu2": {"weights": (0.5, 0.5)}}
    checked = 0
    for case in golden:
        values = case["values"].get("nltk", {})
        hypotheses = [text.split() for text in case["hypotheses"]]
        references = [[one.split() for one in row if one is not None] for row in case["references"]]
        for key, settings in options.items():
            if isinstance(values.get(key), (int, float)):
                assert ours.corpus_bleu(references, hypotheses, **settings) == pytest.approx(
                    values[key], rel=1e-10, abs=1e-300
                )
                checked += 1
        if isinstance(values.get("sentence"), list):
            assert list(map(ours.sentence_bleu, references, hypotheses)) == pytest.approx(
                values["sentence"], rel=1e-10, abs=1e-300
            )
    assert checked >= 400


def test_the_jieba_tutorial_prints_what_it_would_with_nltk():
    source = (ROOT / "examples" / "jieba_tutorial.py").read_text(encoding="utf-8")
    original = source.replace("parbleu.compat.nltk", "nltk.translate.bleu_score")
    assert original != source
    script = f"exec({source!r}); print('---'); exec({original!r})"
    command = [sys.executable, "-X", "utf8", "-"]
    output = subprocess.run(
        command, input=script, capture_output=True, encoding="utf-8", check=True
    )
    with_parbleu, with_nltk = output.stdout.split("---\n")
    assert with_parbleu == with_nltk
    assert "individual 1-gram: 0.8333" in with_parbleu
