"""The definition of BLEU, its settings, and the inputs that other tools get wrong."""

import math
import pickle
import random
import unicodedata

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from support import A, X, Z, random_texts, tricky_text

from parbleu import BLEU, CHRF, TER, InputError, InputWarning, corpus_bleu, sentence_bleu
from parbleu.core.formulas import SMOOTHINGS
from parbleu.metrics.conventions import CONVENTIONS

CAT = "the cat sat on the mat", "the cat is on the mat"
CHINESE = "今天下午我们去学校散步。", "今天下午我们去公园散步。"
JAPANESE = "私は毎朝駅まで歩きます。", "私は毎晩駅まで歩きます。"


def near(value):
    return pytest.approx(value, abs=5e-5)


@pytest.mark.parametrize("stop", ["", "."])
def test_papinenis_clipping(stop):
    result = sentence_bleu(
        "the " * 6 + "the" + stop, "The cat is on the mat" + stop, convention="papineni"
    )
    assert (result.counts[0], result.totals[0]) == (2, 7)


def test_individual_and_cumulative_scores():
    result = sentence_bleu(*CAT)
    assert (result.counts, result.totals) == ([5, 3, 1, 0], [6, 5, 4, 3])
    assert result.precisions == near([83.33333, 60, 25, 0])
    assert result.cumulative == near([83.33333, 100 * math.sqrt(0.5), 50, 37.9918])
    assert sentence_bleu(*CAT, smooth="none").score == 0
    individual = [sentence_bleu(*CAT, weights=[n == k for k in range(4)]).score for n in range(4)]
    assert individual == near([83.33333, 60, 25, 0])


def test_weights_are_scaled_and_cumulative_ignores_them():
    result = sentence_bleu(*CAT, weights=(3, 1))
    assert result.score == near(100 * (5 / 6) ** 0.75 * (3 / 5) ** 0.25)
    assert result.cumulative == sentence_bleu(*CAT, max_order=2).cumulative


def test_effective_order_rescales_what_is_left():
    assert sentence_bleu("a b", "a c", weights=(1, 0, 3)).score == near(50)
    assert sentence_bleu("a b", "a b", weights=(0, 0, 1)).score == 0


def test_the_closest_length_and_its_ties():
    assert sentence_bleu("w " * 12, ["w " * 15, "w " * 12, "w " * 17]).ref_len == 12
    assert sentence_bleu("w " * 12, ["w " * 13, "w " * 11]).ref_len == 11


@pytest.mark.parametrize(
    ("hypotheses", "references", "settings", "expected"),
    [
        ([A, X], [[A], [Z]], {}, 50),
        ([A, X], [A, Z], {}, 50),
        (["the red boat left the dock"], [A], {}, 75.9836),
        ([""], [A], {}, 0),
        *[
            (["a b c d"], [["a b c d e f g h i j", blank]], {}, 22.3130)
            for blank in ("", " ", None, math.nan)
        ],
        (["a b c d e f"], [["a b c d e f g", "a b"]], {}, 84.6482),
        (["a b c d e f"], [["a b c d e f g", "a b"]], {"ref_length": "shortest"}, 100),
        ([CHINESE[0]], [CHINESE[1]], {}, 63.4047),
        ([CHINESE[0]], [CHINESE[1]], {"tokenize": "jieba"}, 37.9918),
        (["今天下午 我们去 学校散步。"], [CHINESE[1]], {"tokenize": "jieba"}, 37.9918),
        ([JAPANESE[0]], [JAPANESE[1]], {}, 73.4889),
    ],
)
def test_pitfalls(hypotheses, references, settings, expected):
    assert corpus_bleu(hypotheses, references, **settings).score == near(expected)


@pytest.mark.parametrize(
    "texts", [[A], ["good night"], [A, "thanks"], [A, ""], [A.split()], ["\0 \ud800"]]
)
def test_a_perfect_match_is_exactly_100(texts):
    assert corpus_bleu(texts, texts).score == 100


