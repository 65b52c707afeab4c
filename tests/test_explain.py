"""The explanation's own counts against the core's, and what it shows."""

import json
import math
import re

import lxml.html
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from support import A, tricky_text

import parbleu
from parbleu.core.formulas import SMOOTHINGS
from parbleu.metrics.conventions import CONVENTIONS
from parbleu.report.escape import display_width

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
@pytest.mark.filterwarnings("ignore::parbleu.InputWarning")
@given(texts, st.lists(words, min_size=1, max_size=3), settings)
def test_the_working_gives_the_cores_counts_and_score(convention, hypothesis, references, settings):
    references = [*references, None, f"{hypothesis[:9]} a b a b a b a b a b a b a b a b a b a b"]
    try:
        result = parbleu.sentence_bleu(hypothesis, references, convention=convention, **settings)
    except parbleu.InputError as error:  # random text may hold a subword mark
        assert "strip=True" in str(error)
        reject()
    explanation = parbleu.explain(hypothesis, references, convention=convention, **settings)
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
    if penalty := re.search(r"^ +BP = .* = exp(\(.*\)) = ", str(explanation), re.MULTILINE):
        assert math.exp(eval(penalty[1])) == pytest.approx(result.bp, rel=1e-3)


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


def prose(*texts, **settings):
    return " ".join(str(parbleu.explain(*texts, **settings)).split())


CAT = "the cat sat on the mat", "the cat is on the mat"


def test_what_a_first_time_reader_asks():
    text = prose(*CAT)
    assert "version 13a of NIST's scoring script" in text
    assert "p4: 4-gram 0/3 0/3 0.00% 0.5/3" in text
    assert "The individual 4-gram score is 0, though the formula uses 0.5/3" in text
    assert "0 to 1, which NLTK and many textbooks use, that is 0.3799" in text
    assert "though the formula" not in prose(*CAT, smooth="none")
    assert "though the formula" not in prose(*CAT, smooth="add-k-all")


def test_a_smoothed_cumulative_score_is_explained_where_its_order_has_no_weight():
    weights = (0.5, 0.5, 0, 0)
    assert "BLEU-4 is above 0 because smoothing uses 0.5/3" in prose(*CAT, weights=weights)
    for settings in ({"smooth": "none"}, {"convention": "nltk"}, {"convention": "papineni"}):
        assert "is above 0" not in prose(*CAT, weights=weights, **settings)


@pytest.mark.parametrize(
    ("hypothesis", "settings", "said"),
    [
        ("The cat", {"convention": "coco"}, "drops most punctuation. Case is ignored."),
        ("the cat", {"convention": "codexglue"}, "exp(1 - (r+1)/(c+1)) = exp(1 - 7/3) = 0.2636"),
        ("no", {"convention": "codexglue"}, "codexglue convention puts the smallest float"),
        ("e c", {"convention": "llamafactory"}, "Hypothesis e ␣ c"),
        ("e c", {"convention": "llamafactory"}, "divides by 1 where the hypothesis is too short"),
        ("the cat", {"aggregate": "mean"}, "a test set gets the mean of those scores"),
        ("no word fits here", {}, "No token matches"),
        ("the cat</s>", {}, "control tokens, such as </s>, were removed first"),
        ("<think>hm</think> the cat", {}, "reasoning before the answer was removed"),
        ("<think>hm", {}, "reasoning that never ends"),
        ("the cafe\u0301", {}, "accents were composed"),
        ("the c@@ at", {"strip": True}, "subword pieces joined"),
        ("the “cat”", {"plain_punctuation": True}, "quotation marks"),
    ],
)
@pytest.mark.filterwarnings("ignore::parbleu.InputWarning")
def test_settings_and_cleaning_are_explained(hypothesis, settings, said):
    assert said in prose(hypothesis, CAT[1], **settings)
    assert said not in prose(*CAT)


@pytest.mark.parametrize("convention", CONVENTIONS)
@given(words, st.lists(words, max_size=2), settings)
def test_chinese_has_the_same_numbers_and_no_english(convention, hypothesis, others, settings):
    texts = hypothesis, ["a b", *others]
    english, chinese = (
        str(parbleu.explain(*texts, convention=convention, locale=locale, **settings))
        for locale in ("en", "zh")
    )
    assert re.findall(r"\d+\.\d+", chinese) == re.findall(r"\d+\.\d+", english)
    assert not re.search(r"\b(the|is|of|and|order)\b", chinese.rpartition("\n")[0])
    for line in chinese.splitlines()[:-1]:
        assert display_width(line) <= 80 or " = " in line
        assert not re.match(" *[，。；：、）]", line)


def test_chinese_from_the_command(run):
    printed = run("explain", "猫坐在垫子上", "-r", "猫躺在垫子上", "--locale", "zh").out
    assert "   候选译文  猫 坐 在 垫 子 上\n             ==    == == == ==\n" in printed


def test_a_whole_page(run):
    printed = run("explain", "<i>猫", "-r", "猫", "--locale", "zh", "-f", "html").out
    page = lxml.html.fromstring(printed)
    assert printed.startswith("<!doctype html>")
    assert page.get("lang") == "zh-Hans"
    assert page.findtext(".//title").startswith("BLEU = ")
    assert page.find(".//meta[@name='viewport']") is not None
    assert "prefers-color-scheme: dark" in page.findtext(".//style")
    assert page.find(".//i") is None
