"""Calls a library in many ways, and prints every digit, warning and error that comes of it.

usage: python calls.py GROUP [ROUNDS]. The tests compare its output with and without `parbleu run`.
"""

import copy
import logging
import pickle
import random
import re
import sys
import warnings
from itertools import product

import numpy as np

PIECES = [
    *"the cat sat on a mat The Cat 1 5 2020 it's".split(" "),  # noqa: SIM905
    *".,.,--'_(\"/&<>;\n\t\r\0\x1f\x85\xa0\u3000\ufeffΣİßÉ中文。，—“€٣½のカ𠀀😀\ud83d",
    *["&amp;", "&QUOT;", "&amp;lt;", "<skipped>", "-\n", "\n-", "'s", "e\u0301", "é"],
    *["</s>", "<think>", "</think>", "<|im_end|>", "@@ ", "▁"],
]
rng = random.Random(0)
ROUNDS = int(sys.argv[2]) if sys.argv[2:] else 1


def text(longest=14):
    pieces = rng.choices(PIECES[: rng.choice([4, 12, None, None])], k=rng.randint(0, longest))
    return "".join(piece + " " * rng.choice([0, 1, 1, 1, 2]) for piece in pieces)


def texts(count, longest=14):
    return [text(longest) for _ in range(count)]


