"""The table of conventions, and the search for the settings behind other tools' numbers."""

import json
import random
import shlex
import subprocess
import sys
from statistics import fmean

import jieba
import pytest
import sacrebleu
from nltk.translate import bleu_score
from support import ROOT, A, lines, random_texts

from parbleu import BLEU, InputError
from parbleu.analysis import conventions
from parbleu.analysis.conventions import find_matches, under_every_convention
from parbleu.analysis.variants import Variants
from parbleu.metrics.conventions import CONVENTIONS, Convention
from parbleu.metrics.metric import result_for
from parbleu.report.conventions import matches_table
from parbleu.segments.rows import corpus_rows
from parbleu.tokenizers import Dialect

FILES = ROOT / "examples/systems/literal.txt", ROOT / "examples/reference.txt"
HYPOTHESES, REFERENCES = map(lines, FILES)
SPLIT = [[text.split()] for text in REFERENCES], [text.split() for text in HYPOTHESES]
MIXED = [A, "私は毎朝駅まで歩きます。"]


def search(published, **overrides):
    return find_matches(published, HYPOTHESES, REFERENCES, **overrides)


def test_every_convention_has_a_row():
    rows = {
        row.convention: row for row in under_every_convention(iter(HYPOTHESES), iter(REFERENCES))
    }
    assert list(rows) == list(CONVENTIONS)
    assert rows["sacrebleu"].score == pytest.approx(
        sacrebleu.corpus_bleu(HYPOTHESES, [REFERENCES]).score
    )
    assert rows["nltk"].score == pytest.approx(100 * bleu_score.corpus_bleu(*SPLIT))
    assert rows["papineni"].differences == ["splits at spaces", "lower case", "unsmoothed"]
    assert len({tuple(row.differences) for row in rows.values()}) == len(rows)


def test_every_field_that_changes_a_corpus_score_has_words():
    fields = {*Convention._fields, *Dialect._fields}
    others = {"about", "dialect", "effective_sentences", "decimals"}
    assert conventions._PHRASES.keys() == fields - others


def test_an_override_is_no_difference():
    rows = under_every_convention(HYPOTHESES, REFERENCES, tokenize="13a", lowercase=True)
    assert rows[1].differences == ["unsmoothed"]
    assert all("case:lc" in row.signature for row in rows)


def test_every_convention_scores_a_mixture_of_scripts():
    assert None not in [row.score for row in under_every_convention(MIXED, MIXED)]


@pytest.mark.parametrize(
    ("pair", "overrides", "message"),
    [
        (([], []), {}, "no segments"),
        (([A], [None]), {}, "no reference"),
        (([A], [A]), {"smooth": "x"}, "smooth"),
    ],
)
def test_input_that_none_can_score_raises(pair, overrides, message):
    with pytest.raises(InputError, match=message):
        under_every_convention(*pair, **overrides)
    with pytest.raises(InputError, match=message):
        find_matches("27.3", *pair, **overrides)


def test_finds_a_convention_on_the_fraction_scale():
    best = search(f"{bleu_score.corpus_bleu(*SPLIT):.4f}")[0]
    assert (best.settings, best.scale, best.is_match) == ({"convention": "nltk"}, 1, True)
    assert "multi-bleu" in best.also


def test_finds_changed_settings_and_their_flags_give_the_score():
    metric = sacrebleu.BLEU(tokenize="char", lowercase=True, max_ngram_order=3)
    published = metric.corpus_score(HYPOTHESES, [REFERENCES]).score
    matches = search(f"{published:.4f}", convention="sacrebleu")
    assert matches[0].settings == {
        "convention": "sacrebleu",
        "lowercase": True,
        "tokenize": "char",
        "max_order": 3,
    }
    flags = shlex.split(matches_table(matches).rows[0][2])
    command = [sys.executable, "-m", "parbleu", "score", FILES[1], "-i", FILES[0], "-f", "json"]
    output = subprocess.run([*command, *flags], capture_output=True, check=True).stdout
    assert json.loads(output)["score"] == pytest.approx(published)


def test_finds_a_mean_of_sentences():
    method = bleu_score.SmoothingFunction().method1
    scores = [
        bleu_score.sentence_bleu(*pair, smoothing_function=method)
        for pair in zip(*SPLIT, strict=True)
    ]
    best = search(f"{100 * fmean(scores):.4f}", convention="nltk")[0]
    assert (best.settings, best.is_sentence_mean) == (
        {"convention": "nltk", "smooth": "floor", "aggregate": "mean"},
        True,
    )


def test_tries_jieba_on_chinese():
    pair = "今天下午我们去学校散步。", "今天下午我们去公园散步。"
    published = bleu_score.corpus_bleu([[jieba.lcut(pair[1])]], [jieba.lcut(pair[0])], (0.5, 0.5))
    best = find_matches(f"{published:.4f}", pair[:1], pair[1:], convention="nltk")[0]
    assert best.settings == {"convention": "nltk", "tokenize": "jieba", "max_order": 2}


def test_each_match_rounds_to_the_number_is_listed_once_and_can_be_rerun():
    matches = search("26")
    assert len({round(match.score, 6) for match in matches}) == len(matches) > 3
    sizes = [len(match.settings) for match in matches]
    assert sizes == sorted(sizes)
    for match in matches:
        score = BLEU(**match.settings).corpus(HYPOTHESES, REFERENCES).score
        assert score == pytest.approx(match.score)
        assert round(score) == 26
    assert "evidence, not proof" in matches_table(matches).notes[-1]


def test_the_digits_typed_set_the_precision():
    score = sacrebleu.corpus_bleu(HYPOTHESES, [REFERENCES]).score
    assert search(f"{score:.1f}".replace(".", ","), convention="sacrebleu")[0].is_match
    (nearest,) = search(f"{score:.2f}0000", convention="sacrebleu")
    assert not nearest.is_match
    assert nearest.score == pytest.approx(score, abs=0.005)
    assert "nearest" in matches_table([nearest]).notes[1]


@pytest.mark.parametrize("published", ["", "abc", "nan", "-3", "101", "1.2.3"])
def test_what_is_not_a_score(published):
    with pytest.raises(InputError, match="from 0 to 100"):
        search(published)


ODD_TEXT = [
    *(
        "The &amp; boat",
        "a <skipped> É b",
        "ΟΔΟΣ İ",
        "a\xa0b\x1cc",
        "a b-\n",
        "e\u0301 J\u030c",
        " ",
    ),
    *(
        "the boat </s>",
        "[CLS] a b",
        "eng_Latn a b",
        "ก\u200bข a",
        "ልጁ፡ዛሬ",
        "a𠀀𠀁\u9fd0b",
        "ÉCOLE É",
    ),
]


@pytest.mark.filterwarnings("ignore::parbleu.InputWarning")
@pytest.mark.parametrize("references_each", [1, 2])
def test_shared_counting_gives_each_settings_own_score(references_each):
    rng = random.Random(references_each)
    texts = [*HYPOTHESES, *ODD_TEXT, *random_texts(rng, 40)]
    hypotheses = [*texts, *(text.lower() for text in texts), *rng.choices(texts, k=len(texts))]
    references = [[text, *rng.sample(texts, references_each - 1)] for text in texts * 3]
    rows = corpus_rows(hypotheses, references)
    variants = Variants(rows, 4)
    for trial in list(conventions._trials(rows, {}))[::7]:
        metric = BLEU(convention=trial.convention, **trial.changes)
        expected = result_for(metric, rows).score
        assert variants.score(metric) == pytest.approx(expected, abs=1e-8), trial