def test_decomposed_accents_match_composed_ones():
    text = "le café est très près du marché"
    with pytest.warns(InputWarning, match="NFC"):
        assert sentence_bleu(unicodedata.normalize("NFD", text), text).score == 100
    assert sentence_bleu(unicodedata.normalize("NFD", text).split(), text.split()).score == 100
    assert sentence_bleu(unicodedata.normalize("NFD", text), text, normalize=False).score < 9


@pytest.mark.parametrize("smooth", SMOOTHINGS)
def test_no_match_is_0_under_every_smoothing(smooth):
    assert sentence_bleu("zzz", "yes", smooth=smooth).score == 0


@pytest.mark.filterwarnings("ignore::parbleu.InputWarning")
@given(tricky_text, tricky_text, st.sampled_from([*SMOOTHINGS]), st.sampled_from([*CONVENTIONS]))
def test_bleu_stays_within_its_range(hypothesis, reference, smooth, convention):
    assert (
        0 <= sentence_bleu(hypothesis, reference, smooth=smooth, convention=convention).score <= 100
    )


def test_batches_add_as_counts():
    metric = BLEU()
    stats = metric.stats([A], [A]) + metric.stats([], []) + metric.stats(["we ate"], [Z])
    assert metric.score(stats).score == near(60.6531)
    with pytest.raises(InputError, match="case:mixed against case:lc"):
        stats + BLEU(lowercase=True).stats([A], [A])
    with pytest.raises(InputError, match="text and another is tokens"):
        stats + metric.stats([A.split()], [A.split()])
    with pytest.raises(InputError, match="different settings"):
        CHRF().score(stats)


def tokenizer_of(references, **settings):
    return corpus_bleu(references, references, **settings).signature_fields["tok"]


def test_the_choice_follows_the_whole_input_in_any_order():
    assert tokenizer_of([A] * 991 + [CHINESE[0]] * 9) == "mixed[13a,zh]"
    assert tokenizer_of([A] * 500 + [CHINESE[0]] * 9000) == "zh"
    assert tokenizer_of([JAPANESE[0]] * 90 + [A] * 10 + ["2020"] * 50) == "char"
    assert tokenizer_of(["วันนี้อากาศดีมาก"]) == "char"
    with pytest.warns(InputWarning, match="Korean"):
        assert tokenizer_of(["오늘 날씨가 좋다"]) == "13a"


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("zh zh-CN zh_TW zh-tw zho_Hans en-zh EN-ZH en-zh_CN eng_Latn-zho_Hant Chinese cmn", "zh"),
        ("zho_simpl en-ZH en2zh chinese_simplified zh-classical", "zh"),
        ("en zh->en zh/en zh-en en-US de-en zh-EN zh_CN-en pt-BR ms-my ar-dz es-bo", "13a"),
        ("ja jpn ja-JP en-ja", "ja-mecab-0.996-IPA"),
        ("ko ko_KR kor_Hang", "ko-mecab-0.996/ko-0.9.2-KO"),
        ("th th-th km-kh my-mm en-lo", "char"),
    ],
)
def test_language_tags(tags, expected):
    assert {tokenizer_of([A], lang=tag) for tag in tags.split()} == {expected}


def test_ter_splits_unspaced_scripts_by_itself():
    expected = sacrebleu.TER(normalized=True, asian_support=True).sentence_score(
        CHINESE[0], [CHINESE[1]]
    )
    assert (
        TER().sentence(*CHINESE).score
        == TER(lang="zh").sentence(*CHINESE).score
        == near(expected.score)
    )
    with pytest.warns(InputWarning, match="does not cut"):
        assert TER(asian_support=False).sentence(*CHINESE).score == 100


