"""The explanation's own counts against the core's, and what it shows."""

import json
import math
import re

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import A, tricky_text

import parbleu
from parbleu.core.formulas import SMOOTHINGS
from parbleu.metrics.conventions import CONVENTIONS

words = st.lists(st.sampled_from(["a", "b", "A", "c.", "é", "e\u0301"]), max_size=8).map(" ".join)
texts = st.one_of(words, words, tricky_text)
settings = st.fixed_dictionaries(
    {},
    optional={
        "smooth": st.sampled_from(list(SMOOTHINGS)),
        "weights": st.sampled_from([(1,), (0, 1), (0.7, 0, 0.3), (1, 2, 3, 4, 5)]),
        "effective_order": st.booleans(),
        "ref_length": st.sampled_from(["shortest", "average"]),
    },
)


@pytest.mark.parametrize("convention", CONVENTIONS)
@given(texts, st.lists(words, min_size=1, max_size=3), settings)
def test_the_working_gives_the_cores_counts_and_score(convention, hypothesis, references, settings):
    references = [*references, None, f"{hypothesis[:9]} a b a b a b a b a b a b a b a b a b a b"]
    explanation = parbleu.explain(hypothesis, references, convention=convention, **settings)
    result = parbleu.sentence_bleu(hypothesis, references, convention=convention, **settings)
    assert explanation.result == result
    assert [order.clipped for order in explanation.orders] == result.counts
    fewest = 1 if convention in ("nltk", "llamafactory") else 0
    assert [max(order.total, fewest) for order in explanation.orders] == result.totals

    # A reader who types the printed formula into a calculator must get the score.
    formula = re.search(r"^ += (100 \* .*)$", str(explanation), re.MULTILINE)
    calculated = eval(formula[1].replace("^", "**")) if formula else 0
    assert calculated == pytest.approx(
        result.score, rel=2e-3, abs=5e-5 if convention == "llamafactory" else 1e-9
    )


def test_clipping():
    explanation = parbleu.explain("the " * 7, "The cat is on the mat", convention="papineni")
    unigrams = json.loads(json.dumps(explanation.to_dict()))["orders"][0]
    assert unigrams["ngrams"] == [
        {"ngram": ["the"], "in_hypothesis": 7, "in_references": 2, "clipped": 2}
    ]
    assert re.search(r"1-gram +7/7 +2/7 ", str(explanation))
    assert "=== === ~~~ ~~~ ~~~ ~~~ ~~~\n" in str(explanation)


def test_individual_and_cumulative_scores():
    explanation = parbleu.explain("the cat sat on the mat", "the cat is on the mat")
    assert [one.individual for one in explanation.orders] == pytest.approx([250 / 3, 60, 25, 0])
    cumulative = [250 / 3, 100 * math.sqrt(1 / 2), 50, 37.9918]
    assert [one.cumulative for one in explanation.orders] == pytest.approx(cumulative, abs=1e-4)
    assert "100 * 1 * (5/6)^(1/4) * (3/5)^(1/4) * (1/4)^(1/4) * (0.5/3)^(1/4)" in str(explanation)


def test_the_chosen_reference_length():
    text = str(parbleu.explain("a " * 10, ["a " * 17, "a " * 12, "a " * 15]))
    assert "r = 12 (of the references' 17, 12, 15" in text
    assert f"exp(1 - 12/10) = {math.exp(-0.2):.4f}" in text


def test_chinese_lines_up():
    text = str(parbleu.explain("猫坐在垫子上", "猫躺在垫子上", tokenize="jieba"))
    assert "   Hypothesis  猫 坐在 垫子 上\n               ==      ==== ==\n" in text


def test_long_text_wraps_with_its_underlines():
    lines = str(parbleu.explain("猫" * 60, "猫" * 60)).partition("2. Count")[0].splitlines()
    pairs = [(line, lines[i + 1]) for i, line in enumerate(lines) if "猫" in line]
    assert len(pairs) == 6
    for line, below in pairs:
        assert line.replace("猫", "==")[15:] == below[15:]
        assert len(below) <= 80


def test_colour_changes_nothing_else():
    explanation = parbleu.explain("the the the boat sank", A)
    assert "\x1b[32mboat\x1b[0m" in explanation.text(color=True)
    assert re.sub("\x1b\\[[0-9]+m", "", explanation.text(color=True)) == repr(explanation)


def test_text_stays_text():
    tokens = ["<b>x</b>", "&amp;", "{{7*7}}", "\x1b[2J", "", "a b"]
    explanation = parbleu.explain(tokens, tokens)
    assert "\x1b" not in str(explanation)
    page = lxml.html.fromstring(explanation._repr_html_())
    shown = [token.text for token in page.find_class("token")][:6]
    assert shown == ["<b>x</b>", "&amp;", "{{7*7}}", r"\x1b[2J", "''", "'a b'"]
    assert not page.findall(".//b")


def test_ids_and_empty_text():
    assert parbleu.explain([5, 6, 0], [5, 6], pad_id=0).hypothesis == [5, 6]
    assert "BP = 0, since the hypothesis is empty" in str(parbleu.explain("", A))
    with pytest.raises(parbleu.InputError, match="tokens against text"):
        parbleu.explain(A.split(), [A.split(), A])
