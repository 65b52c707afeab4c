"""The sacreBLEU drop-in against sacreBLEU itself."""

import inspect
import json
import pickle
import random

import numpy as np
import pytest
import sacrebleu as theirs
from hypothesis import given
from hypothesis import strategies as st
from support import A, X, Z, random_texts, tricky_text

import parbleu
from parbleu import InputError
from parbleu.compat import sacrebleu as ours
from parbleu.compat.sacrebleu.metrics import BLEU

FIELDS = {
    "BLEU": ["score", "counts", "totals", "precisions", "bp", "sys_len", "ref_len", "ratio"],
    "CHRF": ["score", "char_order", "word_order", "beta"],
    "TER": ["score", "num_edits", "ref_length"],
}
flag = st.booleans()
smoothing = {
    "smooth_method": st.sampled_from(["none", "floor", "add-k", "exp"]),
    "smooth_value": st.sampled_from([None, 0, 0.5, 1]),
}
OPTIONS = {
    "BLEU": {
        **smoothing,
        "lowercase": flag,
        "tokenize": st.sampled_from([None, "13a", "none", "intl", "zh", "char"]),
        "max_ngram_order": st.integers(1, 5),
        "effective_order": flag,
        "trg_lang": st.sampled_from(["", "zh", "de"]),
    },
    "CHRF": {
        "char_order": st.integers(1, 6),
        "word_order": st.integers(0, 2),
        "beta": st.integers(1, 3),
        **dict.fromkeys(["lowercase", "whitespace", "eps_smoothing"], flag),
    },
    "TER": dict.fromkeys(["normalized", "no_punct", "asian_support", "case_sensitive"], flag),
}
words = st.lists(st.sampled_from(["a", "b", "A", "c.", "it's", "中文"]), max_size=8).map(" ".join)
texts = st.one_of(words, words, tricky_text)


@st.composite
def corpora(draw):
    rows = st.lists(st.tuples(texts, texts, st.none() | texts), min_size=1, max_size=3)
    hypotheses, *streams = zip(*draw(rows), strict=True)
    return hypotheses, streams[: draw(st.integers(1, 2))]


def assert_same(kind, score, expected):
    assert score.name == expected.name
    for field in FIELDS[kind]:
        assert getattr(score, field) == pytest.approx(getattr(expected, field), abs=1e-9), field


def without_version(signature, short=False):
    return signature.format(short).rpartition("|")[0]


@pytest.mark.parametrize("kind", FIELDS)
@given(corpora(), st.data())
def test_classes(kind, corpus, data):
    options = data.draw(st.fixed_dictionaries({}, optional=OPTIONS[kind]))
    hypotheses, streams = corpus
    metric, original = getattr(ours, kind)(**options), getattr(theirs, kind)(**options)
    expected = original.corpus_score(*corpus)
    assert_same(kind, metric.corpus_score(*corpus), expected)

    cached = getattr(ours, kind)(**options, references=streams)
    for signature in (cached.get_signature(), metric.get_signature()):
        for short in (False, True):
            assert without_version(signature, short) == without_version(
                original.get_signature(), short
            )
    assert_same(kind, cached.corpus_score(hypotheses, None), expected)

    pair = hypotheses[0], [stream[0] for stream in streams]
    assert_same(kind, metric.sentence_score(*pair), original.sentence_score(*pair))


@pytest.mark.parametrize("name", [name for name in ours.__all__ if name[0].islower()])
@given(corpora(), st.data())
def test_functions(name, corpus, data):
    kind = name.rpartition("_")[2].upper()
    function, original = getattr(ours, name), getattr(theirs, name)
    known = OPTIONS[kind] | {"use_effective_order": flag, "remove_whitespace": flag}
    optional = {key: known[key] for key in inspect.signature(original).parameters if key in known}
    options = data.draw(st.fixed_dictionaries({}, optional=optional))
    if name.startswith("sentence"):
        corpus = corpus[0][0], [stream[0] for stream in corpus[1]]
    assert_same(kind, function(*corpus, **options), original(*corpus, **options))


@pytest.mark.parametrize("name", [*ours.__all__[:3], *ours.__all__[4:], "BLEU.compute_bleu"])
def test_arguments_have_the_same_names_order_and_defaults(name):
    def arguments(module):
        for part in name.split("."):
            module = getattr(module, part)
        return [(one.name, one.default) for one in inspect.signature(module).parameters.values()]

    assert arguments(ours) == arguments(theirs)