@pytest.mark.parametrize(
    "settings",
    [
        {"convention": "moses"},
        {"tokenize": "spacy"},
        {"tokenize": 3},
        {"max_order": 0},
        {"max_order": 33},
        {"max_order": 2.0},
        {"max_order": 3, "weights": (1, 1)},
        {"weights": ()},
        {"weights": (0, 0)},
        {"weights": (1, -1)},
        {"weights": (1, math.nan)},
        {"weights": [(1, 0), (0, 1)]},
        {"weights": "1,0"},
        {"smooth": "method1"},
        {"smooth": "floor", "smooth_value": 2},
        {"smooth": "exp", "smooth_value": 1},
        {"lowercase": "no"},
        {"ref_length": "longest"},
        {"threads": 0},
        {"pad_id": "0"},
        {"lang": ""},
    ],
    ids=str,
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        sentence_bleu(A, A, **settings)


METRICS = [
    *(BLEU(convention=name) for name in CONVENTIONS),
    BLEU(
        weights=(1, 2, 4), smooth="floor", smooth_value=0.123, lowercase=True, ref_length="average"
    ),
    BLEU(tokenize="jieba", max_order=2, normalize=False),
    BLEU(lang="ja"),
    CHRF(word_order=2, beta=0.5, whitespace=True, eps_smoothing=True, lowercase=True),
    TER(no_punct=True, normalized=True, case_sensitive=True),
    TER(convention="sacrebleu"),
]


@pytest.mark.parametrize("metric", METRICS, ids=repr)
def test_a_signature_or_a_pickle_gives_the_same_result(metric):
    rng = random.Random(3)
    pair = random_texts(rng, 30), [random_texts(rng, 2) for _ in range(30)]
    result = metric.corpus(*pair)
    assert type(metric).from_signature(result.signature).corpus(*pair) == result
    assert pickle.loads(pickle.dumps(metric)).corpus(*pair) == result
    assert pickle.loads(pickle.dumps(result)) == result


def test_a_metric_is_immutable():
    with pytest.raises(AttributeError, match="replace"):
        BLEU().lowercase = True


@pytest.mark.parametrize("short", [False, True])
@pytest.mark.parametrize(
    ("kind", "peer"),
    [
        (
            BLEU,
            sacrebleu.BLEU(
                lowercase=True, tokenize="intl", smooth_method="floor", smooth_value=0.3
            ),
        ),
        (BLEU, sacrebleu.BLEU(tokenize="ko-mecab")),
        (CHRF, sacrebleu.CHRF(word_order=2, beta=1, whitespace=True)),
        (TER, sacrebleu.TER(normalized=True, case_sensitive=True, no_punct=True)),
    ],
)
def test_sacrebleus_signatures(kind, peer, short):
    hypotheses, references = (
        ["The cat's mat, it sat.", "“Hi” there"],
        ["the cat's hat, it sat.", "“Hi” you"],
    )
    expected = peer.corpus_score(hypotheses, [references], n_bootstrap=10)
    line = expected.format(signature=peer.get_signature().format(short=short))
    assert kind.from_signature(line).corpus(hypotheses, references).score == near(expected.score)


@pytest.mark.parametrize(
    "text",
    [
        "BLEU+case.lc+lang.en-zh+numrefs.1+smooth.exp+test.wmt17/B+tok.zh+version.1.4.14",
        "BLEU+c.lc+l.en-zh+#.1+s.exp+t.wmt17+tok.zh+v.1.5.1 = 27.3 60/30/20/10",
    ],
)
def test_signatures_of_sacrebleu_1(text):
    expected = {"convention": "sacrebleu", "lowercase": True, "tokenize": "zh", "smooth": "exp"}
    assert BLEU.from_signature(text).settings == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "BLEU",
        "tok",
        "tok:13a|colour:red",
        "case:loud",
        "nc:6|nw:0",
        "tok:custom-f",
        "tok:/x.model",
        "eff:no|eff:yes",
    ],
)
def test_signatures_that_cannot_be_followed(text):
    with pytest.raises(InputError):
        BLEU.from_signature(text)