def show(call, *args, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            value = call(*args, **options)
        except Exception as error:
            value = (type(error), str(error))
    said = [(str(one.message), one.lineno) for one in caught]
    print(ascii(getattr(value, "__dict__", value)), said)


def metrics():
    from sacrebleu import BLEU, CHRF, TER

    switches = (False, True)
    for name, lowercase in product(("13a", "intl", "zh", "char", "none"), switches):
        smoothing = rng.choice(["exp", "floor", "add-k", "none"])
        settings = {"tokenize": name, "lowercase": lowercase, "smooth_method": smoothing}
        yield BLEU, settings | {"max_ngram_order": rng.randint(1, 6), "effective_order": lowercase}
    for words, lowercase, spaces in product((0, 2), switches, switches):
        settings = {"word_order": words, "lowercase": lowercase, "whitespace": spaces}
        settings |= {"char_order": rng.randint(1, 7), "beta": rng.choice([0, 1, 2, 0.3])}
        yield CHRF, settings | {"eps_smoothing": rng.choice(switches)}
    names = ("normalized", "no_punct", "asian_support", "case_sensitive")
    for values in rng.sample(list(product(switches, repeat=4)), 4):
        yield TER, dict(zip(names, values, strict=True))


def sacrebleu_as_meant():
    import sacrebleu

    for (kind, settings), streams in product(metrics(), (1, 3)):
        hypotheses, references = texts(12), [texts(12) for _ in range(streams)]
        if streams > 1 and rng.random() < 0.5:
            references[1][3] = references[0][5] = None
        metric, cached = kind(**settings), kind(**settings, references=references)
        show(lambda one=cached: str(one.get_signature()))
        show(metric._extract_corpus_statistics, hypotheses, references)
        show(metric.corpus_score, hypotheses, references, n_bootstrap=5)
        show(lambda one=metric: str(one.get_signature()))
        references[0][0] = "changed too late to matter"
        show(cached.corpus_score, hypotheses, None)
        show(metric.sentence_score, text(), texts(streams))
        show(metric.corpus_score, hypotheses[:7], references)  # it cuts both to the shorter
        show(metric.corpus_score, tuple(hypotheses), (*references, texts(9)))
        show(metric.corpus_score, hypotheses, ["flat", "list", "of references"])
    show(sacrebleu.corpus_bleu, [f"{one} ." for one in texts(120)], [texts(120)])
    show(sacrebleu.corpus_bleu, [f"{one} ." for one in texts(120)], [texts(99)])
    show(sacrebleu.corpus_ter, texts(2, 120), [texts(2, 120)])
    show(sacrebleu.sentence_ter, " ".join(map(str, range(150))), [" ".join(map(str, range(200)))])
    show(sacrebleu.sentence_ter, "", [""])


def sacrebleu_with_other_tokenizers():
    from sacrebleu import BLEU
    from sacrebleu.tokenizers import tokenizer_zh

    class Reversed(BLEU):
        def _preprocess_segment(self, sent):
            return sent[::-1].replace("a", " ")

    replaced, extended = BLEU(lowercase=True), BLEU()
    replaced.tokenizer = lambda line: " ".join(re.findall("..", line))
    extended.tokenizer._post_tokenizer._re.append((re.compile("a"), " "))
    for metric in (Reversed(), replaced, extended):
        show(metric.corpus_score, texts(12), [texts(12), texts(12)])
    tokenizer_zh._UCODE_RANGES.append(("\u3040", "\u30ff"))  # so that it cuts kana too
    show(BLEU(tokenize="zh").corpus_score, ["ひらがなです"], [["ひらがなでした"]])


def sacrebleu_misused():
    from sacrebleu import BLEU, CHRF, TER

    for kind in (BLEU, CHRF, TER):
        hypotheses, references = texts(3), texts(3)
        for streams in ([], [[]], [[None] * 3], [[*references[:2], 7]], [iter(references)], None):
            show(kind().corpus_score, hypotheses, streams)
            show(lambda kind=kind, streams=streams: kind(references=streams)._ref_cache)
        show(kind().corpus_score, [hypotheses[0], b"bytes", 7], [references])
        show(kind().corpus_score, list(np.array(hypotheses)), [references])
        show(kind().sentence_score, text(), [None])
    for order in (0, 4.0, 40, "4"):
        show(BLEU(max_ngram_order=order).corpus_score, texts(3), [texts(3)])
        show(CHRF(char_order=order, word_order=order).corpus_score, texts(3), [texts(3)])


def sacrebleu_from_inside():
    """As mbrs and others use it."""
    from sacrebleu import BLEU, CHRF

    for kind in (BLEU, CHRF):
        hypotheses, references = texts(12), [texts(12)]
        metric = kind(references=references)
        show(metric._cache_references, references)
        assert b"parbleu" not in pickle.dumps(metric)
        for twin in (pickle.loads(pickle.dumps(metric)), copy.deepcopy(metric)):
            show(twin.corpus_score, hypotheses, None)
        metric.lowercase = True  # from now on, of the hypotheses alone
        show(metric.corpus_score, hypotheses, None)
        metric = kind(references=references)
        metric._ref_cache.reverse()
        show(metric.corpus_score, hypotheses, None)


def sacrebleu_changed():
    from unittest.mock import patch

    from sacrebleu import BLEU, CHRF, TER
    from sacrebleu.metrics import bleu, lib_ter
    from sacrebleu.tokenizers.tokenizer_re import TokenizerRegexp
    from sacrebleu.tokenizers.tokenizer_zh import TokenizerZh

    class Shortest(BLEU):
        def _get_closest_ref_len(self, hyp_len, ref_lens):
            return min(ref_lens)

    class Marks(CHRF):
        _PUNCTS = frozenset("。a")

    pair = texts(12, 30), [texts(12, 30), texts(12, 30)]
    own = BLEU()
    own._get_closest_ref_len = lambda *_: 99
    for metric in (Shortest(), Marks(word_order=2), own):
        show(metric.corpus_score, *pair)
    with patch.object(TokenizerZh, "_is_chinese_char", staticmethod(str.isalpha)):
        show(BLEU(tokenize="zh").corpus_score, *pair)
    ngrams = bleu.extract_all_word_ngrams
    for kind, change in (
        (BLEU, patch.object(TokenizerRegexp, "__call__", lambda _, line: line)),
        (BLEU, patch.object(bleu, "extract_all_word_ngrams", lambda x, *n: ngrams(x[3:], *n))),
        (CHRF, patch.object(CHRF, "_preprocess_segment", lambda _, line: line[3:])),
        (TER, patch.object(lib_ter, "_MAX_SHIFT_DIST", 0)),
        (TER, patch.object(lib_ter, "_find_shifted_pairs", lambda *_: ())),
    ):
        with change:
            show(kind().corpus_score, *pair)


def nltk_as_meant():
    from nltk.translate.bleu_score import SmoothingFunction, corpus_bleu, sentence_bleu
    from nltk.translate.chrf_score import corpus_chrf, sentence_chrf

    def own(p_n, references, hypothesis, hyp_len):
        extra = len(references) + len(hypothesis) + hyp_len
        return [(p.numerator + 1) / (p.denominator + extra) for p in p_n]

    methods = [None, own, *(getattr(SmoothingFunction(), f"method{n}") for n in range(8))]
    weightings = [(0.25,) * 4, (1, 0), [(1,), (0.2,) * 5], [0.5, 0.3, 2]]
    cuts = [str.split, str, list, lambda line: list(map(ord, line)), lambda line: line.split(" ")]
    cuts.append(lambda line: list(np.array([len(word) for word in line.split()], int)))
    for method, weights, cut in product(methods, weightings, cuts):
        hypotheses = list(map(cut, texts(rng.choice([1, 3, 12]))))
        references = [list(map(cut, texts(rng.randint(1, 3)))) for _ in hypotheses]
        show(corpus_bleu, references, hypotheses, weights, method)
        show(sentence_bleu, references[0], hypotheses[0], weights, method, auto_reweigh=True)
    show(sentence_bleu, ["the", "cat"], ["a", "cat"])  # a pair of brackets is missing
    for spaces in (False, True):
        show(corpus_chrf, texts(12), texts(12), ignore_whitespace=spaces)
        show(sentence_chrf, text().split(), text(), 2, 3, 1, spaces)


def nltk_misused():
    from unittest.mock import patch

    from nltk.translate import bleu_score
    from nltk.translate.bleu_score import corpus_bleu, sentence_bleu

    class Scalar:
        """As a tensor is: a number, but hashed by identity."""

        def __index__(self):
            return 1

    words = ["a", "b", "c", "d"]
    for references, hypothesis in (
        ([[Scalar() for _ in words]], [Scalar() for _ in words]),
        ([[1, 2, 3, 4]], [1.0, 2, 3, "4"]),
        ([[1, 2, 3, 4]], words),
        ([[2**70] * 4], [2**70] * 4),
        ([[words]], [words]),
        ([], words),
        ([None], words),
        (iter([words]), words),
        ([np.arange(4)], np.arange(4)),
    ):
        show(sentence_bleu, references, hypothesis)
    show(corpus_bleu, [], [])
    show(corpus_bleu, [[words]], [words, words])
    show(sentence_bleu, [words], words, (0.01,) * 100)
    with patch.object(bleu_score, "closest_ref_length", lambda *_: 99):
        show(sentence_bleu, [words], words)


if __name__ == "__main__":
    logging.basicConfig(stream=sys.stdout)
    for _ in range(ROUNDS):
        globals()[sys.argv[1]]()