@given(corpora(), st.fixed_dictionaries({**smoothing, "effective_order": flag}))
def test_compute_bleu(corpus, options):
    counted = theirs.corpus_bleu(*corpus)
    lengths = counted.sys_len, counted.ref_len
    score = BLEU.compute_bleu(np.array(counted.counts, float), counted.totals, *lengths, **options)
    expected = theirs.BLEU.compute_bleu(counted.counts, counted.totals, *lengths, **options)
    assert_same("BLEU", score, expected)


@pytest.mark.parametrize("kind", FIELDS)
@pytest.mark.parametrize("n_bootstrap", [1, 200])
def test_printed_forms(kind, n_bootstrap):
    rng = random.Random(0)
    corpus = random_texts(rng, 41), [random_texts(rng, 41)]

    def forms(module):
        metric = getattr(module, kind)()
        score = metric.corpus_score(*corpus, n_bootstrap=n_bootstrap)
        signature = metric.get_signature()
        signature.update("test", "wmt22")
        text = without_version(signature)
        as_json = json.loads(score.format(signature=text, is_json=True))
        return str(score), score.format(1, signature=text), score.format(score_only=True), as_json

    assert forms(ours) == forms(theirs)


def test_the_signature_names_parbleu_and_can_be_rerun():
    metric = BLEU(lowercase=True, smooth_method="floor")
    score = metric.corpus_score([A, X], [[A.upper(), Z]])
    signature = str(metric.get_signature())
    assert signature.endswith(f"version:parbleu-{parbleu.__version__}")
    assert (
        parbleu.BLEU.from_signature(signature).corpus([A, X], [A.upper(), Z]).score == score.score
    )


def test_changed_attributes_take_effect():
    def scores(module):
        metric = module.BLEU()
        yield metric.sentence_score("A b", ["a b"]).score
        metric.lowercase = metric.effective_order = True
        yield metric.sentence_score("A b", ["a b"]).score
        metric.tokenizer = lambda text: text.replace("-", " ")
        yield metric.sentence_score("A-b", ["a b"]).score

    assert list(scores(ours)) == pytest.approx(list(scores(theirs))) == [0, 100, 100]


@pytest.mark.parametrize("name", ["13a", "none", "intl", "zh", "char", "ja-mecab"])
def test_the_tokenizer_attribute(name):
    tokenizer, original = BLEU(tokenize=name).tokenizer, theirs.BLEU(tokenize=name).tokenizer
    text = "It's 3.5, 私は歩きます。"
    assert tokenizer(text).split(" ") == original(text).split()
    assert tokenizer.signature() == original.signature()


def test_what_other_libraries_look_up():
    assert set(ours.metrics.BLEU.TOKENIZERS) >= set(theirs.BLEU.TOKENIZERS)
    assert ours.get_langpairs_for_testset("wmt22") == theirs.get_langpairs_for_testset("wmt22")
    metric = pickle.loads(pickle.dumps(BLEU(references=[[A, Z]])))
    assert pickle.loads(pickle.dumps(metric.corpus_score([A, X], None))).score == pytest.approx(50)


@pytest.mark.parametrize("references", [[[A], [Z]], [[A, Z], [A]], [A, Z], [], None])
def test_references_that_do_not_fit_raise(references):
    with pytest.raises(InputError, match="references"):
        ours.corpus_bleu([A, X], references)


@pytest.mark.parametrize("kind", ["BLEU", "CHRF", "TER"])
def test_a_subclass_whose_change_would_be_lost_is_refused(kind):
    change = {"_preprocess_segment": lambda self, text: A}
    changed = type("Mine", (getattr(theirs, kind),), change)().corpus_score([X], [[Z]])
    assert changed.score != getattr(theirs, kind)().corpus_score([X], [[Z]]).score
    with pytest.raises(InputError, match="Mine replaces _preprocess_segment"):
        type("Mine", (getattr(ours, kind),), change)
    harmless = type("Mine", (getattr(ours, kind),), {"_label": "mine"})().corpus_score([X], [[A]])
    assert harmless.score == pytest.approx(getattr(theirs, kind)().corpus_score([X], [[A]]).score)


def test_other_bad_input():
    with pytest.raises(TypeError):
        ours.sentence_bleu(A, A)
    with pytest.raises(InputError, match="whole counts"):
        BLEU.compute_bleu([1.5, 1, 1, 1], [4, 3, 2, 1], 4, 4)
